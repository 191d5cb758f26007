package source

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/installation"
	"callvault/internal/platform/postgres"
	"callvault/internal/vault"
)

var errForeign = errors.New("the database belongs to another installation than this data folder")

// bindingTo returns the data folder's binding, and fails unless it is to this database.
func (r Registry) bindingTo(ctx context.Context, q postgres.Querier) (installation.Binding, error) {
	binding, err := installation.Read(r.Keyring.DataDir)
	if err != nil {
		return binding, err
	}
	id, err := installation.DatabaseID(ctx, q)
	if err != nil {
		return binding, err
	}
	if binding.Bound() && binding.ID != id {
		return binding, errForeign
	}
	binding.ID = id
	return binding, nil
}

// CatchUp gives the database each source that was added, changed or removed after the backup
// that it was restored from. Otherwise those sources' webhooks would get 404 or 403, which is final.
func (r Registry) CatchUp(ctx context.Context, q postgres.Querier) error {
	// The copy is read first, so that it is never the newer merely by a change made in between.
	copies := r.ReadCopy().sources
	binding, err := r.bindingTo(ctx, q)
	if err != nil {
		return err
	}
	rows, err := ingestdb.New(q).SourceListWithRemoved(ctx)
	if err != nil {
		return fmt.Errorf("read sources: %w", err)
	}
	// Removed ones come last in the copy, and go first here, to free their names.
	for _, c := range slices.Backward(copies) {
		if !binding.Owns(c.Installation) {
			continue
		}
		if err := r.catchUp(ctx, q, c, copies, rows); err != nil {
			return fmt.Errorf("bring source %s up to date from the data folder: %w", c.Name, err)
		}
	}
	return nil
}

func (r Registry) catchUp(ctx context.Context, q postgres.Querier, c copied, copies []copied, rows []ingestdb.Source) error {
	at := slices.IndexFunc(rows, func(row ingestdb.Source) bool {
		return row.Name == c.Name && row.CreatedAt.Equal(c.CreatedAt)
	})
	if at < 0 && r.opens(c) {
		// It was entered again before the restore, and the provider signs with the secret that was given then.
		at = slices.IndexFunc(rows, func(row ingestdb.Source) bool {
			return row.Name == c.Name && row.Provider == c.Provider && row.RemovedAt == nil && !removedIn(copies, row)
		})
	}
	if at < 0 {
		return ingestdb.New(q).SourceBringBack(ctx, ingestdb.SourceBringBackParams{
			ID: c.ID, Name: c.Name, Provider: c.Provider, Sealed: c.Sealed, CreatedAt: c.CreatedAt, RemovedAt: c.RemovedAt, ChangedAt: c.ChangedAt,
		})
	}
	// Secrets that were given up with a lost key are no reason to give up the backup's.
	if row := rows[at]; row.RemovedAt == nil && c.ChangedAt.After(row.ChangedAt) && (c.Sealed != nil || c.RemovedAt != nil) {
		return ingestdb.New(q).SourceCatchUp(ctx, ingestdb.SourceCatchUpParams{ID: row.ID, Sealed: c.Sealed, RemovedAt: c.RemovedAt, ChangedAt: c.ChangedAt})
	}
	return nil
}

func (r Registry) opens(c copied) bool {
	key, err := r.Keyring.Key()
	if err == nil {
		_, err = unseal(key, c.Sealed, c.Name)
	}
	return err == nil
}

func removedIn(copies []copied, row ingestdb.Source) bool {
	return slices.ContainsFunc(copies, func(c copied) bool {
		return c.RemovedAt != nil && c.Name == row.Name && c.CreatedAt.Equal(row.CreatedAt)
	})
}

// FindSpooled implements vault.SourceFinder. A source that neither the database nor the
// copy has is added as a removed one, so that its webhooks are stored and read all the same.
func (r Registry) FindSpooled(ctx context.Context, q postgres.Querier, s vault.SpooledSource) (int32, error) {
	if err := r.CatchUp(ctx, q); err != nil {
		return 0, err
	}
	id, err := ingestdb.New(q).SourceByName(ctx, ingestdb.SourceByNameParams{Provider: s.Provider, Name: s.Name, PreferredID: s.ID})
	if errors.Is(err, pgx.ErrNoRows) {
		id, err = ingestdb.New(q).SourceAddRemoved(ctx, ingestdb.SourceAddRemovedParams{Provider: s.Provider, Name: s.Name, At: s.At})
	}
	if err != nil {
		return 0, fmt.Errorf("find source %s: %w", s.Name, err)
	}
	return id, nil
}
