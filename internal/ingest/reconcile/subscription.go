package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

const (
	subscriptionEvery = time.Minute
	// Deliveries fail for a while before a provider gives up on them.
	lapseReach = time.Hour
)

// keepSubscription has the provider check its subscription, and sweeps the gap that a lapse left.
func (a *sourceRunner) keepSubscription(ctx context.Context) (time.Duration, error) {
	// Someone who probes faster than this wants to hear of faults faster too.
	next := min(subscriptionEvery, max(2*a.ProbeEvery, 5*time.Second))
	rows, err := ingestdb.New(a.q).SubscriptionList(ctx)
	if err != nil {
		return next, fmt.Errorf("read the subscription: %w", err)
	}
	var before ingestdb.Subscription
	for _, row := range rows {
		if row.SourceID == a.source.ID {
			before = row
		}
	}

	// While secrets overlap, the last is the new one.
	secrets := a.source.Credentials.Secrets
	subscriber, _ := a.account.(provider.Subscriber)
	s, failure := subscriber.Subscribe(ctx, a.source.HookURL(a.PublicURL), secrets[len(secrets)-1], provider.Subscription{
		ID: before.ProviderID, ExpiresAt: before.ExpiresAt, Setup: before.Setup, LapsedAt: before.LapsedAt, LapseReason: before.LapseReason,
	})
	after := ingestdb.Subscription{
		SourceID: a.source.ID, ProviderID: vault.CleanText(s.ID, 200), Setup: s.Setup, ExpiresAt: s.ExpiresAt, CheckedAt: a.Now(),
		LapsedAt: before.LapsedAt, LapseReason: before.LapseReason, RestoredAt: before.RestoredAt, LastError: errorText(failure),
	}
	lapsed := s.LapsedAt.Sub(before.LapsedAt) > time.Millisecond
	if lapsed {
		after.LapsedAt, after.LapseReason, after.RestoredAt = s.LapsedAt, vault.CleanText(s.LapseReason, 300), time.Time{}
	}
	restored := s.ID != "" && !after.LapsedAt.IsZero() && after.RestoredAt.IsZero()
	if restored {
		after.RestoredAt = after.CheckedAt
	}

	// A subscription that was just made must be remembered even if we are stopping.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	return next, errors.Join(failure, pgx.BeginFunc(ctx, a.Pool, func(tx pgx.Tx) error {
		if lapsed || restored {
			if err := RequestSweep(ctx, tx, a.source.ID, after.LapsedAt.Add(-lapseReach), Lapse); err != nil {
				return err
			}
		}
		return ingestdb.New(tx).SubscriptionSet(ctx, ingestdb.SubscriptionSetParams(after))
	}))
}

// isActive reports whether the subscription is known to be delivering.
func isActive(s ingestdb.Subscription, now time.Time) bool {
	return s.ProviderID != "" && (s.ExpiresAt.IsZero() || s.ExpiresAt.After(now))
}
