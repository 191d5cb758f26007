package vault

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"callvault/internal/platform/postgres"
	"callvault/internal/vault/vaultdb"
)

// RelayState is how a relay is doing. The values are sent and stored.
type RelayState string

// The states.
const (
	RelayCurrent RelayState = "current"
	RelayLost    RelayState = "lost"   // it is not hearing its phone system
	RelayBehind  RelayState = "behind" // it holds events that it has not yet delivered
	RelayStopped RelayState = "stopped"
)

// Heartbeat is a relay's word on itself. It is no event: only each source's latest is kept.
type Heartbeat struct {
	State    RelayState `json:"heartbeat"`
	SentAt   time.Time  `json:"sent_at"`
	Since    time.Time  `json:"since,omitzero"` // when it was last current, unless it is now
	Detail   string     `json:"detail,omitempty"`
	LogError string     `json:"log_error,omitempty"` // why it cannot read the phone system's logs
}

// ParseHeartbeat returns nil for any other body.
func ParseHeartbeat(body []byte) *Heartbeat {
	var h Heartbeat
	if !bytes.HasPrefix(body, []byte("{")) || json.Unmarshal(body, &h) != nil || h.State == "" || h.SentAt.IsZero() {
		return nil
	}
	return &h
}

// HeardBeat is a source's latest heartbeat, with its times by our clock.
type HeardBeat struct {
	State            RelayState
	At, Since        time.Time
	ClockAhead       time.Duration // ours, of the relay's
	Detail, LogError string
}

func (m *Meter) heard(sourceID int32, at time.Time, h Heartbeat) {
	const longestSince = 366 * 24 * time.Hour
	row := vaultdb.HeartbeatSaveParams{
		SourceID: sourceID, HeardAt: at, Since: at, AheadMs: at.Sub(h.SentAt).Milliseconds(),
		State: CleanText(string(h.State), 20), Detail: CleanText(h.Detail, 400), LogError: CleanText(h.LogError, 400),
	}
	if lasted := h.SentAt.Sub(h.Since); lasted > 0 && lasted < longestSince {
		row.Since = at.Add(-lasted)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.heartbeats == nil {
		m.heartbeats = map[int32]vaultdb.HeartbeatSaveParams{}
	}
	m.heartbeats[sourceID] = row
}

// flushHeartbeats leaves in memory what it could not write.
func (m *Meter) flushHeartbeats(ctx context.Context, q postgres.Querier) error {
	m.mu.Lock()
	unsaved := maps.Clone(m.heartbeats)
	m.mu.Unlock()
	for id, row := range unsaved {
		if err := vaultdb.New(q).HeartbeatSave(ctx, row); err != nil {
			return err
		}
		m.mu.Lock()
		if m.heartbeats[id] == row {
			delete(m.heartbeats, id)
		}
		m.mu.Unlock()
	}
	return nil
}

// ReadHeartbeats returns each source's latest, by source id.
func ReadHeartbeats(ctx context.Context, q postgres.Querier) (map[int32]HeardBeat, error) {
	rows, err := vaultdb.New(q).HeartbeatList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the relays' heartbeats: %w", err)
	}
	beats := make(map[int32]HeardBeat, len(rows))
	for _, row := range rows {
		beats[row.SourceID] = HeardBeat{
			State: RelayState(row.State), At: row.HeardAt, Since: row.Since, ClockAhead: time.Duration(row.AheadMs) * time.Millisecond,
			Detail: row.Detail, LogError: row.LogError,
		}
	}
	return beats, nil
}
