// Package board serves the live board, a site's page and the wallboard. It draws
// each once for an audience, however many screens that audience has.
package board

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/insight/staffing"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/live"
	"callvault/internal/platform/wake"
	"callvault/internal/practice"
	pages "callvault/web/templates/board"
)

// Calls is the part of report.Reader that the board reads.
type Calls interface {
	Live(ctx context.Context) (map[int32]report.SiteLive, error)
	Today(ctx context.Context, sites []practice.Site) (map[int32]report.Day, error)
	// These two are asked only about sites whose own page is open.
	Talks(ctx context.Context, sites []practice.Site) (map[int32][]report.Talk, error)
	QueuesToday(ctx context.Context, sites []practice.Site) (map[int32]map[string]report.QueueDay, error)
}

// Deps is what a Board needs. Only Staff, Owed and FeedCut may be left out.
type Deps struct {
	Calls     Calls
	Staff     func(context.Context) (map[int32]staffing.Site, error)
	Owed      func(context.Context, []practice.Site) (map[int32]int, error)
	Sites     func() []practice.Site     // in the order of their tiles, Unassigned included
	Directory func() *practice.Directory // for the names of staff and queues
	Verdict   func() trust.Verdict
	Beat      func()                     // tells the screens that what they hold is current
	FeedCut   func(siteSlug string) bool // set only in the demo
	Now       func() time.Time
	Log       *slog.Logger
	Grace     time.Duration // added to the time that the database gets
}

const (
	liveTimeout  = 3 * time.Second
	todayTimeout = 10 * time.Second
	// todayLife is how long the day's figures stand when they cannot be read again.
	todayLife = 30 * time.Second
	// beatGap is just under two polls, so an idle board beats on every second one.
	beatGap = 1800 * time.Millisecond
)

// Board reads the database only while somebody is looking.
type Board struct {
	deps Deps

	// Who is waiting is cheap to read and urgent. The day's figures and the callers owed
	// a call are neither, so each has a loop of its own and never holds up a new caller.
	liveLoop, todayLoop, owedLoop live.Loop
	owed                          atomic.Pointer[owedCounts]
	today                         atomic.Pointer[days]

	// Only liveLoop touches these.
	present    map[int32]report.SiteLive
	talks      map[int32][]report.Talk
	staff      map[int32]staffing.Site
	unreadable bool
	beatAt     time.Time

	mu        sync.Mutex
	snapshot  snapshot
	audiences map[string]*audience
}

// days is every site's day as of one read.
type days struct {
	bySite map[int32]report.Day
	queues map[int32]map[string]report.QueueDay
	readAt time.Time
}

// New returns a board, which answers nothing until Run is called.
func New(deps Deps) *Board {
	b := &Board{
		deps: deps,
		liveLoop: live.Loop{
			Poll: time.Second, Changed: wake.NewSignal(),
			RestFactor: 3, RestMin: 5 * time.Millisecond, RestMax: 100 * time.Millisecond,
		},
		todayLoop: live.Loop{
			Poll: 5 * time.Second, Changed: wake.NewSignal(),
			RestFactor: 9, RestMin: 250 * time.Millisecond, RestMax: 5 * time.Second,
		},
		owedLoop: live.Loop{
			Poll: 5 * time.Second, Changed: wake.NewSignal(),
			RestFactor: 19, RestMin: time.Second, RestMax: 5 * time.Second,
		},
		audiences: map[string]*audience{},
	}
	b.today.Store(&days{})
	b.owed.Store(&owedCounts{})
	return b
}

// Run keeps the board current until ctx ends. Whatever arrives on changes counts as a call of Changed.
func (b *Board) Run(ctx context.Context, changes wake.Signal) {
	var loops sync.WaitGroup
	defer loops.Wait()
	loops.Go(func() { b.todayLoop.Run(ctx, b.watched, b.readToday) })
	loops.Go(func() { b.owedLoop.Run(ctx, b.watched, b.readOwed) })
	loops.Go(func() { b.liveLoop.Run(ctx, b.watched, b.refresh) })
	for {
		select {
		case <-changes:
			b.Changed()
		case <-ctx.Done():
			return
		}
	}
}

// Changed says that calls or trust may have changed. It never blocks.
func (b *Board) Changed() {
	b.liveLoop.Changed.Raise()
	b.todayLoop.Changed.Raise()
	b.owedLoop.Changed.Raise()
}

