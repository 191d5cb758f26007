package report

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
)

// CallerCalls is one number's part of some inbound calls.
type CallerCalls struct {
	Number          string
	Calls, Answered int64
	// The latest of those calls.
	LastID     uuid.UUID
	LastAt     time.Time
	LastSiteID int32
}

// CallerPage is some callers, with the totals of all pages. Those are zero for a page past the end.
type CallerPage struct {
	Callers           []CallerCalls
	Total, TotalCalls int64
}

// Callers lists the different numbers among the inbound calls that a filter picks, those who rang most first.
func (r *Reader) Callers(ctx context.Context, f Filter, skip, limit int) (page CallerPage, err error) {
	f.Direction = call.Inbound
	err = r.RunHeavy(ctx, func() error {
		pick, err := r.pick(ctx, f, r.now())
		if err != nil {
			return err
		}
		rows, err := callersPicked(ctx, r.q, pick, skip, limit)
		if err != nil {
			return fmt.Errorf("list callers: %w", err)
		}
		for _, row := range rows {
			page.Total, page.TotalCalls = row.Total, row.TotalCalls
			page.Callers = append(page.Callers, CallerCalls{
				Number: row.Number, Calls: row.Calls, Answered: row.Answered, LastID: row.LastID, LastAt: row.LastAt, LastSiteID: row.LastSiteID,
			})
		}
		return nil
	})
	return page, err
}
