package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/provider/providers"
)

// Coverage says how much of a site's present we can see.
type Coverage int

// The levels of coverage, from least to most.
const (
	NeverHeard   Coverage = iota // nothing has reported on the site yet
	FinishedOnly                 // its calls are reported only once they end
	Covered                      // calls are reported as they happen
)

// pollHolds is how long a poll stands for the present: a few turns of the slowest provider's.
const pollHolds = 45 * time.Second

// SiteLive is one site's present. Unless Coverage is Covered, its counts are
// unknown and must not be shown as zero.
type SiteLive struct {
	Coverage Coverage
	Polled   bool     // it is Covered only because the provider is asked every few seconds
	Waiting  []Caller // inbound, longest wait first, and the doubtful last
	Talking  int      // inbound
	// TalkingUnknown means that Talking leaves out callers whose answer cannot be seen.
	TalkingUnknown bool
}

// Caller is someone who is waiting.
type Caller struct {
	Queue, From, To string
	WaitingSince    time.Time
	// Doubtful means that the call was last heard of before a gap of ours ended, so it may be over.
	Doubtful bool

	heardAt time.Time
}

// Doubtful counts those of the waiting callers who may have gone.
func (s SiteLive) Doubtful() (n int) {
	for _, c := range s.Waiting {
		if c.Doubtful {
			n++
		}
	}
	return n
}

// FirstInLine is the caller who is known to have waited longest.
func (s SiteLive) FirstInLine() (Caller, bool) {
	if len(s.Waiting) == 0 || s.Waiting[0].Doubtful {
		return Caller{}, false
	}
	return s.Waiting[0], true
}

// LongestWait is how long the first in line has waited, or zero if nobody is known to wait.
func (s SiteLive) LongestWait(now time.Time) time.Duration {
	first, ok := s.FirstInLine()
	if !ok {
		return 0
	}
	return max(now.Sub(first.WaitingSince), 0)
}

// Live returns every site's present, by site id. A site that is missing has never been heard from.
func (r *Reader) Live(ctx context.Context) (map[int32]SiteLive, error) {
	now := r.now()
	rows, err := insightdb.New(r.q).CallsLive(ctx, now)
	if err != nil {
		return nil, fmt.Errorf("read live calls: %w", err)
	}
	feeds, err := practice.ReadFeeds(ctx, r.q)
	if err != nil {
		return nil, err
	}

	sites := make(map[int32]SiteLive, len(feeds))
	for _, feed := range feeds {
		if probedOnly(feed) {
			continue
		}
		site := sites[feed.SiteID]
		site.Coverage = max(site.Coverage, FinishedOnly)
		if polled := now.Sub(postgres.OrZero(feed.PolledAt)) < pollHolds; polled || feed.ReportsLive() {
			site.Polled = !feed.ReportsLive() && (site.Polled || site.Coverage != Covered)
			site.Coverage = Covered
		}
		sites[feed.SiteID] = site
	}
	for _, row := range rows {
		// What a sweep or an old poll caught in mid-call is no live count.
		if site := sites[row.SiteID]; site.Coverage == Covered {
			site.Waiting, site.Talking = waitingCallers(row), int(row.Talking)
			sites[row.SiteID] = site
		}
	}
	if err := r.markDoubtful(ctx, sites, now); err != nil {
		return nil, err
	}
	return sites, r.markUnseenAnswers(ctx, sites)
}

// markDoubtful finds the callers who were waiting across a gap of ours, and moves them to the end of their lines.
func (r *Reader) markDoubtful(ctx context.Context, sites map[int32]SiteLive, now time.Time) error {
	if !slices.ContainsFunc(slices.Collect(maps.Values(sites)), func(s SiteLive) bool { return len(s.Waiting) > 0 }) {
		return nil
	}
	own, err := ReadOwnGaps(ctx, r.q, practice.Period{From: now.Add(-call.WaitingExpiry), To: latest})
	if err != nil {
		return err
	}
	for id, site := range sites {
		gaps := own.At(id)
		var sure, doubtful []Caller
		for _, c := range site.Waiting {
			if c.Doubtful = gaps.Overlaps(practice.Period{From: c.heardAt, To: latest}); c.Doubtful {
				doubtful = append(doubtful, c)
			} else {
				sure = append(sure, c)
			}
		}
		copy(site.Waiting[copy(site.Waiting, sure):], doubtful)
	}
	return nil
}

// probedOnly reports whether probes are all that a feed rests on. They say
// whether calls are missing, and nothing of when calls would be reported.
func probedOnly(f practice.Feed) bool {
	return f.WebhookAt == nil && f.PolledAt == nil && (f.ConfirmedAt != nil || f.MissedAt != nil)
}

// markUnseenAnswers finds the polled sites that use a provider's queues where a poll
// sees a caller leave one, but not whether somebody answered.
func (r *Reader) markUnseenAnswers(ctx context.Context, sites map[int32]SiteLive) error {
	params := insightdb.SitesQueueingAtParams{Recent: 20}
	for id, site := range sites {
		if site.Polled {
			params.SiteIds = append(params.SiteIds, id)
		}
	}
	if len(params.SiteIds) == 0 {
		return nil
	}
	for _, p := range providers.Where(func(p provider.Info) bool { return p.PollMissesQueueAnswers }) {
		params.Provider = p.Name
		queueing, err := insightdb.New(r.q).SitesQueueingAt(ctx, params)
		if err != nil {
			return fmt.Errorf("see which polled sites have queues: %w", err)
		}
		for _, id := range queueing {
			site := sites[id]
			site.TalkingUnknown = true
			sites[id] = site
		}
	}
	return nil
}

func waitingCallers(row insightdb.CallsLiveRow) []Caller {
	callers := make([]Caller, len(row.Sinces))
	for i, since := range row.Sinces {
		callers[i] = Caller{Queue: row.Queues[i], From: row.Froms[i], To: row.Tos[i], WaitingSince: since, heardAt: row.Expiries[i].Add(-call.WaitingExpiry)}
	}
	// Ties are settled too, or callers would swap places from one read to the next.
	slices.SortFunc(callers, func(a, b Caller) int {
		if order := a.WaitingSince.Compare(b.WaitingSince); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.Queue, b.Queue), cmp.Compare(a.To, b.To))
	})
	return callers
}
