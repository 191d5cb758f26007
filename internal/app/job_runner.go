package app

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"callvault/internal/platform/wake"
)

// stage is a point in Start at which jobs begin.
type stage int

const (
	beforeVerdict   stage = iota
	afterVerdict          // the first, if the database is connected by then
	afterListening        // the socket is served
	afterConnecting       // or after the first attempt has failed
	afterProof            // these need the socket, so they are the first to stop
)

// job is either periodic, with every, limit and run, or a loop that lasts until the server stops.
type job struct {
	name string
	off  bool
	// oneInstance marks work that one instance does at a time. Every instance starts the job,
	// which takes the lease or lock itself, since most first look whether there is anything to do.
	oneInstance bool

	every time.Duration // the pause after each run; the first is at once
	limit time.Duration // on one run
	run   func(context.Context) error

	wokenBy string
	loop    func(context.Context)
}

// jobRunner runs goroutines until stop. The zero value is ready to use.
type jobRunner struct {
	cancels []context.CancelFunc
	running sync.WaitGroup
}

func (r *jobRunner) start(log *slog.Logger, jobs ...job) {
	for _, j := range jobs {
		if j.off {
			continue
		}
		log.Debug("starting a background job", "job", j.name, "every", j.every, "woken_by", j.wokenBy, "one_instance", j.oneInstance)
		ctx, cancel := context.WithCancel(context.Background())
		r.cancels = append(r.cancels, cancel)
		if j.loop != nil {
			r.running.Go(func() { j.loop(ctx) })
		} else {
			r.running.Go(func() { j.repeat(ctx, log) })
		}
	}
}

func (r *jobRunner) stop() {
	for _, cancel := range r.cancels {
		cancel()
	}
	r.running.Wait()
}

// repeat logs only the first of a run of failures.
func (j job) repeat(ctx context.Context, log *slog.Logger) {
	failing := false
	for ok := true; ok; ok = wake.Pause(ctx, j.every) {
		runCtx, cancel := context.WithTimeout(ctx, j.limit)
		err := j.run(runCtx)
		cancel()
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn("a background job failed", "job", j.name, "error", err)
		}
		failing = err != nil
	}
}
