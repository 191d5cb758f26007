package source

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/practice"
	"callvault/internal/secret"
)

// KeyForSealing returns the key for a secret that is not a source's. If there is none
// it makes one, under the settings' lock, unless a source waits for an earlier key.
func (r Registry) KeyForSealing(ctx context.Context, pool *pgxpool.Pool) (key secret.Key, err error) {
	err = practice.Edit(ctx, pool, func(e *practice.Editor) error {
		key, err = r.sealingKey(ctx, e.Queries())
		return err
	})
	return key, err
}