// View returns the board for a page, read no earlier than this call.
func (b *Board) View(ctx context.Context, a Audience) (pages.View, error) {
	if err := b.catchUp(ctx, b.watched()); err != nil {
		return pages.View{}, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.snapshot.view(a, b.deps.Now()), nil
}

// Watch returns the audience's feed, which is kept current until stop is called.
func (b *Board) Watch(ctx context.Context, a Audience) (feed *live.Feed, stop func(), err error) {
	key := a.key()
	b.mu.Lock()
	watchers := b.audiences[key]
	// A site's queues are kept up only for its own page.
	wasWatched := watchers != nil || len(b.audiences) > 0 && !a.Detail
	if watchers == nil {
		watchers = &audience{Audience: a}
		b.audiences[key] = watchers
	}
	watchers.screens++
	b.mu.Unlock()

	stop = sync.OnceFunc(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if watchers.screens--; watchers.screens == 0 {
			delete(b.audiences, key)
		}
	})
	if err := b.catchUp(ctx, wasWatched); err != nil {
		stop()
		return nil, nil, err
	}
	return &watchers.feed, stop, nil
}

func (b *Board) watched() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.audiences) > 0
}

// catchUp waits for a fresh snapshot. While anyone was watching, the day's figures have been kept up.
func (b *Board) catchUp(ctx context.Context, wasWatched bool) error {
	if !wasWatched {
		var counting sync.WaitGroup
		counting.Go(func() { b.awaitOwed(ctx) })
		err := b.todayLoop.Await(ctx)
		counting.Wait()
		if err != nil {
			return err
		}
	}
	return b.liveLoop.Await(ctx)
}

func (b *Board) readToday(ctx context.Context) {
	readCtx, cancel := context.WithTimeout(ctx, todayTimeout)
	defer cancel()
	bySite, err := b.deps.Calls.Today(readCtx, b.deps.Sites())
	var queues map[int32]map[string]report.QueueDay
	if sites := b.detailed(); err == nil && len(sites) > 0 {
		queues, err = b.deps.Calls.QueuesToday(readCtx, sites)
	}
	if err != nil {
		if ctx.Err() == nil && !b.deps.Verdict().AnyStale() {
			b.deps.Log.Error("cannot read the day's figures for the board", "error", err)
		}
		return
	}
	b.today.Store(&days{bySite: bySite, queues: queues, readAt: b.deps.Now()})
	b.liveLoop.Changed.Raise()
}

func (b *Board) refresh(ctx context.Context) {
	b.readLive(ctx)
	if ctx.Err() != nil {
		return
	}
	in := inputs{
		now: b.deps.Now(), sites: b.deps.Sites(), directory: b.deps.Directory(), verdict: b.deps.Verdict(),
		present: b.present, talks: b.talks, staff: b.staff, today: *b.today.Load(), owed: *b.owed.Load(), feedCut: b.deps.FeedCut,
	}
	if b.unreadable {
		// The monitor may take seconds more to find out, and the screens must not wait for it.
		in.verdict = trust.Judge(trust.Observations{Now: in.now, CannotRead: true}, trust.Limits{})
	}
	if err := b.publish(ctx, in); err != nil {
		if ctx.Err() == nil {
			b.deps.Log.Error("cannot draw the board", "error", err)
		}
		return // Without a heartbeat, the screens warn by themselves.
	}
	if !b.unreadable && time.Since(b.beatAt) >= beatGap {
		b.beatAt = time.Now()
		b.deps.Beat()
	}
}

// readLive keeps the last good read through an outage, to be shown dimmed.
func (b *Board) readLive(ctx context.Context) {
	readCtx, cancel := context.WithTimeout(ctx, liveTimeout+b.deps.Grace)
	defer cancel()
	present, err := b.deps.Calls.Live(readCtx)
	var talks map[int32][]report.Talk
	if sites := b.detailed(); err == nil && len(sites) > 0 {
		talks, err = b.deps.Calls.Talks(readCtx, sites)
	}
	var staff map[int32]staffing.Site
	if err == nil && b.deps.Staff != nil {
		staff, err = b.deps.Staff(readCtx)
	}
	if err != nil {
		if !b.unreadable && ctx.Err() == nil {
			b.deps.Log.Error("cannot read live calls for the board", "error", err)
		}
		b.unreadable = true
		return
	}
	if b.unreadable {
		b.todayLoop.Changed.Raise()
	}
	b.present, b.talks, b.staff, b.unreadable = present, talks, staff, false
}

func (b *Board) publish(ctx context.Context, in inputs) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.snapshot.update(in)
	for _, a := range b.audiences {
		if err := a.publish(ctx, &b.snapshot); err != nil {
			return err
		}
	}
	return nil
}
