package installation

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"callvault/internal/platform/platformdb"
	"callvault/internal/platform/postgres"
)

// DatabaseID returns the id that a migrated database carries.
func DatabaseID(ctx context.Context, q postgres.Querier) (uuid.UUID, error) {
	row, err := platformdb.New(q).InstallationRead(ctx)
	if err != nil {
		return uuid.Nil, fmt.Errorf("read the installation's id: %w", err)
	}
	return row.ID, nil
}

// RecordGap records a time whose events may be lost, and asks every source for them again.
func RecordGap(ctx context.Context, q postgres.Querier, from, to time.Time, message string) error {
	return platformdb.New(q).GapRecord(ctx, platformdb.GapRecordParams{FromAt: from, ToAt: to, Message: message})
}
