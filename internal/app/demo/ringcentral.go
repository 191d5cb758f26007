package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"callvault/internal/ingest/source"
	"callvault/internal/platform/store"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
	"callvault/internal/provider/ringcentral"
)

// briskRingCentral is the real adapter, probing often enough to notice a cut feed
// within 20 seconds. The rate limit still holds: the requests are those that a
// real source keeps for polls and its backfill.
type briskRingCentral struct{ ringcentral.Provider }

type ringCentralAccount interface {
	provider.Account
	provider.Subscriber
	provider.Lister
}

type briskAccount struct{ ringCentralAccount }

func (p briskRingCentral) Connect(api provider.API, env rest.Env) (provider.Account, error) {
	connected, err := p.Provider.Connect(api, env)
	if err != nil {
		return nil, err
	}
	whole, ok := connected.(ringCentralAccount)
	if !ok {
		return nil, errors.New("the RingCentral adapter lacks its subscription or directory")
	}
	return briskAccount{whole}, nil
}

func (a briskAccount) Pace() provider.Pace {
	pace := a.ringCentralAccount.Pace()
	pace.Probe = 16 * time.Second
	return pace
}

// skipBackfill spares the requests that would read months in which the simulated account has no calls.
func skipBackfill(ctx context.Context, q *store.Queries, s source.Source) error {
	err := q.ReconciliationBegin(ctx, s.ID)
	if err == nil {
		err = q.BackfillReached(ctx, store.BackfillReachedParams{SourceID: s.ID, BackfilledTo: s.CreatedAt.AddDate(0, 0, -183)})
	}
	if err != nil {
		return fmt.Errorf("mark the demo's history as read: %w", err)
	}
	return nil
}
