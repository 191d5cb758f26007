// Package relay runs beside a phone system that sends no webhooks. It keeps what it hears in a spool
// of its own, posts that to a source's hook, and says in heartbeats whether the board can be believed.
// It needs no database and opens no port.
package relay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"sync"
	"time"

	"callvault/internal/platform/wake"
	"callvault/internal/provider"
)

// Config is what a relay needs.
type Config struct {
	Providers  provider.Set
	To, Secret string // a source's hook URL, which names the provider, and its signing secret
	Login      provider.Login
	LogDir     string // the phone system's; empty to follow no logs
	DataDir    string
	SpoolLimit int64 // in bytes
	// Second is the unit of every interval, which tests shorten.
	Second time.Duration
	// Grace is added to the time that the other ends get to answer. Only tests set it, since a loaded machine outlasts their short seconds.
	Grace time.Duration
	Now   func() time.Time
	Log   *slog.Logger
}

// SpoolMiBDefault holds weeks of a busy practice's calls.
const SpoolMiBDefault = 1024

// The intervals, in seconds.
const (
	savesPerSecond = 4
	retryAfter     = 1
	pingEvery      = 5
	beatEvery      = 5
	behindAfter    = 10
	// silenceLimit ends a connection to a phone system that has frozen, or whose machine has gone.
	silenceLimit = 3 * pingEvery
	// breakShown is how long a break is still reported once it is over, so that the shortest becomes an incident.
	breakShown = 3
	// idleSaveEvery bounds how much too early a break is dated after a crash.
	idleSaveEvery = 30
)

type relay struct {
	Config
	system provider.Relayed
	tap    provider.Tap
	spool  *spool
	hook   *hook
	logs   []*follower
	health health
	saved  wake.Signal
}

// Run relays until ctx ends. It returns an error only if it cannot start: after that it outlasts every fault, and reports it.
func Run(ctx context.Context, c Config) error {
	r := &relay{Config: c, saved: wake.NewSignal()}
	var err error
	if r.hook, err = newHook(c); err != nil {
		return err
	}
	defer r.hook.client.CloseIdleConnections()
	r.system = r.hook.system
	var last checkpoint
	if r.spool, last, err = openSpool(c.DataDir, c.SpoolLimit, c.Log); err != nil {
		return err
	}
	defer r.spool.close()
	if r.tap, err = r.system.NewTap(c.Login, last.Memory, c.Now); err != nil {
		return err
	}
	if r.logs, err = followLogs(c.LogDir, r.system.LogFiles(), last.Logs); err != nil {
		return err
	}
	r.health.currentAt, r.health.lostAt = last.HeardAt, time.Now()
	r.health.noteGathered()

	c.Log.Info("relaying", "from", c.Login.Address, "to", r.hook.url.Redacted(), "logs", c.LogDir)
	var jobs sync.WaitGroup
	jobs.Go(func() { r.gather(ctx, last) })
	jobs.Go(func() { r.deliver(ctx) })
	jobs.Go(func() { r.beat(ctx) })
	jobs.Wait()
	r.sayStopped(ctx)
	return nil
}

func (r *relay) seconds(n int) time.Duration { return time.Duration(n) * r.Second }

// gather saves what is heard. While that cannot be done it stops listening, so that memory
// is bounded, and what passes meanwhile is made up for like any other break.
func (r *relay) gather(ctx context.Context, last checkpoint) {
	stopListening := r.startListening(ctx)
	for savedAt, running := (time.Time{}), true; running; r.health.noteGathered() {
		if running = wake.Pause(ctx, r.Second/savesPerSecond); !running {
			stopListening()
		}
		items, next := r.take(last)
		idle := len(items) == 0 && maps.Equal(next.Logs, last.Logs) && next.HeardAt.IsZero() == last.HeardAt.IsZero()
		if idle && running && time.Since(savedAt) < r.seconds(idleSaveEvery) {
			last.HeardAt = next.HeardAt
			continue
		}
		if err := r.spool.save(items, next); err != nil {
			stopListening()
			for ; err != nil; err = r.spool.save(items, next) {
				if r.health.noteSpool(err) {
					r.Log.Error("cannot save events, so it has stopped listening", "error", err)
				}
				if !wake.Pause(ctx, r.seconds(retryAfter)) {
					return
				}
			}
			r.health.noteSpool(nil)
			stopListening = r.startListening(ctx)
		}
		last, savedAt = next, time.Now()
		r.saved.Raise()
	}
	stopListening()
}

// take returns the new events and lines, and the checkpoint that follows them.
func (r *relay) take(last checkpoint) ([]json.RawMessage, checkpoint) {
	next := checkpoint{HeardAt: last.HeardAt, Logs: map[string]position{}}
	if r.tap.Hearing() == nil {
		next.HeardAt = r.Now()
	}
	var items []json.RawMessage
	items, next.Memory = r.tap.Take()
	var failures []error
	var unread bool
	for _, f := range r.logs {
		lines, err := f.read()
		for _, line := range lines {
			if item := r.tap.LogItem(f.name, line, r.Now()); item != nil {
				items = append(items, item)
			}
		}
		next.Logs[f.name], failures, unread = f.at, append(failures, err), unread || f.unread
	}
	if err := errors.Join(failures...); r.health.noteLogs(err, unread) && err != nil {
		r.Log.Error("cannot read the logs", "error", err)
	}
	return items, next
}

// startListening stays connected to the phone system until stop is called, which waits for the end.
func (r *relay) startListening(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var done sync.WaitGroup
	done.Go(func() {
		// A phone system's guard may bar an address that keeps failing to sign in, so tries slow down.
		for pause := retryAfter; ; pause = min(pause+1, pingEvery) {
			began := time.Now()
			_ = r.tap.Listen(ctx, r.seconds(pingEvery), r.seconds(silenceLimit)+r.Grace) // Hearing tells of it, and the heartbeat's loop logs that.
			if time.Since(began) > r.seconds(2*pingEvery) {
				pause = retryAfter
			}
			if !wake.Pause(ctx, r.seconds(pause)) {
				return
			}
		}
	})
	return func() {
		cancel()
		done.Wait()
	}
}

// deliver posts the spool, oldest first. No refusal is final, since a wrong secret or address can be put right.
func (r *relay) deliver(ctx context.Context) {
	var failure string
	for ctx.Err() == nil {
		sent, err := r.deliverOldest(ctx)
		switch {
		case err != nil && ctx.Err() == nil:
			if err.Error() != failure {
				r.Log.Error("cannot deliver events, which are kept", "error", err)
			}
			failure = err.Error()
			wake.Pause(ctx, r.seconds(retryAfter))
		case !sent:
			failure = ""
			r.saved.Wait(ctx, r.seconds(beatEvery))
		}
	}
}

func (r *relay) deliverOldest(ctx context.Context) (sent bool, err error) {
	body, files, err := r.spool.oldest()
	if err != nil {
		return false, fmt.Errorf("read the spool: %w", err)
	}
	if body != nil {
		if err := r.hook.post(ctx, body); err != nil {
			return false, err
		}
	}
	return files > 0, r.spool.remove(files)
}
