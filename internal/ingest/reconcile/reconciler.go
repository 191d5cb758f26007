// Package reconcile fetches from each provider's own record what its webhooks
// did not bring: it sweeps, backfills, probes, polls, and keeps subscriptions alive.
package reconcile

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/source"
	"callvault/internal/platform/duty"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/secret"
	"callvault/internal/platform/wake"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
	"callvault/internal/vault"
)

const (
	tickEvery = 250 * time.Millisecond
	dutyLease = 6 * time.Second
)

// Reconciler runs the tasks of every source that has API credentials.
type Reconciler struct {
	Pool      *pgxpool.Pool
	Practice  *practice.Cache
	Sources   *source.Cache
	Holder    duty.Holder
	PublicURL string
	Keyring   secret.Keyring // for recognising erased callers' records

	ProbeEvery, SweepEvery time.Duration
	// ProbePaceMax, if set, overrules a provider that asks for longer between probes. Its rate limits still hold.
	ProbePaceMax time.Duration

	Custody      func() vault.Custody        // this instance's; a command, which never probes, needs none
	Stored       func()                      // wakes the workers
	AwaitWorkers func(context.Context) error // returns when the workers have folded what was stored
	Now          func() time.Time
	Sleep        func(context.Context, time.Duration) bool
	Log          *slog.Logger

	runners      map[int32]*sourceRunner
	staffListers []int32 // as last stored, or nil
	renewedAt    time.Time
	running      sync.WaitGroup
	busy         atomic.Int32
}

// sourceRunner looks after one source.
type sourceRunner struct {
	*Reconciler
	source  source.Source
	account provider.Account
	q       postgres.Querier

	tasks []*task
	ctx   context.Context // ends when the source changes or this instance loses the duty
	stop  context.CancelFunc

	sweepAt    time.Time // when the next scheduled sweep is due
	retryAt    time.Time // no sweep of any kind before this
	probedAt   time.Time
	sweepBegan atomic.Pointer[time.Time] // nil between sweeps
	// otherAccount stops all fetching but the sweeps, which will show when the credentials are right.
	otherAccount atomic.Bool
}

// task is one thing that a sourceRunner does again and again. Tasks run side by side,
// so that a long one never holds up another.
type task struct {
	name    string
	purpose purpose
	run     func(context.Context) (next time.Duration, err error)

	busy      atomic.Bool
	dueAt     time.Time
	lastError *string // as stored; nil until the first run
}

// Run ticks until ctx ends.
func (r *Reconciler) Run(ctx context.Context) {
	for ok := true; ok; ok = wake.Pause(ctx, tickEvery) {
		r.Tick(ctx)
	}
	r.Close()
}

// Close stops the tasks and waits for them.
func (r *Reconciler) Close() {
	r.keepRunnersFor(context.Background(), nil)
	r.running.Wait()
}

// Busy is how many tasks are running.
func (r *Reconciler) Busy() int { return int(r.busy.Load()) }

// Tick starts each task that is due, if this instance has the duty. It does not wait for them.
func (r *Reconciler) Tick(ctx context.Context) {
	var sources []source.Source
	for _, s := range r.Sources.Current() {
		if s.Reconciled() {
			sources = append(sources, s)
		}
	}
	if len(sources) > 0 && !r.onDuty(ctx) {
		r.keepRunnersFor(ctx, nil)
		r.staffListers = nil // The instance on duty may change them.
	} else {
		r.keepRunnersFor(ctx, sources)
		r.noteStaffListers(ctx)
	}

	now := r.Now()
	for _, a := range r.runners {
		for _, t := range a.tasks {
			if t.busy.Load() || now.Before(t.dueAt) {
				continue
			}
			t.busy.Store(true)
			r.busy.Add(1)
			r.running.Go(func() {
				defer r.busy.Add(-1)
				defer t.busy.Store(false)
				a.do(t, now)
			})
		}
	}
}

func (r *Reconciler) onDuty(ctx context.Context) bool {
	now := r.Now()
	if now.Sub(r.renewedAt) < dutyLease/3 {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, dutyLease/2)
	defer cancel()
	// The monitor reports a database that is away.
	ours, _, _ := r.Holder.Take(ctx, r.Pool, "reconcile", now, dutyLease)
	if ours {
		r.renewedAt = now
	}
	return ours
}

func (r *Reconciler) keepRunnersFor(ctx context.Context, sources []source.Source) {
	kept := make(map[int32]*sourceRunner, len(sources))
	for _, s := range sources {
		a := r.runners[s.ID]
		if a == nil || !reflect.DeepEqual(a.source.Credentials, s.Credentials) {
			var err error
			if a, err = r.newRunner(ctx, s); err != nil {
				r.Log.Error("cannot reconcile a source", "source", s.Name, "error", err)
				continue
			}
		}
		kept[s.ID] = a
	}
	for id, a := range r.runners {
		if kept[id] != a {
			a.stop()
		}
	}
	r.runners = kept
}

func (r *Reconciler) newRunner(ctx context.Context, s source.Source) (*sourceRunner, error) {
	a := &sourceRunner{Reconciler: r, source: s, q: r.Pool}
	clock := &clockReader{q: a.q, sourceID: s.ID}
	var err error
	if a.account, err = s.Connect(rest.Env{Limiter: limiter{r, s.ID}, Now: r.Now, Dated: clock.note}); err != nil {
		return nil, err
	}
	if err := ingestdb.New(a.q).ReconciliationBegin(ctx, s.ID); err != nil {
		return nil, fmt.Errorf("begin reconciling: %w", err)
	}
	a.ctx, a.stop = context.WithCancel(ctx)
	a.tasks = []*task{
		{name: "sweep", purpose: forSweep, run: a.sweepIfDue},
		{name: "sweep watch", purpose: forSweep, run: a.watchSweep},
		{name: "backfill", purpose: forBackfill, run: a.backfill},
		{name: "poll", purpose: forLive, run: a.poll},
	}
	if s.HasWebhooks() {
		a.tasks = append(a.tasks, &task{name: "probe", purpose: forLive, run: a.probe})
	}
	if _, ok := a.account.(provider.Subscriber); ok && s.HasWebhooks() {
		a.tasks = append(a.tasks, &task{name: "subscription", purpose: forLive, run: a.keepSubscription})
	}
	if _, ok := a.account.(provider.Lister); ok {
		a.tasks = append(a.tasks, &task{name: "directory", purpose: forSweep, run: a.readDirectory})
	}
	if a.listsStaff() {
		a.tasks = append(a.tasks, &task{name: "staff", purpose: forSweep, run: a.readStaff})
	}
	return a, nil
}

// do runs a task once, and reports its error when that differs from the last.
func (a *sourceRunner) do(t *task, startedAt time.Time) {
	next, err := t.run(withPurpose(a.ctx, t.purpose))
	t.dueAt = startedAt.Add(next)
	text := errorText(err)
	if a.ctx.Err() != nil || t.lastError != nil && *t.lastError == text {
		return
	}
	if err != nil {
		a.Log.Warn("reconciliation failed", "source", a.source.Name, "task", t.name, "error", err)
	}
	if ingestdb.New(a.q).TaskResult(a.ctx, ingestdb.TaskResultParams{SourceID: a.source.ID, Task: t.name, Error: text}) == nil {
		t.lastError = &text
	}
}
