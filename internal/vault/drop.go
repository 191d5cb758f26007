package vault

import (
	"context"
	"fmt"

	"callvault/internal/platform/postgres"
	"callvault/internal/vault/vaultdb"
)

// Drop deletes events that should never have been stored, and has the workers
// rewrite or remove what was made from them. q must be a transaction.
func Drop(ctx context.Context, q postgres.Querier, ids []int64) error {
	// By itself and first. It waits for any worker that is writing them, whose facts the next statement then sees.
	err := vaultdb.New(q).EventsDropPending(ctx, ids)
	if err == nil {
		err = vaultdb.New(q).EventsDrop(ctx, ids)
	}
	if err != nil {
		return fmt.Errorf("delete %d events: %w", len(ids), err)
	}
	return nil
}
