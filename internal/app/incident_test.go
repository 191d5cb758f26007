package app_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/duty"
	"callvault/internal/pgtest"
	"callvault/internal/practice"
	"callvault/internal/store"
	"callvault/internal/trust"
)

func TestAGapIsDowntimeOnlyUntilTheProcessStarted(t *testing.T) {
	always, err := practice.ParseHours("always")
	if err != nil {
		t.Fatal(err)
	}
	sites := []practice.Site{{ID: 1, Zone: time.UTC, Hours: always}}
	at := func(second int) time.Time { return morning.Add(time.Duration(second) * time.Second) }
	// The database is last written at second 0, and again at 600.
	for name, c := range map[string]struct {
		started  int
		draining bool
		want     []string
	}{
		"an outage":              {-60, false, []string{"database 0-600"}},
		"an outage with a spool": {-60, true, []string{"database 0-601"}},
		"a restart in an outage": {120, false, []string{"database 120-600", "downtime 0-120"}},
		"a restart as it began":  {3, false, []string{"database 0-600"}},
		"a plain start":          {598, false, []string{"downtime 0-600"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			q := store.New(pgtest.Pool(t))
			record := func(started int, v trust.Verdict) {
				if err := (trust.Recorder{Queries: q, Holder: duty.Holder("one"), StartedAt: at(started)}).Record(t.Context(), v, sites); err != nil {
					t.Fatal(err)
				}
			}
			back := trust.Verdict{At: at(600)}
			if c.draining {
				back.Reasons = []trust.Reason{{Code: trust.Database, Since: at(2)}}
			}
			record(-60, trust.Verdict{At: at(0)})
			record(c.started, back)
			record(c.started, trust.Verdict{At: at(601)})

			incidents, err := trust.RecentIncidents(t.Context(), q, 10)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, i := range incidents {
				got = append(got, fmt.Sprintf("%s %.0f-%.0f", i.Code, i.StartedAt.Sub(morning).Seconds(), i.EndedAt.Sub(morning).Seconds()))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
