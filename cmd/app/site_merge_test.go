package main

import (
	"strings"
	"testing"

	"callvault/internal/practice"
)

func TestSiteMergeShowsWhatMovesAndWhoGainsSight(t *testing.T) {
	i := newInstall(t)
	d := i.open()
	i.run("site", "add", "old", "--number", "+12025550100", "--tz", "America/Chicago", "--group", "West")
	i.run("site", "add", "north", "--group", "East")
	i.run("token", "add", "desk", "--role", "staff", "--site", "old")
	i.run("token", "add", "eastern", "--role", "manager", "--group", "East")
	i.run("token", "add", "western", "--role", "manager", "--group", "West")
	_, err := d.Pool.Exec(t.Context(), `
		INSERT INTO day_notes (site_id, day, note, written_by, written_at) SELECT id, '2026-03-02', 'Two off sick', '', now() FROM sites WHERE slug = 'old';
		INSERT INTO ignored_numbers (number, site_id, reason, marked_by, marked_at) SELECT '+13125550150', id, '', '', now() FROM sites;
		INSERT INTO incidents (code, site_id, source_id, started_at, message) SELECT 'silence', id, 0, now(), '' FROM sites`)
	i.check(err)

	preview := i.run("site", "merge", "old", "north", "--dry-run")
	for _, want := range []string{
		"Phone numbers: 1 (+12025550100)", "Notes on days: 1", "desk (staff link or token): Gains sight of north", "The time zones differ",
		"eastern (manager link or token): Gains sight of old, through a region", "western (manager link or token): Loses sight of old",
	} {
		if !strings.Contains(preview, want) {
			t.Errorf("the preview lacks %q:\n%s", want, preview)
		}
	}
	i.wantSaid("Merged site old into north", "site", "merge", "old", "north")
	i.mustFail("was merged into north", "site", "merge", "old", "north")
	i.mustFail("was merged into north", "site", "change", "old", "--target", "20")
	if list := i.run("site", "list"); strings.Contains(list, "old") || !strings.Contains(list, "+12025550100") {
		t.Errorf("the sites are now:\n%s", list)
	}
	var left, moved int
	i.check(d.Pool.QueryRow(t.Context(), `
		SELECT count(*) FILTER (WHERE slug = 'old'), count(*) FILTER (WHERE slug = 'north') FROM sites s JOIN (
			SELECT site_id FROM day_notes UNION ALL SELECT site_id FROM ignored_numbers UNION ALL SELECT site_id FROM incidents UNION ALL SELECT site_id FROM token_sight
		) r ON r.site_id = s.id`).Scan(&left, &moved))
	if left != 0 || moved != 6 {
		t.Errorf("%d rows are left at the old site and %d are at the new one, want 0 and 6", left, moved)
	}
}

func TestNewSitesTakeTheGroupsTargets(t *testing.T) {
	i := newInstall(t)
	d := i.open()
	i.run("site", "add", "north", "--target", "120")
	i.mustFail("no target yet", "site", "targets", "--lock")
	i.run("site", "targets", "--target", "45", "--since", "2026-01-01")
	i.wantSaid("It is locked", "site", "targets", "--target", "30", "--since", "2026-03-01", "--lock")
	i.run("site", "add", "south")
	directory, err := d.Directory(t.Context())
	i.check(err)
	for _, site := range directory.OnBoard() {
		if then := site.TermsOn(practice.Date{Year: 2026, Month: 2, Day: 28}).TargetS; then != 45 || site.TargetS != 30 {
			t.Errorf("%s had a target of %d and has %d, want 45 and 30", site.Name, then, site.TargetS)
		}
	}
	i.run("site", "change", "south", "--target", "90")
	i.wantSaid("Site south differs", "site", "targets", "--unlock")
}
