package source

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/platform/secret"
	"callvault/internal/practice"
)

// KeyForSealing is the keyring's ForSealing, under the settings' lock, for a secret that is not a source's.
func (r Registry) KeyForSealing(ctx context.Context, pool *pgxpool.Pool) (key secret.Key, err error) {
	err = practice.Edit(ctx, pool, func(e *practice.Editor) error {
		key, err = r.Keyring.ForSealing(ctx, e.Tx())
		return err
	})
	return key, err
}
