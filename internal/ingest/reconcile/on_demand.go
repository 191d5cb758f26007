package reconcile

import (
	"context"
	"sync"

	"callvault/internal/ingest/source"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// OnDemand opens accounts for what a person asks for, on any instance. It keeps
// each one, since a provider may allow only a few sign-ins.
type OnDemand struct {
	Reconciler *Reconciler

	mu       sync.Mutex
	accounts map[int32]openAccount
}

type openAccount struct {
	provider.Account
	api provider.API
}

// Account returns the source's account. Its requests take only a share of each rate
// limit, and fail with rest.ErrRateLimited where they would have to wait long.
func (d *OnDemand) Account(s source.Source) (provider.Account, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if open, ok := d.accounts[s.ID]; ok && open.api == s.Credentials.API {
		return open.Account, nil
	}
	account, err := s.Connect(rest.Env{Limiter: personLimiter{limiter{d.Reconciler, s.ID}}, Now: d.Reconciler.Now})
	if err != nil {
		return nil, err
	}
	if d.accounts == nil {
		d.accounts = map[int32]openAccount{}
	}
	d.accounts[s.ID] = openAccount{account, s.Credentials.API}
	return account, nil
}

type personLimiter struct{ limiter }

func (l personLimiter) Wait(ctx context.Context, limit rest.Limit) error {
	return l.limiter.Wait(withPurpose(ctx, forPerson), limit)
}
