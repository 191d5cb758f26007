package e2e

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/pgtest"
)

// wantStandings checks what the sweeps say of the north site's days from Monday on. Whether a silence
// during a jump of the clock was recorded is a matter of timing, so it stops the app and leaves incidents out.
func (w *world) wantStandings(days int, want string) {
	w.t.Helper()
	w.Stop()
	pool := pgtest.PoolOn(w.t, w.Config.DatabaseURL)
	_, err := pool.Exec(w.t.Context(), "DELETE FROM incidents")
	w.must(err)
	from := practice.DateOf(monday)
	coverage, err := report.NewReader(pool, w.clock.Now).Coverage(w.t.Context(), report.Range{Sites: []practice.Site{w.sites["north"]}, From: from, To: from.AddDays(days - 1)})
	w.must(err)
	var got []report.Standing
	for _, day := range coverage.Sites[0].Days {
		got = append(got, day.Standing)
	}
	if fmt.Sprint(got) != want {
		w.t.Errorf("the days are %v, want %s", got, want)
	}
}

func TestADayThatTheProviderHasForgottenIsNotSwept(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		forgotten int // which day, from Monday
		told      bool
		want      string
	}{
		"the oldest":        {0, true, "[provisional reconciled reconciled]"},
		"one in the middle": {1, true, "[provisional provisional reconciled]"},
		"none":              {1, false, "[reconciled reconciled reconciled]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := openWorld(t, twilioKind(twiliosim.Options{}), monday)
			w.clock.Advance(5 * 24 * time.Hour)
			for day := range 3 {
				opens := monday.AddDate(0, 0, day).Add(8 * time.Hour)
				if day != c.forgotten {
					w.place(opens, opens.Add(30*time.Minute), steady(20))
				} else if c.told {
					// Its webhooks came, but the carrier's record does not have it.
					account := twiliosim.Account{URL: w.source.HookURL(w.Address), Token: w.source.Credentials.Secrets[0]}
					calls := sim.NewDesk(carrierSites["north"], 1).Calls(opens, opens.Add(30*time.Minute), steady(20))
					_, err := sim.Player{Provider: account}.Play(t.Context(), sim.Timeline(account, calls))
					w.must(err)
				}
			}
			w.Settle()
			w.sweepByCommand(monday)
			w.wantStandings(3, c.want)
		})
	}
}

func TestACatchUpVouchesOnlyAsFarBackAsTheProviderListsCalls(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		remembered bool
		want       string
	}{
		"it still lists Monday's calls": {true, "[reconciled reconciled reconciled reconciled]"},
		"it has forgotten them":         {false, "[provisional provisional provisional reconciled]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			opens, thursday := monday.Add(8*time.Hour), monday.AddDate(0, 0, 3)
			var forgetful atomic.Bool
			w := openWorld(t, twilioKind(twiliosim.Options{}).intercept(func(_ http.ResponseWriter, r *http.Request) bool {
				if query := r.URL.Query(); forgetful.Load() && query.Has("StartTime>") {
					query.Set("StartTime>", max(query.Get("StartTime>"), thursday.Format(time.RFC3339)))
					r.URL.RawQuery = query.Encode()
				}
				return false
			}), opens)
			w.place(opens, opens.Add(30*time.Minute), steady(20))
			w.runUntil(opens.Add(4*time.Hour), time.Hour, nil)
			forgetful.Store(!c.remembered)
			w.carrier.SetFaults(sim.Faults{Drop: 1})
			w.place(opens.AddDate(0, 0, 3), opens.AddDate(0, 0, 3).Add(30*time.Minute), steady(20))
			w.clock.Advance(6 * 24 * time.Hour)
			w.runUntil(w.clock.Now().Add(3*time.Minute), time.Minute, nil)
			w.wantStandings(4, c.want)
		})
	}
}
