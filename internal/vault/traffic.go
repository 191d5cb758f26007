package vault

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"callvault/internal/store"
)

// Reply times are counted in buckets that each reach a quarter further than the
// last, from 0.1 ms to beyond 15 s. Stored rows depend on these three values.
const (
	replyBuckets = 56
	replyFirst   = 100 * time.Microsecond
	replyGrowth  = 1.25
)

// Meter counts deliveries in memory, off the path of the commit. The zero value is ready to use.
type Meter struct {
	// Answered, if set before the first delivery, is told of each one: "accepted",
	// "repeated", "refused" or "rejected" (which has no time).
	Answered func(sourceID int32, result string, took time.Duration)

	mu     sync.Mutex
	counts map[meterKey]*store.TrafficAddParams
}

type meterKey struct {
	sourceID int32
	minute   int64
}

func (m *Meter) count(sourceID int32, at time.Time, add func(*store.TrafficAddParams)) {
	key := meterKey{sourceID, at.Unix() / 60}
	m.mu.Lock()
	defer m.mu.Unlock()
	row := m.counts[key]
	if row == nil {
		if m.counts == nil {
			m.counts = map[meterKey]*store.TrafficAddParams{}
		}
		row = &store.TrafficAddParams{SourceID: sourceID, Minute: time.Unix(key.minute*60, 0), Replies: make([]int32, replyBuckets)}
		m.counts[key] = row
	}
	add(row)
}

func (m *Meter) tell(sourceID int32, result string, took time.Duration) {
	if m.Answered != nil {
		m.Answered(sourceID, result, took)
	}
}

func (m *Meter) held(sourceID int32, at time.Time, isNew bool, took time.Duration) {
	if isNew {
		m.tell(sourceID, "accepted", took)
	} else {
		m.tell(sourceID, "repeated", took)
	}
	m.count(sourceID, at, func(row *store.TrafficAddParams) {
		if isNew {
			row.Accepted++
		} else {
			row.Repeated++
		}
		row.Replies[replyBucket(took)]++
	})
}

func (m *Meter) refused(sourceID int32, at time.Time, took time.Duration) {
	m.tell(sourceID, "refused", took)
	m.count(sourceID, at, func(row *store.TrafficAddParams) {
		row.Refused++
		row.Replies[replyBucket(took)]++
	})
}

// Rejections stay out of the reply times, which strangers must not be able to move.
func (m *Meter) rejected(sourceID int32, at time.Time, why string) {
	m.tell(sourceID, "rejected", 0)
	m.count(sourceID, at, func(row *store.TrafficAddParams) {
		row.Rejected++
		row.LastRejection = CleanText(why, 300)
	})
}

// Flush adds the counts to the database, and keeps those that it could not write.
func (m *Meter) Flush(ctx context.Context, q *store.Queries) error {
	m.mu.Lock()
	counts := m.counts
	m.counts = nil
	m.mu.Unlock()

	var err error
	for _, row := range counts {
		if err == nil {
			err = q.TrafficAdd(ctx, *row)
		}
		if err != nil {
			m.count(row.SourceID, row.Minute, func(newer *store.TrafficAddParams) { addCounts(newer, row) })
		}
	}
	if err != nil {
		return fmt.Errorf("store delivery counts: %w", err)
	}
	return nil
}

func addCounts(newer, older *store.TrafficAddParams) {
	newer.Accepted += older.Accepted
	newer.Repeated += older.Repeated
	newer.Rejected += older.Rejected
	newer.Refused += older.Refused
	for i, n := range older.Replies {
		newer.Replies[i] += n
	}
	if newer.LastRejection == "" {
		newer.LastRejection = older.LastRejection
	}
}

func replyBucket(took time.Duration) int {
	steps := math.Ceil(math.Log(float64(max(took, replyFirst))/float64(replyFirst)) / math.Log(replyGrowth))
	return min(int(steps), replyBuckets-1)
}

// Traffic is what one source's endpoint did in a period.
type Traffic struct {
	Accepted      int64 // new events
	Repeated      int64 // deliveries of an event already held
	Rejected      int64 // unverified, too large or cut short
	Refused       int64 // answered 503
	LastRejection string
	LastEventAt   time.Time // the newest webhook, however old; zero if there is none
	// Reply times, rounded up by at most a quarter; zero when there were no replies.
	P50, P99 time.Duration
}

// ReadTraffic returns every source's traffic since a time, by source id.
func ReadTraffic(ctx context.Context, q *store.Queries, since time.Time) (map[int32]Traffic, error) {
	rows, err := q.TrafficBySource(ctx, since.Truncate(time.Minute))
	if err != nil {
		return nil, fmt.Errorf("read delivery counts: %w", err)
	}
	traffic := make(map[int32]Traffic, len(rows))
	for _, row := range rows {
		traffic[row.SourceID] = Traffic{
			Accepted: row.Accepted, Repeated: row.Repeated, Rejected: row.Rejected, Refused: row.Refused,
			LastRejection: row.LastRejection, LastEventAt: row.LastEventAt,
			P50: quantile(row.Replies, 0.5), P99: quantile(row.Replies, 0.99),
		}
	}
	return traffic, nil
}

func quantile(buckets []int64, share float64) time.Duration {
	var total, seen int64
	for _, n := range buckets {
		total += n
	}
	for i, n := range buckets {
		if seen += n; n > 0 && float64(seen) >= share*float64(total) {
			return time.Duration(float64(replyFirst) * math.Pow(replyGrowth, float64(i)))
		}
	}
	return 0
}
