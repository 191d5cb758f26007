package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/vault"
)

const (
	// grace is how late a webhook may be. The longest run of retries is 15 s.
	grace = 20 * time.Second
	// longestMenu is how long a caller may go unreported on a line that reports only queues and phones.
	longestMenu = 45 * time.Second
	// Each probe looks back over the last, for calls that were listed late or were still within their grace.
	probeOverlap  = time.Minute
	probeLookback = 10 * time.Minute
)

// probe compares the provider's recent calls with those that webhooks told us of.
func (a *sourceRunner) probe(ctx context.Context) (time.Duration, error) {
	pace := a.account.Pace().Probe
	next, now := max(a.ProbeEvery, min(pace, cmp.Or(a.ProbePaceMax, pace))), a.Now()
	if a.otherAccount.Load() {
		return next, ErrOtherAccount
	}
	records, err := a.account.Recent(ctx, practice.Later(a.probedAt.Add(-probeOverlap), now.Add(-probeLookback)))
	if err != nil {
		return next, err
	}
	// Webhooks in the spool are not missing. They go from there to the backlog, so it is looked at first.
	if custody := a.Custody(); custody.Diverted || custody.Spool.Events > 0 {
		return next, nil
	}
	backlog, err := vault.ReadBacklog(ctx, a.q)
	if err != nil || backlog.OldestAge(now) > grace/2 {
		return next, err // Webhooks that wait for a worker are not missing.
	}
	feeds, err := a.feeds(ctx)
	if err != nil {
		return next, err
	}
	probed, err := a.read(ctx, records, vault.Poll)
	if err != nil {
		return next, err
	}
	gaps, err := a.findGaps(ctx, collect(factsByCall{}, probed), feeds, now)
	if err != nil {
		return next, err
	}
	a.probedAt = now

	for _, siteID := range slices.Sorted(maps.Keys(gaps)) {
		g := gaps[siteID]
		found, err := ingestdb.New(a.q).FeedMissed(ctx, ingestdb.FeedMissedParams{SiteID: siteID, SourceID: a.source.ID, Now: a.Now(), FirstDue: g.firstDue, LastDue: g.lastDue})
		if err == nil && found > 0 {
			err = RequestSweep(ctx, a.q, a.source.ID, g.firstStart.Add(-probeOverlap), Gap)
		}
		if err != nil {
			return next, fmt.Errorf("record missing calls: %w", err)
		}
	}
	whole := slices.DeleteFunc(feeds.served(), func(id int32) bool { return gaps[id] != nil || feeds.bySite[id].HasGap() })
	return next, errors.Join(a.confirm(ctx, whole, now), a.keepUnreportedAnswers(ctx, probed, now))
}

// confirm records that nothing is missing at these sites, unless sweeps show that the provider's answers cannot be relied on.
func (a *sourceRunner) confirm(ctx context.Context, siteIDs []int32, now time.Time) error {
	state, err := ingestdb.New(a.q).ReconciliationGet(ctx, a.source.ID)
	if err == nil && !strings.Contains(state.LastError, ErrListedNothing.Error()) {
		err = ConfirmFeed(ctx, a.q, a.source.ID, siteIDs, now)
	}
	if err != nil {
		return fmt.Errorf("record that nothing is missing: %w", err)
	}
	return nil
}

// gap is the calls missing at one site.
type gap struct{ firstStart, firstDue, lastDue time.Time }

