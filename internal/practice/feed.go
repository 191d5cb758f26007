package practice

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/platform/postgres"
	"callvault/internal/practice/practicedb"
)

// Feed is when one source last told of one site's calls, in each of the ways that it can.
type Feed practicedb.Feed

// ReadFeeds returns every feed, by site and source.
func ReadFeeds(ctx context.Context, q postgres.Querier) ([]Feed, error) {
	rows, err := practicedb.New(q).FeedList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read which sites were heard from: %w", err)
	}
	feeds := make([]Feed, len(rows))
	for i, row := range rows {
		feeds[i] = Feed(row)
	}
	return feeds, nil
}

// HasGap reports whether a probe has found a missing call since the last webhook.
func (f Feed) HasGap() bool {
	return f.MissedAt != nil && !postgres.OrZero(f.WebhookAt).After(*f.MissedAt)
}

// ReportsLive reports whether the site's webhooks tell of calls while they go on.
// Two days of webhooks without any that did mean that its set-up has changed.
func (f Feed) ReportsLive() bool {
	return f.LiveAt != nil && postgres.OrZero(f.WebhookAt).Sub(*f.LiveAt) < 48*time.Hour
}
