package worker

import (
	"context"
	"errors"
	"fmt"

	"callvault/internal/provider"
	"callvault/internal/provider/imported"
	"callvault/internal/vault"
)

// job is a claimed event and what it says.
type job struct {
	claim vault.Claim
	provider.Reading
	err error
}

// parseAll gives up when ctx ends, even on a parser that never returns.
func (w *Workers) parseAll(ctx context.Context, claims []vault.Claim) ([]job, error) {
	return untilDone(ctx, func() ([]job, error) {
		jobs := make([]job, len(claims))
		for i, claim := range claims {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			jobs[i] = w.parse(claim)
		}
		return jobs, nil
	})
}

func (w *Workers) parse(claim vault.Claim) job {
	j := job{claim: claim}
	p, known := w.Providers[claim.Provider]
	switch {
	case claim.Pruned(): // since it was queued for replay
	case claim.Attempt > vault.MaxAttempts:
		j.err = errors.New("every worker that took it stopped before finishing")
	case claim.Provider == imported.Name:
		j.Reading, j.err = provider.Read(imported.Parser{}, claim.Event)
	case !known:
		j.err = fmt.Errorf("this release has no provider %s", claim.Provider)
	default:
		j.Reading, j.err = provider.Read(p, claim.Event)
	}
	return j
}
