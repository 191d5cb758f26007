package reconcile

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/ingest/source"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// tryLimit ends a try while the page that asked for it can still answer.
const tryLimit = 12 * time.Second

// Try asks the provider for what the tasks will need, and stores nothing. Its
// requests count as a sweep's, so no amount of trying can starve a probe.
func (r *Reconciler) Try(ctx context.Context, s source.Source) error {
	account, err := s.Connect(rest.Env{Limiter: limiter{r, s.ID}, Now: r.Now})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(withPurpose(ctx, forSweep), tryLimit)
	defer cancel()
	if _, err = account.Recent(ctx, r.Now().Add(-time.Minute)); err == nil {
		err = checkNamedAccount(ctx, r.Pool, s, account)
	}
	if lister, ok := account.(provider.Lister); ok && err == nil {
		if _, err = lister.Directory(ctx); err != nil {
			err = fmt.Errorf("calls can be read, but the directory cannot: %w", err)
		}
	}
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("there was no answer within %.0f seconds, so the provider is slow or its rate limit is used up; try again in a minute", tryLimit.Seconds())
	}
	return err
}
