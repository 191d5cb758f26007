package callback

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"callvault/internal/practice"
	"callvault/internal/wake"
)

const (
	// pollEvery catches what no signal announces, such as a claim that lapses.
	pollEvery   = 2 * time.Second
	readTimeout = 6 * time.Second
	// After a pass the watcher rests restFactor times as long, which caps its share of the CPU.
	restFactor       = 5
	restMin, restMax = 50 * time.Millisecond, 3 * time.Second
)

// Screen is shown each list as it is read. With read false the database did not
// answer, and the list means nothing.
type Screen func(list List, read bool)

// Watcher reads the list once for all the screens of an instance, and only while there are any.
type Watcher struct {
	Desk    *Desk
	Sites   func() []practice.Site // every one, Unassigned included
	Changed wake.Signal
	Beat    func() // tells the screens that what they hold is current
	Log     *slog.Logger

	mu      sync.Mutex
	screens map[*Screen]bool
}

// Watch has show called with every new list, one call at a time, until stop is called.
func (w *Watcher) Watch(show Screen) (stop func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.screens == nil {
		w.screens = map[*Screen]bool{}
	}
	w.screens[&show] = true
	w.Changed.Raise()
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.screens, &show)
	}
}

func (w *Watcher) watching() (screens []Screen) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for show := range w.screens {
		screens = append(screens, *show)
	}
	return screens
}

// Run keeps the screens current until ctx ends.
func (w *Watcher) Run(ctx context.Context) {
	failing := false
	for w.Changed.Wait(ctx, pollEvery) {
		// Taken before the read, so that no screen gets a list older than its page.
		screens := w.watching()
		if len(screens) == 0 {
			continue
		}
		began := time.Now()
		readCtx, cancel := context.WithTimeout(ctx, readTimeout)
		list, err := w.Desk.Open(readCtx, w.Sites())
		cancel()
		if err != nil && !failing && ctx.Err() == nil {
			w.Log.Error("cannot read the call-back list", "error", err)
		}
		failing = err != nil
		for _, show := range screens {
			show(list, !failing)
		}
		if !failing {
			w.Beat()
		}
		wake.Pause(ctx, min(max(restFactor*time.Since(began), restMin), restMax))
	}
}
