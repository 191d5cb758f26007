package reconcile

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/provider/rest"
)

// purpose is what a request is for, which decides its share of a rate limit.
type purpose string

const (
	forLive     purpose = "live" // probes, polls and subscriptions
	forSweep    purpose = "sweep"
	forBackfill purpose = "backfill"
	forPerson   purpose = "person" // what someone at a screen waits for
)

// Tenths of each limit that other purposes must leave unused. So no backfill or
// sweep can starve a probe, and no probe interval can starve the sweeps.
var reservedTenths = map[purpose]int{forLive: 3, forSweep: 2}

// mostTenths is the most of each limit that a purpose takes.
var mostTenths = map[purpose]int{forBackfill: 4, forPerson: 3}

// personPatience is the longest that a person is kept waiting for a turn.
const personPatience = 3 * time.Second

type purposeKey struct{}

func withPurpose(ctx context.Context, p purpose) context.Context {
	return context.WithValue(ctx, purposeKey{}, p)
}

// limiter paces one source's requests through the database, so that every
// instance and command shares one count, and a restart does not reset it.
type limiter struct {
	*Reconciler
	sourceID int32
}

func (l limiter) Wait(ctx context.Context, limit rest.Limit) error {
	p, _ := ctx.Value(purposeKey{}).(purpose)
	for {
		var wait time.Duration
		err := pgx.BeginFunc(ctx, l.Pool, func(tx pgx.Tx) error {
			row, err := ingestdb.New(tx).LimitTake(ctx, ingestdb.LimitTakeParams{SourceID: l.sourceID, Name: limit.Group})
			if err != nil {
				return err
			}
			if wait = admit(&row, limit, p, l.Now()); wait > 0 {
				return nil
			}
			return ingestdb.New(tx).LimitSpend(ctx, ingestdb.LimitSpendParams{SourceID: l.sourceID, Name: limit.Group, SentAt: row.SentAt, Purposes: row.Purposes})
		})
		if err != nil {
			return fmt.Errorf("count a request against its rate limit: %w", err)
		}
		if p == forPerson && wait > personPatience {
			return rest.ErrRateLimited
		}
		if wait == 0 || !l.Sleep(ctx, wait) {
			return ctx.Err()
		}
	}
}

// admit adds a request to the log and returns 0, or says how long to wait before asking again.
func admit(log *ingestdb.LimitTakeRow, limit rest.Limit, p purpose, now time.Time) time.Duration {
	if now.Before(log.HeldUntil) {
		return log.HeldUntil.Sub(now)
	}
	// The provider counts a request when it arrives, a little after we do.
	window := limit.Window + min(limit.Window/4, 2*time.Second)
	first := slices.IndexFunc(log.SentAt, func(t time.Time) bool { return now.Sub(t) < window })
	if first < 0 {
		first = len(log.SentAt)
	}
	log.SentAt, log.Purposes = log.SentAt[first:], log.Purposes[first:]

	used := map[purpose]int{}
	for _, sent := range log.Purposes {
		used[purpose(sent)]++
	}
	free := limit.Requests - len(log.SentAt)
	for other, tenths := range reservedTenths {
		if other != p {
			free -= max(limit.Requests*tenths/10-used[other], 0)
		}
	}
	most, capped := mostTenths[p]
	overShare := capped && used[p] >= max(limit.Requests*most/10, 1)
	if (free <= 0 || overShare) && len(log.SentAt) > 0 {
		return log.SentAt[0].Add(window).Sub(now)
	}
	log.SentAt, log.Purposes = append(log.SentAt, now), append(log.Purposes, string(p))
	return 0
}

func (l limiter) Hold(ctx context.Context, limit rest.Limit, d time.Duration) error {
	err := ingestdb.New(l.Pool).LimitHold(ctx, ingestdb.LimitHoldParams{SourceID: l.sourceID, Name: limit.Group, Until: l.Now().Add(d)})
	if err != nil {
		return fmt.Errorf("record that the provider asked us to wait: %w", err)
	}
	return nil
}
