package e2e

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"callvault/internal/ingest/reconcile"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/backup"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/sim/telnyxsim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
)

// intercepted is a carrier whose API requests go first to a function, which reports whether it answered.
type intercepted struct {
	sim.Carrier
	answer func(http.ResponseWriter, *http.Request) bool
}

func (c intercepted) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !c.answer(w, r) {
		c.Carrier.ServeHTTP(w, r)
	}
}

func (k carrierKind) intercept(answer func(http.ResponseWriter, *http.Request) bool) carrierKind {
	return carrierKind{k.provider, func(now func() time.Time, hookURL, apiURL string) (sim.Carrier, source.Credentials) {
		carrier, credentials := k.open(now, hookURL, apiURL)
		return intercepted{carrier, answer}, credentials
	}}
}

// blankWhile makes the endpoints with that in their path list nothing, as another account's would.
func (k carrierKind) blankWhile(blank *atomic.Bool, path string) carrierKind {
	blank.Store(true)
	return k.intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if !blank.Load() || !strings.Contains(r.URL.Path, path) {
			return false
		}
		_, _ = io.WriteString(w, `{"calls":[],"recordings":[],"queues":[],"events":[],"next_page_uri":null,"data":[]}`)
		return true
	})
}

// halfLost plays ten minutes of calls that are reported, and ten whose webhooks are all lost.
func (w *world) halfLost(from time.Time) []sim.Call {
	half := from.Add(10 * time.Minute)
	w.carrier.SetFaults(sim.Faults{Lost: func(c sim.Call, _ time.Time) bool { return c.Start.After(half) }})
	truth := w.place(from, half.Add(10*time.Minute), steady(20))
	w.runUntil(from.Add(50*time.Minute), 5*time.Minute, nil)
	return truth
}

func TestDaysThatWereNotBelievedAreSweptOnceTheRecordAnswers(t *testing.T) {
	t.Parallel()
	for path, kind := range map[string]carrierKind{
		"/": twilioKind(twiliosim.Options{}),
		// Its failed deliveries are still listed, which says nothing for its record of calls.
		"/detail_records": telnyxKind(telnyxsim.Options{Unlisted: 0.5}, ""),
	} {
		t.Run(kind.provider, func(t *testing.T) {
			t.Parallel()
			var blank atomic.Bool
			opens := monday.Add(9 * time.Hour)
			w := openWorld(t, kind.blankWhile(&blank, path), opens)
			truth := w.halfLost(opens)
			w.clock.Advance(72 * time.Hour)
			w.runUntil(w.clock.Now().Add(3*time.Minute), time.Minute, nil)

			blank.Store(false)
			w.runUntil(w.clock.Now().Add(10*time.Minute), 2*time.Minute, nil)
			w.checkAgainst(truth)
			for _, c := range w.Calls() {
				if !c.Settled {
					t.Fatalf("never read from the record: %+v", c.Call)
				}
			}
		})
	}
}

func TestARecordThatIsNotBelievedNeverHoldsOffSilence(t *testing.T) {
	t.Parallel()
	var blank atomic.Bool
	opens := monday.Add(9 * time.Hour)
	w := openWorld(t, twilioKind(twiliosim.Options{}).blankWhile(&blank, "/"), opens)
	w.halfLost(opens)
	// Two sweeps now fail in each round.
	w.must(reconcile.RequestSweep(t.Context(), w.Pool, w.source.ID, opens, reconcile.Lapse))
	w.runUntil(opens.Add(2*time.Hour), 10*time.Minute, nil)
	if v := soundVerdict(t, w.App); !slices.ContainsFunc(v.Reasons, func(r trust.Reason) bool { return r.Code == trust.Silence }) {
		t.Errorf("no silence: %+v", v.Reasons)
	}
}

func TestABackfillThatFoundNothingIsDoneAgainWithNewCredentials(t *testing.T) {
	t.Parallel()
	var blank atomic.Bool
	opens := monday.Add(9 * time.Hour)
	w := openWorld(t, twilioKind(twiliosim.Options{}).blankWhile(&blank, "/"), opens)
	w.carrier.SetFaults(sim.Faults{Drop: 1})
	truth := w.place(opens.AddDate(0, 0, -3), opens.AddDate(0, 0, -3).Add(10*time.Minute), steady(20))
	w.runUntil(opens.Add(5*time.Second), time.Second, nil)

	blank.Store(false)
	w.source.Credentials.API.User = w.source.Credentials.API.Account
	w.Change(func(e *practice.Editor) error { return w.Sources.Change(t.Context(), e, w.source) })
	w.runUntil(opens.Add(10*time.Second), time.Second, nil)
	w.checkAgainst(truth)
}

