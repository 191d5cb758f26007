package relay

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"callvault/internal/platform/wake"
	"callvault/internal/vault"
)

// health is what the relay's loops have found, for the heartbeat.
type health struct {
	mu                   sync.Mutex
	spoolError, logError string
	logsUnread           bool
	gatheredAt           time.Time // when the disk last let a round of reading and saving end

	// Only the heartbeat's loop uses these.
	currentAt time.Time // when all was last well
	lostAt    time.Time // when the phone system was last not heard
}

func (h *health) noteGathered() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.gatheredAt = time.Now()
}

// noteSpool reports whether that is news.
func (h *health) noteSpool(err error) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return replace(&h.spoolError, err)
}

// noteLogs reports whether the error is news.
func (h *health) noteLogs(err error, unread bool) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.logsUnread = unread
	return replace(&h.logError, err)
}

func replace(text *string, err error) (changed bool) {
	before := *text
	if *text = ""; err != nil {
		*text = err.Error()
	}
	return *text != before
}

// heartbeat says how the relay is doing now.
func (r *relay) heartbeat() vault.Heartbeat {
	h := &r.health
	h.mu.Lock()
	defer h.mu.Unlock()
	beat := vault.Heartbeat{State: vault.RelayBehind, Since: h.currentAt, LogError: h.logError}
	oldest, deaf := r.spool.oldestAt(), r.tap.Hearing()
	switch {
	case h.spoolError != "":
		beat.State, beat.Detail, h.lostAt = vault.RelayLost, "it cannot save events: "+h.spoolError, time.Now()
	case deaf != nil:
		beat.State, beat.Detail, h.lostAt = vault.RelayLost, deaf.Error(), time.Now()
	case !oldest.IsZero() && time.Since(oldest) > r.seconds(behindAfter):
		beat.Detail = fmt.Sprintf("it holds events that are over %d seconds old", behindAfter)
	case time.Since(h.gatheredAt) > r.seconds(behindAfter):
		// A disk that hangs gives no error, and leaves the spool empty.
		beat.Detail = fmt.Sprintf("its disk has kept it waiting for over %d seconds", behindAfter)
	case h.logsUnread:
		beat.Detail = "it is reading the logs"
	case !h.currentAt.IsZero() && time.Since(h.lostAt) < r.seconds(breakShown):
		beat.Detail = "it has just connected again"
	default:
		beat.State, beat.Since = vault.RelayCurrent, time.Time{}
		h.currentAt, h.lostAt = r.Now(), time.Time{}
	}
	return beat
}

// beat sends a heartbeat every few seconds, and at once when there is news.
func (r *relay) beat(ctx context.Context) {
	var told, logged vault.Heartbeat
	var toldAt time.Time
	var failure string
	// A relay that starts well says so first, and raises no banner while it connects.
	for began := time.Now(); wake.Pause(ctx, r.Second/savesPerSecond); {
		beat := r.heartbeat()
		if beat.State == vault.RelayLost && beat.Since.IsZero() && time.Since(began) < r.seconds(beatEvery)+r.Grace {
			continue
		}
		if beat != logged {
			r.Log.Info("the relay is "+string(beat.State), "detail", beat.Detail)
			logged = beat
		}
		if beat == told && time.Since(toldAt) < r.seconds(beatEvery) {
			continue
		}
		err := r.send(ctx, beat)
		if replace(&failure, err) && err != nil && ctx.Err() == nil {
			r.Log.Error("cannot send the heartbeat", "error", err)
		}
		if err != nil {
			wake.Pause(ctx, r.seconds(retryAfter))
			continue
		}
		told, toldAt = beat, time.Now()
	}
}

func (r *relay) send(ctx context.Context, beat vault.Heartbeat) error {
	beat.SentAt = r.Now().UTC()
	body, err := json.Marshal(beat)
	if err != nil {
		return err
	}
	return r.hook.post(ctx, body)
}

// sayStopped delivers what it can in a moment, and raises the banner without the wait for a missed heartbeat.
func (r *relay) sayStopped(ctx context.Context) {
	const moment = 2 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), moment+r.Grace)
	defer cancel()
	err := r.send(ctx, vault.Heartbeat{State: vault.RelayStopped, Since: r.health.currentAt})
	for sent := true; sent && err == nil; {
		sent, err = r.deliverOldest(ctx)
	}
	r.Log.Info("stopped", "all_delivered", r.spool.oldestAt().IsZero())
}
