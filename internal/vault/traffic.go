package vault

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"callvault/internal/platform/postgres"
	"callvault/internal/vault/vaultdb"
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

	refusals atomic.Int64

	mu     sync.Mutex
	counts map[meterKey]*vaultdb.TrafficAddParams
	runs   map[int32]RejectionRun // what is not yet stored of each, by source id
	// heartbeats has each source's latest, until it is stored.
	heartbeats map[int32]vaultdb.HeartbeatSaveParams

	// Under a lock of their own, which accepted webhooks never wait for.
	explaining sync.Mutex
	rejections map[rejectionKey]vaultdb.RejectionAddParams
}

type rejectionKey struct {
	meterKey
	cause Cause
}

type meterKey struct {
	sourceID int32
	minute   int64
}

func (m *Meter) count(sourceID int32, at time.Time, add func(*vaultdb.TrafficAddParams)) {
	key := meterKey{sourceID, at.Unix() / 60}
	m.mu.Lock()
	defer m.mu.Unlock()
	row := m.counts[key]
	if row == nil {
		if m.counts == nil {
			m.counts = map[meterKey]*vaultdb.TrafficAddParams{}
		}
		row = &vaultdb.TrafficAddParams{SourceID: sourceID, Minute: time.Unix(key.minute*60, 0), Replies: make([]int32, replyBuckets)}
		m.counts[key] = row
	}
	add(row)
}

func (m *Meter) notify(sourceID int32, result string, took time.Duration) {
	if m.Answered != nil {
		m.Answered(sourceID, result, took)
	}
}

func (m *Meter) held(sourceID int32, at time.Time, isNew bool, took time.Duration) {
	if isNew {
		m.notify(sourceID, "accepted", took)
	} else {
		m.notify(sourceID, "repeated", took)
	}
	m.count(sourceID, at, func(row *vaultdb.TrafficAddParams) {
		delete(m.runs, sourceID)
		if isNew {
			row.Accepted++
		} else {
			row.Repeated++
		}
		row.Replies[replyBucket(took)]++
	})
}

// Refusals is how many deliveries this process has answered with 503.
func (m *Meter) Refusals() int64 { return m.refusals.Load() }

func (m *Meter) refused(sourceID int32, at time.Time, took time.Duration) {
	m.refusals.Add(1)
	m.notify(sourceID, "refused", took)
	m.count(sourceID, at, func(row *vaultdb.TrafficAddParams) {
		row.Refused++
		row.Replies[replyBucket(took)]++
	})
}

// Rejections stay out of the reply times, which strangers must not be able to move.
func (m *Meter) rejected(sourceID int32, at time.Time, why *RejectedError) {
	detail := m.countCause(sourceID, at, why)
	m.notify(sourceID, "rejected", 0)
	m.count(sourceID, at, func(row *vaultdb.TrafficAddParams) {
		row.Rejected++
		row.LastRejection = detail
	})
}

// countCause counts a rejection under its cause, and returns its detail as stored.
func (m *Meter) countCause(sourceID int32, at time.Time, why *RejectedError) string {
	detail := CleanText(why.Detail, 400)
	m.addRejections(vaultdb.RejectionAddParams{Minute: at.Truncate(time.Minute), SourceID: sourceID, Cause: string(why.Cause), Deliveries: 1, Detail: detail})
	return detail
}

func (m *Meter) addRejections(more vaultdb.RejectionAddParams) {
	key := rejectionKey{meterKey{more.SourceID, more.Minute.Unix() / 60}, Cause(more.Cause)}
	m.explaining.Lock()
	defer m.explaining.Unlock()
	if m.rejections == nil {
		m.rejections = map[rejectionKey]vaultdb.RejectionAddParams{}
	}
	more.Deliveries += m.rejections[key].Deliveries
	m.rejections[key] = more
}

// Flush adds the counts to the database, and keeps those that it could not write.
func (m *Meter) Flush(ctx context.Context, q postgres.Querier) error {
	m.mu.Lock()
	counts := m.counts
	m.counts = nil
	m.mu.Unlock()
	// Taken after the counts and written before them, so that no stored rejection lacks its cause.
	m.explaining.Lock()
	rejections := m.rejections
	m.rejections = nil
	m.explaining.Unlock()

	err := m.flushHeartbeats(ctx, q)
	if err == nil {
		err = m.flushRuns(ctx, q)
	}
	for _, row := range rejections {
		if err == nil {
			err = vaultdb.New(q).RejectionAdd(ctx, row)
		}
		if err != nil {
			m.addRejections(row)
		}
	}
	for _, row := range counts {
		if err == nil {
			err = vaultdb.New(q).TrafficAdd(ctx, *row)
		}
		if err != nil {
			m.count(row.SourceID, row.Minute, func(newer *vaultdb.TrafficAddParams) { addCounts(newer, row) })
		}
	}
	if err != nil {
		return fmt.Errorf("store delivery counts: %w", err)
	}
	return nil
}

