package worker

import (
	"context"
	"fmt"
	"slices"

	"callvault/internal/practice"
	"callvault/internal/store"
)

// withoutErased returns the jobs as they read once erased callers are out of their events.
// It leaves the given ones alone, since they must pass again if the transaction fails.
func (w *Workers) withoutErased(ctx context.Context, q *store.Queries, directory *practice.Directory, given []job) (jobs []job, err error) {
	screen, err := w.Erased.Screen(ctx, q, directory)
	if screen == nil {
		return given, err
	}
	defer blameEventsForPanic(&err)
	jobs = slices.Clone(given)
	for _, j := range jobs {
		screen.Note(j.Facts)
	}
	for i, j := range jobs {
		var changed bool
		if j.claim.Event, changed, err = screen.Pass(ctx, j.claim.Event, j.claim.Provider, j.Facts); err != nil {
			return nil, err
		}
		if changed {
			jobs[i] = w.parse(j.claim)
		}
	}
	return jobs, nil
}

// screenFailed takes erased callers out of an event that cannot be written, and so may stay in the vault as dead.
func (w *Workers) screenFailed(ctx context.Context, j job) error {
	return w.withSettings(ctx, func(q *store.Queries, directory *practice.Directory) error {
		_, err := w.withoutErased(ctx, q, directory, []job{{claim: j.claim}})
		return err
	})
}

func blameEventsForPanic(err *error) {
	if r := recover(); r != nil {
		*err = foldError{fmt.Errorf("the fold panicked: %v", r)}
	}
}
