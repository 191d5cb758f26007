package demo

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"callvault/internal/app"
	"callvault/internal/ingest/reconcile"
	"callvault/internal/platform/wake"
	"callvault/internal/practice"
	"callvault/internal/sim"
)

const (
	tickEvery = 100 * time.Millisecond
	// sweepDelay lets the last lost call reach the provider's record.
	sweepDelay = 3 * recordLag
	// recoveryTime is how long after a restore a probe may still come upon calls that were lost.
	recoveryTime = 2 * time.Minute
)

// traffic is the live calls of every site, and the control that cuts a feed.
type traffic struct {
	feeds map[string]*feed // by the site's slug
	// Calls that were over by then are history, which the carriers know and do not deliver.
	historyEnd time.Time
	// opened waits until every carrier has delivered the rush so far.
	opened sync.WaitGroup
}

// newTraffic gives the carriers a rush that is under way at start.
func newTraffic(accounts []*account, start time.Time, zone *time.Location) *traffic {
	t := &traffic{feeds: map[string]*feed{}, historyEnd: start.Add(-buildUp)}
	for _, s := range opening(start, zone) {
		i := slices.IndexFunc(accounts, func(a *account) bool { return a.source.Name == s.site.source })
		f := &feed{script: s, account: accounts[i], planned: start, shift: newShift(s.site.Site, accounts[i].Carrier, t.historyEnd)}
		f.place(s.calls...)
		f.place(f.voicemail(start))
		t.feeds[s.site.slug] = f
	}
	t.opened.Add(len(accounts))
	for _, a := range accounts {
		feeds := t.feedsOf(a)
		a.Carrier.SetFaults(sim.Faults{Lost: func(c sim.Call, _ time.Time) bool {
			return c.End().Before(t.historyEnd) || slices.ContainsFunc(feeds, func(f *feed) bool { return f.losing && f.script.site.Line == c.Line })
		}})
	}
	return t
}

func (t *traffic) feedsOf(a *account) []*feed {
	return slices.DeleteFunc(slices.Collect(maps.Values(t.feeds)), func(f *feed) bool { return f.account != a })
}

// FeedCut reports whether the site's webhooks are being lost.
func (t *traffic) FeedCut(siteSlug string) bool {
	f, ok := t.feeds[siteSlug]
	return ok && f.cut.Load()
}

// SetFeedCut starts or stops losing the site's webhooks.
func (t *traffic) SetFeedCut(siteSlug string, cut bool) {
	if f, ok := t.feeds[siteSlug]; ok {
		f.cut.Store(cut)
	}
}

// run has one account deliver each webhook when it is due, until ctx ends.
func (t *traffic) run(ctx context.Context, a *account, running *app.App, clock func() time.Time) error {
	a.Carrier.Deliver(ctx)
	t.opened.Done()
	feeds, before := t.feedsOf(a), clock()
	for ok := true; ok; ok = wake.Pause(ctx, tickEvery) {
		now := clock()
		for _, f := range feeds {
			for _, w := range f.advance(now) {
				_ = sim.Send(ctx, a.Webhooks, w) // One that fails is one more for the sweep.
			}
			if err := recoverFeed(ctx, f, running, before, now); err != nil {
				return err
			}
		}
		a.Carrier.Deliver(ctx)
		before = now
	}
	return nil
}

// recoverFeed does for a restored feed what an admin would: it asks for a sweep, and
// rings the site again whenever a probe reports another of the lost calls.
func recoverFeed(ctx context.Context, f *feed, running *app.App, before, now time.Time) error {
	if f.losing || now.Sub(f.restoredAt) > recoveryTime || !f.account.hasRecord() {
		return nil
	}
	sourceID := f.account.source.ID
	if due := f.restoredAt.Add(sweepDelay); due.After(before) && !due.After(now) {
		if err := reconcile.RequestSweep(ctx, running.Pool, sourceID, now.Add(-time.Hour), reconcile.Manual); err != nil {
			return err
		}
	}
	rows, err := practice.ReadFeeds(ctx, running.Pool)
	if slices.ContainsFunc(rows, func(row practice.Feed) bool {
		return row.SiteID == f.siteID && row.HasGap() && row.MissedAt.After(f.checkedAt)
	}) {
		f.check(now)
	}
	return err
}