func (a *sourceRunner) findGaps(ctx context.Context, theirs factsByCall, feeds sourceFeeds, now time.Time) (map[int32]*gap, error) {
	rows, err := ingestdb.New(a.q).CallsToldByWebhook(ctx, slices.Collect(maps.Keys(theirs)))
	if err != nil {
		return nil, fmt.Errorf("look up the provider's calls: %w", err)
	}
	stillLive := map[uuid.UUID]bool{} // has an entry for every call that a webhook told of
	for _, row := range rows {
		stillLive[row.CallID] = row.Live
	}

	continuing, err := a.continuing(ctx, theirs)
	if err != nil {
		return nil, err
	}

	gaps := map[int32]*gap{}
	for id, facts := range theirs {
		c, isCall := call.Fold(facts, feeds.directory)
		if !isCall || c.Direction != call.Inbound || continuing[id] {
			continue
		}
		live, told := stillLive[id]
		var due time.Time
		switch {
		case told && live && c.State == call.StateEnded && feeds.heardAt(c.SiteID).Before(c.EndedAt):
			due = c.EndedAt // Its start came and its end did not, nor has anything since.
		case !told:
			if due, err = a.firstReportDue(ctx, c, feeds, now); err != nil {
				return nil, err
			}
		}
		if due.IsZero() || now.Sub(due) < grace {
			continue
		}
		for _, siteID := range feeds.sitesAffected(c, due) {
			if gaps[siteID] == nil {
				gaps[siteID] = &gap{c.StartedAt, due, due}
			}
			g := gaps[siteID]
			g.firstStart, g.firstDue, g.lastDue = practice.Earlier(g.firstStart, c.StartedAt), practice.Earlier(g.firstDue, due), practice.Later(g.lastDue, due)
		}
	}
	return gaps, nil
}

// firstReportDue is when a webhook should have told us of a call, or zero if none is due yet.
func (a *sourceRunner) firstReportDue(ctx context.Context, c call.Call, feeds sourceFeeds, now time.Time) (time.Time, error) {
	if a.source.Provider.Info().ReportsArrival {
		return c.StartedAt, nil
	}
	// Some lines report only at hang-up and others once a queue or phone is reached. Only a line's past shows which.
	overdue := c.StartedAt.Add(longestMenu)
	if now.Sub(overdue) < grace || feeds.heardAt(c.SiteID).After(c.StartedAt) || c.State == call.StateEnded && c.EndedAt.Before(overdue) {
		return c.EndedAt, nil
	}
	past, err := ingestdb.New(a.q).NumberReportsLive(ctx, ingestdb.NumberReportsLiveParams{
		SiteID: c.SiteID, Number: c.To, Since: now.AddDate(0, 0, -7), LeastS: int32((longestMenu + grace).Seconds()),
	})
	if err != nil {
		return time.Time{}, fmt.Errorf("see how the line reports: %w", err)
	}
	if past.Calls > 0 && past.Reported == past.Calls {
		return overdue, nil
	}
	return c.EndedAt, nil
}

// sourceFeeds is what is known of one source's sites.
type sourceFeeds struct {
	directory *practice.Directory
	sourceID  int32
	all       []practice.Feed
	bySite    map[int32]practice.Feed
}

func (a *sourceRunner) feeds(ctx context.Context) (sourceFeeds, error) {
	all, err := practice.ReadFeeds(ctx, a.q)
	if err != nil {
		return sourceFeeds{}, err
	}
	f := sourceFeeds{a.Practice.Current(), a.source.ID, all, map[int32]practice.Feed{}}
	for _, feed := range all {
		if feed.SourceID == f.sourceID {
			f.bySite[feed.SiteID] = feed
		}
	}
	return f, nil
}

func (f sourceFeeds) served() []int32 { return slices.Clone(f.directory.Served(f.sourceID, f.all)) }

// heardAt is the source's last webhook about a site, or about any if the site is not known.
func (f sourceFeeds) heardAt(siteID int32) (last time.Time) {
	for id, feed := range f.bySite {
		if id == siteID || siteID == call.Unassigned {
			last = practice.Later(last, postgres.OrZero(feed.WebhookAt))
		}
	}
	return last
}

// sitesAffected picks the sites that a missing call makes stale. A call to a number that
// is no site's is not our concern; one listed without numbers could be anyone's.
func (f sourceFeeds) sitesAffected(c call.Call, due time.Time) []int32 {
	switch {
	case c.SiteID != call.Unassigned:
		return []int32{c.SiteID}
	case c.To == "" && f.heardAt(call.Unassigned).Before(due):
		return f.served()
	}
	return nil
}

// ConfirmFeed records that a source had missed no call of those sites at that time.
func ConfirmFeed(ctx context.Context, q postgres.Querier, sourceID int32, siteIDs []int32, at time.Time) error {
	return ingestdb.New(q).FeedsChecked(ctx, ingestdb.FeedsCheckedParams{SiteIds: siteIDs, SourceID: sourceID, ConfirmedAt: &at})
}
