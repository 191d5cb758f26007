package setup

import (
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/ingest/source"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/server/serverdb"
)

// callsReach is how far back a source's calls are looked for.
const callsReach = 7 * 24 * time.Hour

// Progress is how far an install has come.
type Progress struct {
	HasSite   bool
	HasPlaces bool   // something can bring a call to a site
	Source    string // the newest that reports calls, if any
	// Stray means that a call has arrived, but at no site.
	Stray     bool
	FirstCall bool
	HasPeople bool // besides the first admin
	Hidden    bool
}

// ReadProgress works the progress out from what is there, so commands count as pages do.
func ReadProgress(ctx context.Context, q postgres.Querier, d *practice.Directory, sources []source.Source, now time.Time) (p Progress, err error) {
	row, err := serverdb.New(q).ChecklistRead(ctx)
	if err != nil {
		return p, fmt.Errorf("read the checklist: %w", err)
	}
	p.Hidden, p.HasPeople = row.Hidden, row.HasPeople
	feeds, err := practice.ReadFeeds(ctx, q)
	if err != nil {
		return p, err
	}
	for _, feed := range feeds {
		p.FirstCall = p.FirstCall || feed.SiteID != call.Unassigned && (feed.WebhookAt != nil || feed.LiveAt != nil)
	}
	var newest int32
	for _, s := range sources {
		if s.Provider.Info().CustodyOnly {
			continue
		}
		if s.ID > newest {
			newest, p.Source = s.ID, s.Name
		}
		if p.FirstCall || p.Hidden {
			continue
		}
		// A source that is only polled sends no webhook.
		calls, err := NewestCalls(ctx, q, s.ID, now)
		if err != nil {
			return p, err
		}
		for _, c := range calls {
			p.FirstCall, p.Stray = p.FirstCall || c.SiteID != call.Unassigned, p.Stray || c.SiteID == call.Unassigned
		}
	}
	p.HasSite, p.HasPlaces = len(d.Sites()) > 0, p.FirstCall || d.PlacesAny() && !p.Stray
	return p, nil
}

// NewestCalls returns when each site last had a call from a source, newest first. Test calls count here.
func NewestCalls(ctx context.Context, q postgres.Querier, sourceID int32, now time.Time) ([]serverdb.SourceNewestCallsRow, error) {
	calls, err := serverdb.New(q).SourceNewestCalls(ctx, serverdb.SourceNewestCallsParams{SourceID: sourceID, Since: now.Add(-callsReach)})
	if err != nil {
		return nil, fmt.Errorf("find a source's newest calls: %w", err)
	}
	tests, err := TestCalls(ctx, q)
	for _, c := range tests {
		if c.SourceID == sourceID && now.Sub(c.StartedAt) <= callsReach {
			calls = append(calls, serverdb.SourceNewestCallsRow{SiteID: c.SiteID, StartedAt: c.StartedAt})
		}
	}
	slices.SortStableFunc(calls, func(a, b serverdb.SourceNewestCallsRow) int { return b.StartedAt.Compare(a.StartedAt) })
	return calls, err
}

// HideChecklist hides the checklist from every admin.
func HideChecklist(ctx context.Context, q postgres.Querier) error {
	return serverdb.New(q).ChecklistHide(ctx)
}
