package trust

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/platform/postgres"
)

// Machine is what is measured of this instance's surroundings. Nil is not known.
type Machine struct {
	FreeBytes   *int64         // on the data folder's disk
	ClockAhead  *time.Duration // of the database's clock
	Certificate *CertificateState
}

// ahead is how far this machine's clock is ahead of another that read theirs at
// some moment between asked and answered. A slow answer so never looks like a wrong clock.
func ahead(asked, answered, theirs time.Time) time.Duration {
	return max(asked.Sub(theirs), 0) + min(answered.Sub(theirs), 0)
}

// describeDatabase goes by the machine's own clock and not Monitor.Now, since that clock is what it tests.
func describeDatabase(ctx context.Context, q postgres.Querier, wall func() time.Time) (clockAhead *time.Duration, fingerprint string, err error) {
	asked := wall()
	now, fingerprint, err := postgres.Describe(ctx, q)
	if err != nil {
		return nil, "", fmt.Errorf("read the database's clock: %w", err)
	}
	return new(ahead(asked, wall(), now)), fingerprint, nil
}
