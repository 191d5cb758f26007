package worker

import (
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
