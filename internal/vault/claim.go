package vault

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/call/phone"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/vault/vaultdb"
)

const (
	// Lease is how long a worker has before its events are offered to another.
	Lease = 10 * time.Second
	// MaxAttempts is the attempt whose failure parks an event as dead.
	MaxAttempts = 5

	// ClaimEvents is how many a worker usually takes at a time.
	ClaimEvents = 200

	claimBytes = 4 << 20
)

// Claim is an event that one worker may work on until the lease runs out.
type Claim struct {
	Event
	Provider string
	Lane     Lane
	Attempt  int32
	// Alone marks an event that is claimed by itself, because a batch with it ran out of time.
	Alone bool
	fence int32
}

// MayHaveResults reports whether the event may have been worked on before.
func (c Claim) MayHaveResults() bool { return c.Lane != Live || c.fence > 1 }

// Take claims the oldest events of a lane that are ready. The claim and its
// attempt commit before any work starts, so an event that kills the process
// still runs out of attempts.
func Take(ctx context.Context, q postgres.Querier, lane Lane, now time.Time) ([]Claim, error) {
	return TakeUpTo(ctx, q, lane, now, ClaimEvents)
}

// TakeUpTo is Take for a batch of another size.
func TakeUpTo(ctx context.Context, q postgres.Querier, lane Lane, now time.Time, events int32) ([]Claim, error) {
	rows, err := vaultdb.New(postgres.WithIndexPlans(q)).ClaimTake(ctx, vaultdb.ClaimTakeParams{
		Lane: int16(lane), Now: now, Until: now.Add(Lease), MaxEvents: events, MaxBytes: claimBytes,
	})
	if err != nil {
		return nil, fmt.Errorf("claim events: %w", err)
	}
	claims := make([]Claim, len(rows))
	for i, row := range rows {
		claims[i] = Claim{
			Event:    storedEvent(row.ID, row.SourceID, row.SourceName, row.EventKey, row.Origin, row.ReceivedAt, row.Head, row.Body),
			Provider: row.Provider, Lane: lane, Attempt: row.Attempts, Alone: row.Alone, fence: row.Claim,
		}
	}
	return claims, nil
}

// Finish retires claims, in the transaction that writes their results. It
// returns the ids of the events that were still ours, in order; the others
// have passed to another worker.
func Finish(ctx context.Context, q postgres.Querier, claims []Claim) ([]int64, error) {
	byID := func(a, b Claim) int { return cmp.Compare(a.ID, b.ID) }
	if !slices.IsSortedFunc(claims, byID) {
		claims = slices.SortedFunc(slices.Values(claims), byID)
	}
	ids, fences := identify(claims)
	ours, err := vaultdb.New(q).ClaimFinish(ctx, vaultdb.ClaimFinishParams{EventIds: ids, Claims: fences})
	if err != nil {
		return nil, fmt.Errorf("finish %d events: %w", len(claims), err)
	}
	slices.Sort(ours)
	return ours, nil
}

// Fail records why an attempt failed. The event is tried again after 1, 2, 4
// and 8 seconds, and then parked; one that is past a limit is parked at once.
// It reports whether the claim was still ours.
func Fail(ctx context.Context, q postgres.Querier, c Claim, cause error, now time.Time) (bool, error) {
	lane := c.Lane
	if c.Attempt >= MaxAttempts || refusal.Is(cause, refusal.KindTooLarge) {
		lane = dead
	}
	attempts := min(c.Attempt, MaxAttempts)
	n, err := vaultdb.New(q).ClaimFail(ctx, vaultdb.ClaimFailParams{
		EventID: c.ID, Claim: c.fence, Lane: int16(lane), Attempts: attempts,
		ReadyAt: now.Add(time.Second << (max(attempts, 1) - 1)), LastError: CleanText(phone.Mask(cause.Error()), 500),
	})
	if err != nil {
		return false, fmt.Errorf("record the failure of event %d: %w", c.ID, err)
	}
	return n > 0, nil
}

// FailSlow is Fail for an event that used up its time. Its other attempts are in
// the bulk lane, so that a few such events cannot occupy every worker.
func FailSlow(ctx context.Context, q postgres.Querier, c Claim, cause error, now time.Time) error {
	c.Lane = Bulk
	_, err := Fail(ctx, q, c, cause, now)
	return err
}

// Release hands claims back with their attempt, when the fault was not the events'.
func Release(ctx context.Context, q postgres.Querier, claims []Claim, now time.Time) error {
	return release(ctx, q, claims, now, false)
}

// ReleaseAlone is Release for a batch that ran out of time. From then on each of its events is claimed by itself.
func ReleaseAlone(ctx context.Context, q postgres.Querier, claims []Claim, now time.Time) error {
	return release(ctx, q, claims, now, true)
}

func release(ctx context.Context, q postgres.Querier, claims []Claim, now time.Time, alone bool) error {
	ids, fences := identify(claims)
	if err := vaultdb.New(q).ClaimRelease(ctx, vaultdb.ClaimReleaseParams{EventIds: ids, Claims: fences, Now: now, Alone: alone}); err != nil {
		return fmt.Errorf("release %d events: %w", len(claims), err)
	}
	return nil
}

func identify(claims []Claim) (ids []int64, fences []int32) {
	for _, c := range claims {
		ids, fences = append(ids, c.ID), append(fences, c.fence)
	}
	return ids, fences
}
