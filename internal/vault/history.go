package vault

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/platform/postgres"
	"callvault/internal/vault/vaultdb"
)

// BacklogSampler keeps the worst that the backlog has been in each minute.
type BacklogSampler struct {
	stored vaultdb.BacklogSampleAddParams
}

// Note records the backlog as seen at a time. It writes only for a new minute or a new worst.
func (s *BacklogSampler) Note(ctx context.Context, q postgres.Querier, b Backlog, at time.Time) error {
	sample := vaultdb.BacklogSampleAddParams{
		Minute: at.Truncate(time.Minute), Depth: b.Depth, LiveDepth: b.LiveDepth, AgeMs: b.OldestAge(at).Milliseconds(),
	}
	if last := s.stored; sample.Minute.Equal(last.Minute) {
		sample = vaultdb.BacklogSampleAddParams{
			Minute: last.Minute, Depth: max(sample.Depth, last.Depth), LiveDepth: max(sample.LiveDepth, last.LiveDepth), AgeMs: max(sample.AgeMs, last.AgeMs),
		}
	}
	if sample == s.stored {
		return nil
	}
	if err := vaultdb.New(q).BacklogSampleAdd(ctx, sample); err != nil {
		return fmt.Errorf("store a sample of the backlog: %w", err)
	}
	s.stored = sample
	return nil
}

// Step is what the vault did in one stretch of time, over all sources.
type Step struct {
	From time.Time
	// Sampled is in how many of its minutes the backlog was seen. At 0 the next three are unknown.
	Sampled          int
	Depth, LiveDepth int64 // at their worst
	Age              time.Duration

	Accepted, Repeated, Rejected, Refused int64
	Replies                               Replies
}

// Deliveries is how many were answered, in any way.
func (s Step) Deliveries() int64 { return s.Accepted + s.Repeated + s.Rejected + s.Refused }

// Counted reports whether anything is known of the step's deliveries. They are
// counted while the database is away too, when there are no samples.
func (s Step) Counted() bool { return s.Sampled > 0 || s.Deliveries() > 0 }

// ReadHistory returns n steps of a length in whole minutes, beginning at from.
func ReadHistory(ctx context.Context, q postgres.Querier, from time.Time, length time.Duration, n int) ([]Step, error) {
	to := from.Add(time.Duration(n) * length)
	samples, err := vaultdb.New(q).BacklogSampleList(ctx, vaultdb.BacklogSampleListParams{FromAt: from, ToAt: to})
	if err != nil {
		return nil, fmt.Errorf("read the backlog's samples: %w", err)
	}
	counts, err := vaultdb.New(q).TrafficList(ctx, vaultdb.TrafficListParams{FromAt: from, ToAt: to})
	if err != nil {
		return nil, fmt.Errorf("read delivery counts: %w", err)
	}
	steps := make([]Step, n)
	for i := range steps {
		steps[i] = Step{From: from.Add(time.Duration(i) * length), Replies: make(Replies, replyBuckets)}
	}
	for _, row := range samples {
		s := &steps[row.Minute.Sub(from)/length]
		s.Sampled++
		s.Depth, s.LiveDepth, s.Age = max(s.Depth, row.Depth), max(s.LiveDepth, row.LiveDepth), max(s.Age, time.Duration(row.AgeMs)*time.Millisecond)
	}
	for _, row := range counts {
		s := &steps[row.Minute.Sub(from)/length]
		s.Accepted, s.Repeated = s.Accepted+int64(row.Accepted), s.Repeated+int64(row.Repeated)
		s.Rejected, s.Refused = s.Rejected+int64(row.Rejected), s.Refused+int64(row.Refused)
		s.Replies.add(row.Replies)
	}
	return steps, nil
}
