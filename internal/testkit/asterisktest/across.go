package asterisktest

import (
	"slices"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/practice"
)

// CheckAcross is Check for a relay that heard nothing in some periods. Calls that touched one are held to what logs can tell.
func CheckAcross(t testing.TB, truth []Call, records []call.Call, unheard practice.Periods) {
	t.Helper()
	var heard, logged []Call
	for _, c := range truth {
		// The phone system ends the other legs a moment after the script hangs up.
		lasted := practice.Period{From: c.StartedAt.Add(-time.Second), To: c.StartedAt.Add(time.Duration((c.Total + 1) * float64(time.Second)))}
		if !unheard.Overlaps(lasted) {
			heard = append(heard, c)
			continue
		}
		// Just after a restart the script is not yet listening either, and is not told the id. Each caller rings once.
		if i := slices.IndexFunc(records, func(record call.Call) bool { return record.From == c.From }); c.ID == "" && c.From != "" && i >= 0 {
			c.ID = records[i].ProviderCallID
		}
		logged = append(logged, c)
	}
	isLogged := func(record call.Call) bool {
		return slices.ContainsFunc(logged, func(c Call) bool { return c.ID == record.ProviderCallID })
	}
	Check(t, heard, slices.DeleteFunc(slices.Clone(records), isLogged), Events)
	Check(t, logged, slices.DeleteFunc(slices.Clone(records), func(record call.Call) bool { return !isLogged(record) }), Logs)
	for _, c := range truth {
		if c.Broken == "" || slices.ContainsFunc(records, func(record call.Call) bool { return record.From == c.From }) {
			continue
		}
		// A call that was not finished must still leave a trace, unless it came when nothing could hear it.
		t.Logf("%s, placed at %s, has no record: %s", c.Scene, c.StartedAt.Format(time.StampMilli), c.Broken)
		if !unheard.Overlaps(practice.Period{From: c.StartedAt, To: c.StartedAt.Add(time.Second)}) {
			t.Errorf("%s was lost while the relay was listening", c.Scene)
		}
	}
	t.Logf("%d records of %d calls, of which %d were heard only in part or not at all", len(records), len(truth), len(logged))
}
