package vault

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/store"
	"callvault/internal/wake"
)

const (
	// CommitLanes is how many commits may be under way at once. With a second
	// one, a request need not wait out a commit that began just before it.
	CommitLanes = 2

	groupEvents = 256
	groupBytes  = 4 << 20
	// Providers give up after two to fifteen seconds; an answer later than this helps nobody.
	commitTimeout = 1500 * time.Millisecond
)

var errSlow = errors.New("the database did not commit in time")

// Committer stores webhooks. Those that arrive while a commit is under way share
// the next one; a lone request commits at once.
type Committer struct {
	q       *store.Queries
	log     *slog.Logger
	stored  func()
	waiting chan *request
	failing atomic.Bool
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

// NewCommitter returns a committer that calls stored after each commit.
func NewCommitter(pool *pgxpool.Pool, stored func(), log *slog.Logger) *Committer {
	return &Committer{q: store.New(pool), log: log, stored: stored, waiting: make(chan *request)}
}

// Run commits until ctx ends. End it only after the last request was answered.
func (c *Committer) Run(ctx context.Context) {
	var lanes sync.WaitGroup
	for range CommitLanes {
		lanes.Go(func() {
			for ctx.Err() == nil {
				select {
				case first := <-c.waiting:
					c.commit(context.WithoutCancel(ctx), c.gather(first))
				case <-ctx.Done():
				}
			}
		})
	}
	for wake.Pause(ctx, time.Second) {
		// On a quiet line no webhook comes to show that the database is back.
		if c.failing.Load() && c.probe(ctx) == nil {
			c.failing.Store(false)
		}
	}
	lanes.Wait()
}

func (c *Committer) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	return c.q.WriteProbe(ctx)
}

// Keep returns nil only when the event is on disk. After an error it may be
// there all the same, and its key will absorb the sender's retry.
func (c *Committer) Keep(e Event) (isNew bool, err error) {
	r := &request{event: e, deadline: time.Now().Add(commitTimeout), done: make(chan result, 1)}
	late := time.NewTimer(commitTimeout)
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

// Failing reports whether the last commit failed.
func (c *Committer) Failing() bool { return c.failing.Load() }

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
	isNew, err := Hold(ctx, c.q, events)
	if store.IsDataFault(err) && len(group) > 1 {
		// One event must not sink its neighbours.
		for _, r := range group {
			c.commit(ctx, []*request{r})
		}
		return
	}
	if wasFailing := c.failing.Swap(err != nil); err != nil && !wasFailing {
		c.log.Error("cannot store webhooks", "error", err)
	}
	for i, r := range group {
		r.done <- result{err == nil && isNew[i], err}
	}
	if err == nil {
		c.stored()
	}
}
