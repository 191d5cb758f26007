// Package duty lets instances that share a database agree on who runs a periodic job.
package duty

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/platform/platformdb"
	"callvault/internal/platform/postgres"
)

// Holder is one instance's name when it asks for duties.
type Holder string

// NewHolder returns a name that no other process has.
func NewHolder() Holder { return Holder(rand.Text()) }

// Take gets or keeps a duty for the length of the lease. It also returns when
// the duty was last attended to, by anyone.
func (h Holder) Take(ctx context.Context, q postgres.Querier, name string, now time.Time, lease time.Duration) (ours bool, previous time.Time, err error) {
	previous, err = platformdb.New(q).DutyTake(ctx, platformdb.DutyTakeParams{Name: name, Holder: string(h), Now: now, Until: now.Add(lease)})
	if errors.Is(err, pgx.ErrNoRows) {
		return false, time.Time{}, nil
	}
	if err != nil {
		return false, time.Time{}, fmt.Errorf("take the %s duty: %w", name, err)
	}
	return true, previous, nil
}

// Leave gives up every duty, so that another instance need not wait out the leases.
func (h Holder) Leave(ctx context.Context, q postgres.Querier) error {
	if err := platformdb.New(q).DutyLeave(ctx, string(h)); err != nil {
		return fmt.Errorf("give up duties: %w", err)
	}
	return nil
}
