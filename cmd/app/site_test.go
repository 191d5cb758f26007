package main

import (
	"fmt"
	"testing"
	"time"

	"callvault/internal/practice"
)

func TestSiteCommandsDateTheirChangesAndKeepThePagesRules(t *testing.T) {
	i := newInstall(t)
	d := i.open()
	i.run("site", "add", "north", "--name", "Northside", "--hours", "mon 09:00-05:00+1", "--number", "+12025550100")
	i.run("site", "add", "south", "--target", "3")
	for cure, args := range map[string][]string{
		"09:00-05:00+1":              {"site", "change", "north", "--hours", "mon 9:00-5:00"},
		"cannot be above the target": {"site", "change", "north", "--short", "61"},
		"America/New_York":           {"site", "change", "north", "--tz", "EST"},
		"not a full phone number":    {"site", "change", "north", "--number", "+1 202 555"},
		"another site has that name": {"site", "add", "east", "--name", "NORTHSIDE "},
	} {
		i.mustFail(cure, args...)
	}

	i.run("site", "change", "north", "--target", "30", "--hours", "mon 09:00-17:00", "--since", "2026-03-02")
	i.run("site", "change", "north", "--target", "20")
	i.run("site", "change", "south", "--number", "+12025550100", "--since", "2026-03-01")
	directory, err := d.Directory(t.Context())
	i.check(err)
	north, _ := directory.SiteBySlug("north")
	var got []string
	for _, day := range []practice.Date{{Year: 2026, Month: 3, Day: 1}, {Year: 2026, Month: 3, Day: 2}, north.Day(time.Now()).AddDays(-2), north.Day(time.Now())} {
		got = append(got, fmt.Sprint(north.TermsOn(day).TargetS, " ", north.TermsOn(day).Hours))
	}
	if want := "[60 mon 09:00-05:00+1 30 mon 09:00-17:00 30 mon 09:00-17:00 20 mon 09:00-17:00]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}

	// Nobody chose the hours of a site that a provider's directory made, so its first ones hold for its past.
	_, err = d.Pool.Exec(t.Context(), `UPDATE sites SET hours = '' WHERE slug = 'south'`)
	i.check(err)
	i.run("site", "change", "south", "--hours", "always")
	directory, err = d.Directory(t.Context())
	i.check(err)
	if south, _ := directory.SiteBySlug("south"); !south.OpenAt(time.Now().AddDate(-1, 0, 0)) {
		t.Error("the site's first hours do not reach its past")
	}

	// A number that is refused now may have been stored before.
	_, err = d.Pool.Exec(t.Context(), `UPDATE mappings SET value = '+1202555'`)
	i.check(err)
	i.run("site", "change", "south", "--drop-number", "+1 202 555")
}
