package vault

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/platform/postgres"
	"callvault/internal/platform/wake"
)

const (
	groupEvents = 256
	groupBytes  = 4 << 20
	// Telnyx waits two seconds, which leaves one for the spool.
	commitTimeout = time.Second
	drainTimeout  = 5 * time.Second
	recoverEvery  = 250 * time.Millisecond
)

var errSlow = errors.New("the database did not commit within a second")

// Committer stores webhooks. Those that arrive while a commit is under way share
// the next one; a lone request commits at once. What the database does not take goes to the spool.
type Committer struct {
	// Grace is added to the time that a commit gets. Set it before Run.
	Grace time.Duration

	pool    *pgxpool.Pool
	spool   *Spool
	sources SourceFinder
	log     *slog.Logger
	stored  func()
	waiting chan *request
	// diverted is set from a failed commit until the database takes a write again.
	diverted atomic.Bool
	// full is set while the self-test finds no room on the database's disk.
	full     atomic.Bool
	refusals refusals
}

type request struct {
	event    Event
	deadline time.Time
	done     chan result
}

type result struct {
	isNew bool
	err   error
}

// Custody says where webhooks are going.
type Custody struct {
	Diverted bool // to the spool, because the database is not taking them
	Full     bool // the database's disk is, so it will not take them for long
	Refused  bool // a genuine one was answered 503 just now
	Spool    SpoolState
}

// Refusing reports whether webhooks are being answered 503.
func (c Custody) Refusing() bool { return (c.Diverted || c.Full) && c.Spool.Failure != "" }

// NewCommitter returns a committer that calls stored after each commit.
func NewCommitter(pool *pgxpool.Pool, spool *Spool, sources SourceFinder, stored func(), log *slog.Logger) *Committer {
	return &Committer{pool: pool, spool: spool, sources: sources, log: log, stored: stored, waiting: make(chan *request)}
}

// Custody reports where webhooks are going.
func (c *Committer) Custody() Custody {
	return Custody{Diverted: c.diverted.Load(), Full: c.full.Load(), Refused: c.refusals.recent(), Spool: c.spool.State()}
}

// Run commits, and drains the spool, until ctx ends. End it only after the last request was answered.
func (c *Committer) Run(ctx context.Context) {
	// One commit at a time: a second in flight halves the groups, and was measured to cost a fifth of the throughput.
	var committing sync.WaitGroup
	committing.Go(func() {
		for ctx.Err() == nil {
			select {
			case first := <-c.waiting:
				c.commit(context.WithoutCancel(ctx), c.gather(first))
			case <-ctx.Done():
			}
		}
	})
	var lastFailure string
	for ok := true; ok; ok = wake.Pause(ctx, recoverEvery) {
		if err := c.recover(ctx); err != nil && err.Error() != lastFailure && ctx.Err() == nil {
			lastFailure = err.Error()
			c.log.Error("cannot drain the spool", "error", err)
		}
	}
	committing.Wait()
	c.spool.Close()
}

// Keep returns nil only when the event is on disk, in the database or the spool.
// It may be in both, or in the database despite an error; its key absorbs that.
func (c *Committer) Keep(e Event) (isNew bool, err error) {
	if !c.diverted.Load() {
		if isNew, err = c.keepInDatabase(e); err == nil {
			return isNew, nil
		}
		if postgres.IsDataFault(err) {
			return false, err // It would never drain.
		}
		c.Divert(err)
	}
	return true, c.spool.Append(e)
}

// Divert sends webhooks straight to the spool until the database takes a write.
func (c *Committer) Divert(cause error) {
	if !c.diverted.Swap(true) {
		c.log.Error("the database is not taking webhooks, so they go to the spool", "error", cause)
	}
}

func (c *Committer) keepInDatabase(e Event) (bool, error) {
	r := &request{event: e, deadline: time.Now().Add(commitTimeout + c.Grace), done: make(chan result, 1)}
	late := time.NewTimer(commitTimeout + c.Grace)
	defer late.Stop()
	select {
	case c.waiting <- r:
	case <-late.C:
		return false, errSlow
	}
	select {
	case res := <-r.done:
		return res.isNew, res.err
	case <-late.C:
		return false, errSlow
	}
}

func (c *Committer) gather(first *request) []*request {
	group, size := []*request{first}, len(first.event.Body)
	for len(group) < groupEvents && size < groupBytes {
		select {
		case r := <-c.waiting:
			group, size = append(group, r), size+len(r.event.Body)
		default:
			return group
		}
	}
	return group
}

func (c *Committer) commit(ctx context.Context, group []*request) {
	ctx, cancel := context.WithDeadline(ctx, group[len(group)-1].deadline)
	defer cancel()
	events := make([]Event, len(group))
	for i, r := range group {
		events[i] = r.event
	}
	isNew, err := Hold(ctx, c.pool, events)
	if postgres.IsDataFault(err) && len(group) > 1 {
		// One event must not sink its neighbours.
		for _, r := range group {
			c.commit(ctx, []*request{r})
		}
		return
	}
	for i, r := range group {
		r.done <- result{err == nil && isNew[i], err}
	}
	if err == nil {
		c.stored()
	}
}

// probe times only the write. Connecting has its own limit for each host, and
// must be let past a silent one to reach the standby that was promoted behind it.
func (c *Committer) probe(ctx context.Context) error {
	return c.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		ctx, cancel := context.WithTimeout(ctx, commitTimeout)
		defer cancel()
		return trialCommit(ctx, conn)
	})
}

// recover ends a diversion once the database takes a write, and drains the spool.
func (c *Committer) recover(ctx context.Context) error {
	if c.diverted.Load() {
		if c.probe(ctx) != nil {
			// Its other connections are as dead or as stuck as this one.
			c.pool.Reset()
			c.spool.Check()
			return nil //nolint:nilerr // The diversion has been logged.
		}
		c.diverted.Store(false)
		c.full.Store(false)
		c.spool.fail(nil)
		c.log.Info("the database is taking webhooks again")
	}

	refusal, err := Unspool(ctx, c.pool, c.spool, c.sources, c.stored)
	if refusal != nil && ctx.Err() == nil {
		c.Divert(refusal)
	}
	return err
}
