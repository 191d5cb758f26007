package provider

import (
	"context"
	"encoding/json"
	"net/http"
	"time"
)

// Relayed is a phone system that sends no webhooks. A relay runs beside it, and posts what it hears as JSON arrays of items.
type Relayed interface {
	Provider
	// Sign returns the headers with which Admit accepts a body.
	Sign(body []byte, secret string, now time.Time) (http.Header, error)
	// NewTap connects to nothing yet. memory is what Take last returned in an earlier run, or nil.
	NewTap(login Login, memory json.RawMessage, now func() time.Time) (Tap, error)
	// LogFiles are the logs to follow, from the phone system's log folder.
	LogFiles() []string
}

// Login opens a phone system's stream of events.
type Login struct{ Address, User, Secret string }

// Tap listens to a phone system. Its methods may be called while Listen runs.
type Tap interface {
	// Listen connects, reads what is in progress, and gathers items until the connection or ctx ends.
	// It asks for a sign of life at that interval, and gives up after silenceLimit without one.
	// Its error is for an admin, and holds no caller's number.
	Listen(ctx context.Context, pingEvery, silenceLimit time.Duration) error
	// Take returns the items gathered since it was last called, and what a later run must know once they are saved.
	Take() (items []json.RawMessage, memory json.RawMessage)
	// LogItem returns the item for a line of one of the LogFiles, or nil if it is not to be sent.
	LogItem(file, line string, readAt time.Time) json.RawMessage
	// Hearing returns nil while the items tell all that happens, and otherwise why they do not.
	Hearing() error
}
