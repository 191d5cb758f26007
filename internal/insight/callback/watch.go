package callback

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"callvault/internal/platform/live"
	"callvault/internal/platform/wake"
	"callvault/internal/practice"
)

const (
	// pollEvery catches what no signal announces, such as a claim that lapses.
	pollEvery   = 2 * time.Second
	readTimeout = 6 * time.Second
	// The watcher rests this many times as long as a read took.
	restFactor = 5
)

// Screen is one open page.
type Screen interface {
	// Query is asked before each read.
	Query() Query
	// Show gives it what it asked for. With read false the database did not answer, and the view means nothing.
	Show(view View, read bool)
}

// Watcher reads the list once for all the screens of an instance, and keeps the order of a long list ready.
type Watcher struct {
	Service *Service
	Sites   func() []practice.Site // every one, Unassigned included
	Changed wake.Signal
	Beat    func() // tells the screens that what they hold is current
	Log     *slog.Logger

	failing bool // the last read did, and that was logged

	mu      sync.Mutex
	screens map[Screen]bool
}

// Watch keeps a screen current, by one call at a time, until stop is called.
func (w *Watcher) Watch(screen Screen) (stop func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.screens == nil {
		w.screens = map[Screen]bool{}
	}
	w.screens[screen] = true
	w.Changed.Raise()
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.screens, screen)
	}
}

func (w *Watcher) watching() []Screen {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.screens))
}

// Run keeps the screens current until ctx ends.
func (w *Watcher) Run(ctx context.Context) {
	var renewing sync.WaitGroup
	defer renewing.Wait()
	renewing.Go(func() { w.renewIndex(ctx) })

	loop := live.Loop{Changed: w.Changed, Poll: pollEvery, RestFactor: restFactor, RestMin: 50 * time.Millisecond, RestMax: 3 * time.Second}
	loop.Run(ctx, func() bool { return len(w.watching()) > 0 }, w.refresh)
}

func (w *Watcher) refresh(ctx context.Context) {
	// Taken before the read, so that no screen gets a list older than its page.
	screens := w.watching()
	wants := make([]Query, len(screens))
	for i, screen := range screens {
		wants[i] = screen.Query()
	}
	readCtx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	views, err := w.Service.views(readCtx, wants)
	if err != nil && !w.failing && ctx.Err() == nil {
		w.Log.Error("cannot read the call-back list", "error", err)
	}
	if w.failing = err != nil; w.failing {
		views = make([]View, len(screens))
	}
	for i, screen := range screens {
		screen.Show(views[i], !w.failing)
	}
	if !w.failing {
		w.Beat()
	}
}

// renewIndex is apart from the screens' passes, so that a claim shows at once however long the list is.
func (w *Watcher) renewIndex(ctx context.Context) {
	for rest := pollEvery; wake.Pause(ctx, rest); {
		began := time.Now()
		readCtx, cancel := context.WithTimeout(ctx, indexLife/2)
		// A failure is not logged: once the index is too old, each view reads it and reports its own.
		_ = w.Service.index.renew(readCtx, w.Service.reader(), w.Sites())
		cancel()
		rest = min(max(restFactor*time.Since(began), pollEvery), indexLife/4)
	}
}
