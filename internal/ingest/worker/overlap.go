package worker

import (
	"context"

	"callvault/internal/ingest/overlap"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// checkOverlap matches one period's imported rows with providers' calls. What changes is left to refold.
func (w *Workers) checkOverlap(ctx context.Context) (worked bool, err error) {
	err = w.withSettings(ctx, func(q postgres.Querier, directory *practice.Directory) (err error) {
		worked, err = overlap.Check(ctx, q, directory)
		return err
	})
	return worked, err
}
