package alert

import (
	"context"
	"errors"
	"net/http"
	"time"

	"callvault/internal/outbound/remote"
)

const beatEvery = time.Minute

// Beat is the last request to the heartbeat address.
type Beat struct {
	At    time.Time // zero if this instance has made none
	Error string

	address string
	nextAt  time.Time
}

// Heartbeat requests the heartbeat address if that is due. Only the instance that
// sends alerts does, so the beats stop whenever nobody is left who would send one.
func (n *Notifier) Heartbeat(ctx context.Context) error {
	s, err := n.Settings()
	if err != nil || s.HeartbeatURL == "" || n.own.standby() {
		return err
	}
	if n.Now().Before(n.lastBeat(s).nextAt) {
		return nil
	}
	return n.beat(ctx, s)
}

func (n *Notifier) beat(ctx context.Context, s Settings) error {
	now := n.Now()
	beat := Beat{At: now, address: s.HeartbeatURL, nextAt: now.Add(beatEvery)}
	err := request(ctx, http.MethodGet, s.HeartbeatURL, nil, now)
	if err != nil {
		beat.Error = err.Error()
	}
	if rejected, ok := errors.AsType[*remote.RejectedError](err); ok {
		beat.nextAt = now.Add(max(beatEvery, rejected.Wait))
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.beaten = beat
	return err
}

func (n *Notifier) lastBeat(s Settings) Beat {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.beaten.address != s.HeartbeatURL {
		return Beat{}
	}
	return n.beaten
}
