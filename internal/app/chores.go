package app

import (
	"context"
	"errors"
	"sync"
	"time"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/wake"
	"callvault/internal/vault/vaultdb"
)

// loops are the background goroutines of one App. The zero value is ready to use.
type loops struct {
	cancels []context.CancelFunc
	running sync.WaitGroup
}

func (l *loops) run(loop func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	l.cancels = append(l.cancels, cancel)
	l.running.Go(func() { loop(ctx) })
}

func (l *loops) stop() {
	for _, cancel := range l.cancels {
		cancel()
	}
	l.running.Wait()
}

// every repeats a chore, and logs only the first of a run of failures.
func (a *App) every(pause, limit time.Duration, name string, chore func(context.Context) error) {
	a.loops.run(func(ctx context.Context) {
		failing := false
		for ok := true; ok; ok = wake.Pause(ctx, pause) {
			choreCtx, cancel := context.WithTimeout(ctx, limit)
			err := chore(choreCtx)
			cancel()
			if err != nil && !failing && ctx.Err() == nil {
				a.config.Log.Warn("a background chore failed", "chore", name, "error", err)
			}
			failing = err != nil
		}
	})
}

const trafficKept = 35 * 24 * time.Hour

func (a *App) startChores() {
	q := a.watch
	a.startIncidents(q)
	a.every(time.Second, 5*time.Second, "count deliveries", func(ctx context.Context) error { return a.meter.Flush(ctx, q) })
	a.every(time.Minute, time.Minute, "count events", vaultdb.New(q).EventCountMove)
	a.every(time.Hour, time.Minute, "prune delivery counts and sweeps", func(ctx context.Context) error {
		before := a.pruneNow().Add(-trafficKept)
		return errors.Join(vaultdb.New(q).TrafficPrune(ctx, before), ingestdb.New(q).SweepsPrune(ctx, before))
	})
	a.every(2*time.Second, time.Hour, "learn the usual week", func(ctx context.Context) error {
		began := time.Now()
		err := a.Trust.Learn(ctx, a.pages)
		// A small practice learns from an import within seconds, and a large one spends little on it.
		wake.Pause(ctx, min(200*time.Since(began), 30*time.Minute))
		return err
	})
	var copied int64
	a.every(250*time.Millisecond, 5*time.Second, "copy the sources", func(ctx context.Context) error {
		revision := a.sources.Revision()
		if revision == copied {
			return nil
		}
		err := a.saveCopy(ctx, q)
		if err == nil {
			copied = revision
		}
		return err
	})
}

func (a *App) lastChores() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	q := a.watch
	if err := errors.Join(a.meter.Flush(ctx, q), a.custodyLog.Save(ctx, q), a.holder.Leave(ctx, q), a.reporter.Leave(ctx, a.ownReport())); err != nil {
		a.config.Log.Warn("could not tidy up before stopping", "error", err)
	}
}
