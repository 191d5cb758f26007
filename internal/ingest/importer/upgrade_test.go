package importer_test

import (
	"regexp"
	"testing"
	"time"

	"callvault/db"
)

func TestAnUpgradeEndsDoubleCountingAndOldImportsCanBeUndone(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	old := c.load("site,started_at,from,outcome\nnorth,2026-03-10T11:00:00Z,+13125550141,answered\nnorth,2026-03-10T09:00:00Z,,missed\n", newYork)
	// As the first release left it: nothing watches for a provider's calls, and the summary has fewer fields.
	c.exec("UPDATE settings SET unnamed_rows_until = NULL; UPDATE imports SET summary = summary - 'reused_ids' - 'brought_by_site'")
	c.ring("CA1", noon.Add(-time.Hour), nil)
	c.finish()
	before := len(c.Calls())

	catchUp := regexp.MustCompile(`(?m)^(UPDATE settings SET unnamed_rows_until|INSERT INTO overlap_checks)[^;]*`)
	for _, m := range db.Schema {
		for _, statement := range catchUp.FindAllString(m.SQL, -1) {
			c.exec(statement)
		}
	}
	c.finish()
	upgraded := len(c.Calls())
	if c.undo(old); before != 3 || upgraded != 2 || len(c.Calls()) != 1 {
		t.Errorf("%d calls before the upgrade, %d after it and %d after the undo, want 3, 2 and 1", before, upgraded, len(c.Calls()))
	}
}
