package setup

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server/serverdb"
)

// candidatesMax is how many of the newest calls are offered as an admin's own.
const candidatesMax = 20

// ErrNoCall means that a call cannot be a test: there is none with that id, or it was imported.
var ErrNoCall = refusal.NotFound("no such call")

// TestCandidates lists the newest calls from outside, among which an admin's test would be.
func TestCandidates(ctx context.Context, q postgres.Querier, d *practice.Directory, now time.Time) ([]serverdb.TestCallCandidatesRow, error) {
	calls, err := serverdb.New(q).TestCallCandidates(ctx, serverdb.TestCallCandidatesParams{SiteIds: d.AllIDs(), Since: now.Add(-callsReach), MaxRows: candidatesMax})
	if err != nil {
		return nil, fmt.Errorf("read the newest calls: %w", err)
	}
	return calls, nil
}

// TestCalls lists the calls that were marked as tests, newest first.
func TestCalls(ctx context.Context, q postgres.Querier) ([]serverdb.LeftOutCall, error) {
	calls, err := serverdb.New(q).TestCallList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the test calls: %w", err)
	}
	return calls, nil
}

// MarkTest has the workers take a call out of the history, every figure and the call-back list. Its events stay.
func MarkTest(ctx context.Context, q postgres.Querier, id uuid.UUID) error {
	marked, err := serverdb.New(q).TestCallMark(ctx, id)
	if err != nil {
		return fmt.Errorf("mark a test call: %w", err)
	}
	if !marked {
		return ErrNoCall
	}
	return nil
}

// UnmarkTest has the workers put a call back.
func UnmarkTest(ctx context.Context, q postgres.Querier, id uuid.UUID) error {
	if err := serverdb.New(q).TestCallUnmark(ctx, id); err != nil {
		return fmt.Errorf("count a test call again: %w", err)
	}
	return nil
}
