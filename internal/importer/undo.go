package importer

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"callvault/internal/store"
)

// Undo takes an import's rows out of the vault, so that a file that went in with
// the wrong zone or site can go in again. Workers then rewrite or remove the
// calls; what a provider has told of them since stays. Undoing twice does nothing.
func (im *Importer) Undo(ctx context.Context, id int64, by string) error {
	err := store.InTx(ctx, im.Pool, func(q *store.Queries) error {
		if err := q.ImportLock(ctx); err != nil {
			return err
		}
		events, err := q.ImportMarkUndone(ctx, store.ImportMarkUndoneParams{ID: id, Now: im.Now(), By: by})
		if errors.Is(err, pgx.ErrNoRows) {
			return ErrNoImport
		}
		if err != nil {
			return err
		}
		// By itself and first. It waits for any worker that is writing them, whose facts the next statement then sees.
		if err := q.ImportDropPending(ctx, store.ImportDropPendingParams(events)); err != nil {
			return err
		}
		return q.ImportDropEvents(ctx, store.ImportDropEventsParams(events))
	})
	if err != nil {
		return fmt.Errorf("undo import %d: %w", id, err)
	}
	im.Stored()
	return nil
}
