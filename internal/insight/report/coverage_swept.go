package report

import (
	"context"

	"callvault/internal/insight/trust"
	"callvault/internal/practice"
)

// Swept says, by id, whether the providers' records have been read over the
// whole of each incident, by the same rule as the reports' coverage.
func (r *Reader) Swept(ctx context.Context, incidents []trust.Incident) (map[int64]bool, error) {
	all := practice.Period{From: latest, To: earliest}
	for _, i := range incidents {
		all = practice.Period{From: practice.Earlier(all.From, i.StartedAt), To: practice.Later(all.To, i.EndedAt)}
	}
	bySite, err := r.readFeeds(ctx, all)
	if err != nil {
		return nil, err
	}
	swept := make(map[int64]bool, len(incidents))
	for _, i := range incidents {
		var w siteSources
		for siteID, feeds := range bySite {
			if i.SiteID == trust.AllSites || i.SiteID == siteID {
				w.feeds = append(w.feeds, feeds...)
			}
		}
		swept[i.ID] = !i.EndedAt.IsZero() && w.isSwept(practice.Period{From: i.StartedAt, To: i.EndedAt}, i.SourceID)
	}
	return swept, nil
}
