//go:build linux

package faults

import (
	"errors"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/ingest/source"
	"callvault/internal/practice"
	"callvault/internal/provider/twilio"
	"callvault/internal/testkit/apptest"
)

// rig is the whole installation, and the sender that keeps it busy.
type rig struct {
	t         *testing.T
	random    *rand.Rand
	shared    string // the folder of the clock and the traps
	clock     clock
	db        *pair
	instances []*instance
	sender    *sender
	token     string // an admin's
	mapping   call.Mapping
	backups   []string // oldest first
	verdicts  verdicts

	panics     int    // events sent that must end up dead
	afterCheck func() // ends a fault that lasts through its check
	// What the last fault did that the check must allow for.
	restored, countsLost bool
}

func newRig(t *testing.T, seed uint64, perSecond int) *rig {
	r := &rig{t: t, random: rand.New(rand.NewPCG(seed, 0)), shared: t.TempDir(), db: newPair(t)}
	var err error
	r.clock, err = openClock(filepath.Join(r.shared, "clock"))
	must(t, err)
	r.install()
	url := r.db.url()
	r.instances = []*instance{newInstance(t, "the first instance", url, r.shared), newInstance(t, "the second instance", url, r.shared)}
	r.sender = &sender{
		t: t, instances: r.instances, clock: r.clock, pace: rate.NewLimiter(rate.Limit(perSecond), connections),
		ledger: &ledger{entries: map[digest]*entry{}}, traffic: newTraffic(seed),
	}
	t.Cleanup(r.sender.stop)
	for _, i := range r.instances {
		r.await(i.name+" to copy its sources", func() bool { return exists(filepath.Join(i.dataDir, "sources.json")) })
	}
	r.watchVerdicts()
	return r
}

func (r *rig) install() {
	t, ctx, dataDir := r.t, r.t.Context(), r.t.TempDir()
	data, err := app.Open(ctx, r.command(dataDir))
	must(t, err)
	defer func() { must(t, data.Close()) }()
	hours, err := practice.ParseHours("always")
	must(t, err)
	main := source.Source{Name: sourceNames[0], Provider: twilio.Provider{}, Credentials: source.Credentials{Secrets: []string{"an old token"}}, CreatedAt: time.Now()}
	must(t, data.Edit(ctx, func(e *practice.Editor) error {
		for slug, site := range sites {
			id, err := e.AddSite(ctx, practice.Site{
				Slug: slug, Name: slug, Zone: time.UTC, Hours: hours, TargetS: practice.TargetDefault, ShortS: practice.ShortDefault, CreatedAt: time.Now(),
			})
			must(t, err)
			for _, number := range append([]string{site.Line}, site.Phones...) {
				must(t, e.Map(ctx, id, call.Place{Kind: call.PlaceNumber, Value: number}, nil))
			}
		}
		main.ID, err = data.Sources.Add(ctx, e, main)
		return err
	}))
	r.token, err = data.Accounts.AddToken(ctx, "faults", auth.Admin, practice.Scope{All: true})
	must(t, err)

	r.backUp(dataDir)
	main.Credentials.Secrets = []string{authToken}
	later := source.Source{Name: sourceNames[1], Provider: twilio.Provider{}, Credentials: main.Credentials, CreatedAt: time.Now()}
	must(t, data.Edit(ctx, func(e *practice.Editor) error {
		_, err := data.Sources.Add(ctx, e, later)
		return errors.Join(err, data.Sources.Change(ctx, e, main))
	}))
	r.mapping, err = data.Directory(ctx)
	must(t, err)
}

func (r *rig) await(what string, holds func() bool) {
	r.t.Helper()
	apptest.Eventually(r.t, what, func() bool {
		if r.t.Failed() {
			r.t.FailNow()
		}
		return holds()
	})
}

// awaitAcknowledged returns once each instance has given n more 2xx. In an
// outage those can only come from its spool.
func (r *rig) awaitAcknowledged(n int64, from ...*instance) {
	r.t.Helper()
	defer r.sender.hurry()()
	goals := make([]int64, len(from))
	for k, i := range from {
		goals[k] = i.acknowledged.Load() + n
	}
	for k, i := range from {
		r.await(i.name+" to acknowledge webhooks", func() bool {
			i.mustBeRunning()
			return i.acknowledged.Load() >= goals[k]
		})
	}
}

// carryOn lets traffic run for a while, so that what comes next meets work in every stage.
func (r *rig) carryOn() {
	r.t.Helper()
	r.awaitAcknowledged(connections+r.random.Int64N(16), r.instances...)
}

// hold keeps a fault in place for a time between least and most.
func (r *rig) hold(least, most time.Duration) {
	defer r.sender.hurry()()
	time.Sleep(least + time.Duration(r.random.Int64N(int64(most-least))))
}

func (r *rig) either() (one, other *instance) {
	k := r.random.IntN(2)
	return r.instances[k], r.instances[1-k]
}

// settle waits until both spools are empty and every event is done or dead.
func (r *rig) settle() {
	r.t.Helper()
	for _, i := range r.instances {
		r.await(i.name+" to drain its spool", func() bool {
			i.mustBeRunning()
			return len(i.spoolFiles()) == 0
		})
	}

	// Leases are skipped only once, or a slow worker could lose an innocent event all its attempts.
	skippedLeases, before, unchangedSince := false, 0, time.Now()
	r.await("every event to be done or dead", func() bool {
		var left, leased int
		var first, last time.Time
		must(r.t, r.db.primary.pool.QueryRow(r.t.Context(), `
			SELECT count(*), count(*) FILTER (WHERE leased), coalesce(min(ready_at), now()), coalesce(max(ready_at), now())
			FROM pending WHERE lane <> 2`).Scan(&left, &leased, &first, &last))
		if left != before {
			before, unchangedSince = left, time.Now()
		}
		switch now := r.clock.now(); {
		case left == 0 || !first.After(now):
		case leased == 0:
			r.clock.skip(first.Sub(now))
		case !skippedLeases && time.Since(unchangedSince) > 300*time.Millisecond:
			skippedLeases = true
			r.clock.skip(last.Sub(now))
		}
		if left > 0 {
			time.Sleep(20 * time.Millisecond)
		}
		return left == 0
	})
}
