package worker

import (
	"context"
	"fmt"

	"callvault/internal/ingest/privacy"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// withoutErased returns the jobs as they read once erased callers are out of their events.
// It leaves the given ones alone, since they must pass again if the transaction fails.
func (w *Workers) withoutErased(ctx context.Context, q postgres.Querier, directory *practice.Directory, given []job) (jobs []job, err error) {
	scrubber, err := w.Erased.Scrubber(ctx, q, directory, w.Providers)
	if scrubber == nil {
		return given, err
	}
	defer blameEventsForPanic(&err)
	items := make([]privacy.Item, len(given))
	for i, j := range given {
		items[i] = privacy.Item{Event: j.claim.Event, Provider: j.claim.Provider, Facts: j.Facts}
	}
	if err := scrubber.Scrub(ctx, items); err != nil {
		return nil, err
	}
	for i, j := range given {
		switch j.claim.Event = items[i].Event; {
		case items[i].Repeat: // Its claim went with it.
		case items[i].Changed:
			jobs = append(jobs, w.parse(j.claim))
		default:
			jobs = append(jobs, j)
		}
	}
	return jobs, nil
}

// scrubFailed takes erased callers out of an event that cannot be written, and so may stay in the vault as dead.
func (w *Workers) scrubFailed(ctx context.Context, j job) error {
	return w.withSettings(ctx, func(q postgres.Querier, directory *practice.Directory) error {
		_, err := w.withoutErased(ctx, q, directory, []job{{claim: j.claim}})
		return err
	})
}

func blameEventsForPanic(err *error) {
	if r := recover(); r != nil {
		*err = foldError{fmt.Errorf("the fold panicked: %v", r)}
	}
}
