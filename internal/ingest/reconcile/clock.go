package reconcile

import (
	"context"
	"sync"
	"time"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
)

// A reading is stored again only when it has moved or is getting old.
const (
	clockMoved = 10 * time.Second
	clockAged  = 10 * time.Minute
)

// clockReader stores how far our clock is from one provider's, for trust to judge.
type clockReader struct {
	q        postgres.Querier
	sourceID int32

	mu       sync.Mutex
	stored   time.Duration
	storedAt time.Time
}

func (c *clockReader) note(ctx context.Context, ahead time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if (ahead-c.stored).Abs() < clockMoved && time.Since(c.storedAt) < clockAged {
		return
	}
	// After a failure the next reply tries again.
	if ingestdb.New(c.q).ClockReadingSet(ctx, ingestdb.ClockReadingSetParams{SourceID: c.sourceID, AheadMs: ahead.Milliseconds()}) == nil {
		c.stored, c.storedAt = ahead, time.Now()
	}
}
