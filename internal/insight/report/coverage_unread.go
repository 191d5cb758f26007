package report

import (
	"context"
	"fmt"
	"slices"

	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// Unread is some events that the vault holds and no worker has read, so their calls may be missing.
type Unread struct {
	practice.Period      // in which those calls may have begun
	Dead            bool // parked, and not merely waiting

	siteIDs []int32 // that their source serves
}

// Concerns reports whether the calls may be a site's. Those of a file, or of a source that serves no site yet, may be anyone's.
func (u Unread) Concerns(siteID int32) bool {
	return len(u.siteIDs) == 0 || slices.Contains(u.siteIDs, siteID)
}

// Unread lists all such events, of any site and time.
func (r *Reader) Unread(ctx context.Context) ([]Unread, error) {
	rows, err := insightdb.New(r.q).UnreadEvents(ctx)
	if err != nil {
		return nil, fmt.Errorf("find unread events: %w", err)
	}
	sources, err := insightdb.New(r.q).CoverageSources(ctx)
	if err != nil {
		return nil, fmt.Errorf("read which sources serve which sites: %w", err)
	}
	served := map[int32][]int32{}
	for _, s := range sources {
		served[s.SourceID] = append(served[s.SourceID], s.SiteID)
	}
	unread := make([]Unread, len(rows))
	for i, row := range rows {
		unread[i] = Unread{Period: practice.Period{From: row.FromAt, To: row.ToAt}, Dead: row.Dead, siteIDs: served[row.SourceID]}
	}
	return unread, nil
}
