package importer

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/vault"
)

// Undo takes an import's rows out of the vault, so that a file that went in with
// the wrong zone or site can go in again. Workers then rewrite or remove the
// calls; what a provider or another file has told of them stays. Undoing twice does nothing.
func (im *Importer) Undo(ctx context.Context, id int64, by string) error {
	err := pgx.BeginFunc(ctx, im.Pool, func(tx pgx.Tx) error {
		if err := ingestdb.New(tx).ImportLock(ctx); err != nil {
			return err
		}
		// The layout may be what was wrong.
		if err := ingestdb.New(tx).LayoutDoubt(ctx, id); err != nil {
			return err
		}
		events, err := ingestdb.New(tx).ImportMarkUndone(ctx, ingestdb.ImportMarkUndoneParams{ID: id, Now: im.Now(), By: by})
		if errors.Is(err, pgx.ErrNoRows) {
			return ErrNoImport
		}
		if err != nil {
			return err
		}
		own, err := ingestdb.New(tx).ImportRelease(ctx, ingestdb.ImportReleaseParams{ID: id, AfterEventID: events.AfterEventID, LastEventID: events.LastEventID})
		if err != nil {
			return err
		}
		// A check writes the same two tables in the other order.
		if err := ingestdb.New(tx).OverlapLock(ctx); err != nil {
			return err
		}
		if err := vault.Drop(ctx, tx, own); err != nil {
			return err
		}
		return ingestdb.New(tx).LeftOutForgetGone(ctx)
	})
	if err != nil {
		return fmt.Errorf("undo import %d: %w", id, err)
	}
	im.Stored()
	return nil
}