func TestTheSweepAfterARestoreIsTriedUntilItWorks(t *testing.T) {
	t.Parallel()
	var down, askedForAll atomic.Bool
	opens := monday.Add(9 * time.Hour)
	w := openWorld(t, telnyxKind(telnyxsim.Options{}, "").intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if down.Load() {
			w.WriteHeader(http.StatusUnauthorized)
			return true
		}
		if strings.HasSuffix(r.URL.Path, "/webhook_deliveries") && !r.URL.Query().Has("filter[status][eq]") {
			askedForAll.Store(true)
		}
		return false
	}), opens)
	w.step(time.Second)
	file, err := os.Create(filepath.Join(t.TempDir(), "backup"))
	w.must(err)
	_, err = backup.Write(t.Context(), w.Pool, file, w.clock.Now())
	w.must(err)
	w.must(file.Close())
	saved, err := backup.Open(file.Name())
	w.must(err)
	_, err = saved.Restore(t.Context(), w.Pool, backup.Plan{
		Now: w.clock.Now(), CheckReplaced: func(postgres.Querier, postgres.Identity) error { return nil }, CheckInstallation: func(uuid.UUID) error { return nil },
	})
	w.must(err)
	w.must(saved.Close())
	// A request that reaches further back must not make it an ordinary sweep.
	w.must(reconcile.RequestSweep(t.Context(), w.Pool, w.source.ID, opens.Add(-3*time.Hour), reconcile.Gap))

	down.Store(true)
	w.runUntil(opens.Add(2*time.Minute), time.Minute, nil)
	down.Store(false)
	w.runUntil(opens.Add(5*time.Minute), time.Minute, nil)
	if !askedForAll.Load() {
		t.Error("the events that Telnyx had delivered were never asked for")
	}
}

func TestAGapDuringALongSweepDoesNotStartItAgain(t *testing.T) {
	t.Parallel()
	opens := monday.Add(9 * time.Hour)
	weekAgo := opens.AddDate(0, 0, -7)
	var w *world
	var readings atomic.Int32
	w = openWorld(t, twilioKind(twiliosim.Options{}).intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Get("StartTime>") == weekAgo.Format(time.RFC3339) {
			readings.Add(1)
			if err := reconcile.RequestSweep(r.Context(), w.Pool, w.source.ID, opens, reconcile.Gap); err != nil {
				t.Error(err)
			}
		}
		return false
	}), opens)
	w.must(reconcile.RequestSweep(t.Context(), w.Pool, w.source.ID, weekAgo, reconcile.Manual))
	w.runUntil(opens.Add(4*time.Second), time.Second, nil)
	sweeps, err := reconcile.RecentSweeps(t.Context(), w.Pool, 100)
	w.must(err)
	asked := slices.DeleteFunc(sweeps, func(s reconcile.Sweep) bool { return s.Cause == reconcile.Scheduled || s.Cause == reconcile.Backfill })
	if readings.Load() != 1 || len(asked) != 2 {
		t.Errorf("the week was read %d times, by %+v", readings.Load(), asked)
	}
}

func TestWebhooksInTheSpoolAreNotMissing(t *testing.T) {
	t.Parallel()
	opens := monday.Add(9 * time.Hour)
	w := openWorld(t, telnyxKind(telnyxsim.Options{}, ""), opens)
	// A file that is still being written cannot be drained.
	spool := vault.NewSpool(filepath.Join(w.Config.DataDir, "spool"), vault.SpoolLimitDefault)
	t.Cleanup(spool.Close)
	w.must(spool.Append(vault.Event{SourceID: w.source.ID, ReceivedAt: opens}))
	apptest.Eventually(t, "the spool to be seen", func() bool { return w.Trust.Check(t.Context()).Custody.Spool.Events > 0 })
	w.carrier.SetFaults(sim.Faults{Drop: 1})
	w.place(opens, opens.Add(time.Minute), steady(200))
	for range 6 {
		// Not by world.step, which waits for the spool to empty.
		runTasks(t, w.App, w.clock)
		apptest.Eventually(t, "the workers to finish", func() bool { return w.Backlog().Depth == 0 })
		w.clock.Advance(30 * time.Second)
		if v := w.Trust.Check(t.Context()); slices.ContainsFunc(v.Reasons, func(r trust.Reason) bool { return r.Code == trust.FeedGap }) {
			t.Fatalf("a gap, which the spool's old receipts could never clear: %+v", v.Reasons)
		}
	}
}
