package trust

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/ingest/reconcile"
	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

func (m *Monitor) observe(ctx context.Context, o *Observations) ([]insightdb.Incident, error) {
	wall := time.Now
	if m.Self != nil {
		wall = m.Self.Clock.Wall
	}
	directory, err := m.Practice.Refresh(ctx, m.DB)
	if err != nil {
		return nil, err
	}
	if err := m.Sources.Refresh(ctx, m.DB, directory.Revision); err != nil {
		return nil, err
	}
	// Before the backlog, which is where a spool drains to.
	if o.Instances, err = instance.List(ctx, m.DB); err != nil {
		return nil, err
	}
	if o.Backlog, err = vault.ReadBacklog(ctx, m.DB); err != nil {
		return nil, err
	}
	if o.Machine.ClockAhead, o.Installation, err = describeDatabase(ctx, m.DB, wall); err != nil {
		return nil, err
	}
	feeds, err := practice.ReadFeeds(ctx, m.DB)
	if err != nil {
		return nil, err
	}
	o.Sites, o.ClosedSites = m.siteStates(directory, feeds, o.Now), directory.ClosedIDs()
	if err := m.addLostFeeds(ctx, o.Sites, directory, feeds); err != nil {
		return nil, err
	}
	if o.Sources, err = m.sourceStates(ctx, directory, feeds, o.Now); err != nil {
		return nil, err
	}
	if err := m.addEndpointStates(ctx, o); err != nil {
		return nil, err
	}
	open, err := insightdb.New(m.DB).IncidentsOpen(ctx)
	if err != nil {
		return nil, fmt.Errorf("read open incidents: %w", err)
	}
	return open, nil
}

// addEndpointStates adds what was measured in talking to each source's provider.
func (m *Monitor) addEndpointStates(ctx context.Context, o *Observations) error {
	states, now := o.Sources, o.Now
	runs, err := vault.ReadRejectionRuns(ctx, m.DB)
	if err != nil {
		return err
	}
	rejections, err := vault.ReadRejections(ctx, m.DB, now.Add(-recentWindow))
	if err != nil {
		return err
	}
	ids := make([]int32, len(states))
	for i, s := range states {
		ids[i] = s.ID
	}
	replies, err := vault.ReadReplies(ctx, m.DB, ids, now.Add(-recentWindow))
	if err != nil {
		return err
	}
	clocks, err := insightdb.New(m.DB).ClockReadingList(ctx)
	if err != nil {
		return fmt.Errorf("read the providers' clocks: %w", err)
	}
	beats, err := vault.ReadHeartbeats(ctx, m.DB)
	if err != nil {
		return err
	}
	for i := range states {
		s := &states[i]
		if beat, heard := beats[s.ID]; heard {
			s.Heartbeat, s.ClockAhead = &beat, beat.ClockAhead
		}
		s.Replies, s.RejectionRun = replies[s.ID], runs[s.ID]
		if s.Locked == nil {
			s.Locked = lockedElsewhere(o.others(), s.ID)
		}
		if at := slices.IndexFunc(rejections, func(r vault.Rejections) bool { return r.SourceID == s.ID && !past(r.FirstAt, now).IsZero() }); at >= 0 {
			s.Rejected = &rejections[at]
		}
		for _, row := range clocks {
			if row.SourceID == s.ID {
				s.ClockAhead = time.Duration(row.AheadMs) * time.Millisecond
			}
		}
	}
	// A provider whose clock agrees with ours since the leap shows that ours was set right.
	if o.ClockLeap != 0 && slices.ContainsFunc(clocks, func(row insightdb.ClockReadingListRow) bool {
		return row.AgeMs < o.leapHeld.Milliseconds() && (time.Duration(row.AheadMs)*time.Millisecond).Abs() <= ClockTolerance
	}) {
		m.Self.Leaps.Confirm(o.ClockLeap)
	}
	return nil
}

func (m *Monitor) siteStates(directory *practice.Directory, feeds []practice.Feed, now time.Time) []SiteState {
	heard := map[int32]time.Time{}
	for _, feed := range feeds {
		times := []time.Time{heard[feed.SiteID], past(postgres.OrZero(feed.WebhookAt), now), past(postgres.OrZero(feed.ConfirmedAt), now)}
		heard[feed.SiteID] = slices.MaxFunc(times, time.Time.Compare)
	}
	states := make([]SiteState, len(directory.Sites()))
	for i, site := range directory.Sites() {
		states[i] = SiteState{Site: site, HeardAt: heard[site.ID]}
		if usual := m.usual.Load(); usual != nil {
			states[i].Usual = (*usual)[site.ID]
		}
	}
	return states
}

func (m *Monitor) sourceStates(ctx context.Context, directory *practice.Directory, feeds []practice.Feed, now time.Time) ([]SourceState, error) {
	health, err := insightdb.New(m.DB).SourceHealth(ctx, recentEvents)
	if err != nil {
		return nil, fmt.Errorf("read the sources' health: %w", err)
	}
	notices, err := insightdb.New(m.DB).NoticeList(ctx, now.Add(-noticeWindow))
	if err != nil {
		return nil, fmt.Errorf("read notices: %w", err)
	}
	reconciled, err := reconcile.ReadStatus(ctx, m.DB, now)
	if err != nil {
		return nil, err
	}
	var states []SourceState
	for _, s := range m.Sources.Current() {
		state := SourceState{
			ID: s.ID, Name: s.Name, Locked: s.Locked, SiteIDs: directory.Served(s.ID, feeds), CustodyOnly: s.Provider.Info().CustodyOnly,
			ReplyLimit: s.Provider.Info().ReplyLimit, Cures: s.Provider.Info().Cures, Notices: map[provider.Notice]practice.Period{},
		}
		for _, row := range health {
			if row.SourceID == s.ID {
				state.RecentEvents, state.RecentFailed = row.Events, row.Failed
			}
		}
		for _, row := range notices {
			if row.SourceID == s.ID && !past(row.FirstAt, now).IsZero() {
				state.Notices[provider.Notice(row.Code)] = practice.Period{From: row.FirstAt, To: row.LastAt}
			}
		}
		for _, feed := range feeds {
			if feed.SourceID == s.ID && feed.HasGap() && s.HasWebhooks() {
				state.Gaps = append(state.Gaps, Gap{directory.Site(feed.SiteID), postgres.OrZero(feed.MissedSince)})
			}
		}
		var status reconcile.Status
		if s.Reconciled() {
			status = reconciled[s.ID]
		}
		state.SweepFailures, state.SweepFailingSince, state.SweepError = status.SweepFailures, status.SweepFailingSince, status.SweepError
		state.Polling = m.pollingOf(s, status.PollError, directory, feeds, now)
		if sub := status.Subscription; sub != nil && s.HasWebhooks() {
			state.Subscription = &SubscriptionState{Active: sub.Active, Why: cmp.Or(sub.Error, sub.LapseReason, "it expired")}
			if sub.RestoredAt.IsZero() {
				state.Subscription.LapsedAt = sub.LapsedAt
			}
		}
		states = append(states, state)
	}
	return states, nil
}
