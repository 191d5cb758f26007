package demo

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"callvault/internal/sim"
)

// traffic is the live calls of every site, and the control that cuts a feed.
type traffic struct {
	feeds map[string]*feed // by the site's slug
}

// newTraffic returns traffic that is under way at start, and the rush's calls
// that were already over by then.
func newTraffic(provider sim.Provider, start time.Time, zone *time.Location) (*traffic, []sim.Call) {
	t := &traffic{feeds: map[string]*feed{}}
	var over []sim.Call
	for _, s := range opening(start, zone) {
		f, finished := newFeed(s, provider, start)
		t.feeds[s.site.slug] = f
		over = slices.Concat(over, finished)
	}
	return t, over
}

// FeedCut reports whether the site's webhooks are being held back.
func (t *traffic) FeedCut(siteSlug string) bool {
	f, ok := t.feeds[siteSlug]
	return ok && f.cut.Load()
}

// SetFeedCut holds back the site's webhooks, or lets them all through.
func (t *traffic) SetFeedCut(siteSlug string, cut bool) {
	if f, ok := t.feeds[siteSlug]; ok {
		f.cut.Store(cut)
	}
}

// run sends each webhook when it is due, until ctx ends.
func (t *traffic) run(ctx context.Context, now func() time.Time, log *slog.Logger) {
	var wg sync.WaitGroup
	for slug, f := range t.feeds {
		wg.Go(func() { send(ctx, f, now, log.With("site", slug)) })
	}
	wg.Wait()
}

func send(ctx context.Context, f *feed, now func() time.Time, log *slog.Logger) {
	tick := time.NewTicker(200 * time.Millisecond)
	defer tick.Stop()
	failing := false
	for {
		var err error
		hooks := f.due(now())
		for i, w := range hooks {
			if err = sim.Send(ctx, f.provider, w); err != nil {
				f.putBack(hooks[i:])
				break
			}
		}
		if err != nil && !failing && ctx.Err() == nil {
			log.WarnContext(ctx, "demo webhooks are not getting through; still trying", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}