func addCounts(newer, older *vaultdb.TrafficAddParams) {
	newer.Accepted += older.Accepted
	newer.Repeated += older.Repeated
	newer.Rejected += older.Rejected
	newer.Refused += older.Refused
	for i, n := range older.Replies {
		newer.Replies[i] += n
	}
	newer.LastRejection = cmp.Or(newer.LastRejection, older.LastRejection)
}

func replyBucket(took time.Duration) int {
	steps := math.Ceil(math.Log(float64(max(took, replyFirst))/float64(replyFirst)) / math.Log(replyGrowth))
	return min(int(steps), replyBuckets-1)
}

// Traffic is what one source's endpoint did in a period.
type Traffic struct {
	Accepted    int64     // new events
	Repeated    int64     // deliveries of an event already held
	Rejected    int64     // unverified, too large or cut short
	Refused     int64     // answered 503
	LastEventAt time.Time // the newest webhook, however old; zero if there is none
	// Reply times, rounded up by at most a quarter; zero when there were no replies.
	P50, P99 time.Duration
}

// ReadTraffic returns every source's traffic since a time, by source id.
func ReadTraffic(ctx context.Context, q postgres.Querier, since time.Time) (map[int32]Traffic, error) {
	rows, err := vaultdb.New(q).TrafficBySource(ctx, since.Truncate(time.Minute))
	if err != nil {
		return nil, fmt.Errorf("read delivery counts: %w", err)
	}
	traffic := make(map[int32]Traffic, len(rows))
	for _, row := range rows {
		traffic[row.SourceID] = Traffic{
			Accepted: row.Accepted, Repeated: row.Repeated, Rejected: row.Rejected, Refused: row.Refused,
			LastEventAt: row.LastEventAt,
			P50:         Replies(row.Replies).Quantile(0.5), P99: Replies(row.Replies).Quantile(0.99),
		}
	}
	return traffic, nil
}

// Replies is how many replies fell in each bucket of time.
type Replies []int64

func (r Replies) add(stored []int32) {
	for i, n := range stored {
		r[i] += int64(n)
	}
}

// ReadReplies returns the reply times of some sources since a time, by source id.
func ReadReplies(ctx context.Context, q postgres.Querier, sourceIDs []int32, since time.Time) (map[int32]Replies, error) {
	rows, err := vaultdb.New(q).TrafficReplies(ctx, vaultdb.TrafficRepliesParams{SourceIds: sourceIDs, Since: since.Truncate(time.Minute)})
	if err != nil {
		return nil, fmt.Errorf("read reply times: %w", err)
	}
	replies := make(map[int32]Replies, len(sourceIDs))
	for _, id := range sourceIDs {
		replies[id] = make(Replies, replyBuckets)
	}
	for _, row := range rows {
		replies[row.SourceID].add(row.Replies)
	}
	return replies, nil
}

func bucketTop(i int) time.Duration {
	return time.Duration(float64(replyFirst) * math.Pow(replyGrowth, float64(i)))
}

// Over counts the replies whose time, rounded up as in Quantile, is over d.
func (r Replies) Over(d time.Duration) (slow int64) {
	for i, n := range r {
		if n > 0 && bucketTop(i) > d {
			slow += n
		}
	}
	return slow
}

// Quantile is the time that a share of the replies kept within, or zero if there were none.
func (r Replies) Quantile(share float64) time.Duration {
	var total, seen int64
	for _, n := range r {
		total += n
	}
	for i, n := range r {
		if seen += n; n > 0 && float64(seen) >= share*float64(total) {
			return bucketTop(i)
		}
	}
	return 0
}

// PruneStatistics deletes the older counts of deliveries and rejections, and samples of the backlog.
func PruneStatistics(ctx context.Context, q postgres.Querier, before time.Time) error {
	return vaultdb.New(q).StatisticsPrune(ctx, before)
}
