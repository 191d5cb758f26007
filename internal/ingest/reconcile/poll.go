package reconcile

import (
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/ingest/callstore"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/practice"
	"callvault/internal/vault"
)

// poll fetches live calls while a site is open whose webhooks cannot feed the board.
func (a *sourceRunner) poll(ctx context.Context) (time.Duration, error) {
	if a.source.HasWebhooks() && a.source.Provider.Info().ReportsArrival {
		return 24 * time.Hour, nil
	}
	next, now := a.account.Pace().Poll, a.Now()
	if a.otherAccount.Load() {
		return next, ErrOtherAccount
	}
	feeds, err := a.feeds(ctx)
	if err != nil {
		return next, err
	}
	rows, err := ingestdb.New(a.q).CallsLiveOfSource(ctx, ingestdb.CallsLiveOfSourceParams{SourceID: a.source.ID, Now: now})
	if err != nil {
		return next, fmt.Errorf("read live calls: %w", err)
	}
	needsPolling := func(siteID int32) bool {
		return feeds.directory.Site(siteID).OpenAt(now) && (!a.source.HasWebhooks() || !feeds.bySite[siteID].ReportsLive())
	}
	// A site that no source has reported on yet may turn out to be this one's.
	if !slices.ContainsFunc(append(feeds.served(), feeds.unclaimed()...), needsPolling) {
		return next, nil
	}

	live := make([]call.Call, len(rows))
	for i, row := range rows {
		live[i] = callstore.Row(row).Record(now)
	}
	records, err := a.account.Poll(ctx, live)
	if err != nil {
		return next, err
	}
	if _, err := a.readAndKeep(ctx, records, vault.Poll); err != nil {
		return next, err
	}

	polled := slices.DeleteFunc(feeds.served(), func(id int32) bool { return !needsPolling(id) })
	if err := ingestdb.New(a.q).FeedsChecked(ctx, ingestdb.FeedsCheckedParams{SiteIds: polled, SourceID: a.source.ID, PolledAt: new(a.Now())}); err != nil {
		return next, fmt.Errorf("record the poll: %w", err)
	}
	if a.source.HasWebhooks() {
		return next, nil
	}
	return next, a.confirm(ctx, polled, now)
}

func (f sourceFeeds) unclaimed() []int32 {
	if len(f.directory.SourceSites(f.sourceID)) > 0 {
		return nil
	}
	var ids []int32
	for _, site := range f.directory.Sites() {
		if !slices.ContainsFunc(f.all, func(feed practice.Feed) bool { return feed.SiteID == site.ID }) {
			ids = append(ids, site.ID)
		}
	}
	return ids
}
