package postgres

import (
	"context"
	"time"

	"callvault/internal/platform/platformdb"
)

// Describe returns the server's clock, and a fingerprint that is the same by every address of one running database.
func Describe(ctx context.Context, q Querier) (now time.Time, fingerprint string, err error) {
	row, err := platformdb.New(q).DatabaseDescribe(ctx)
	return row.Now, row.Fingerprint, err
}

// Standing says whether a database takes writes, and whether it is or ever was served.
type Standing platformdb.DatabaseStandingRow

// ReadStanding needs this release's schema.
func ReadStanding(ctx context.Context, q Querier, now time.Time) (Standing, error) {
	row, err := platformdb.New(q).DatabaseStanding(ctx, now)
	return Standing(row), err
}
