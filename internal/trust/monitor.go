package trust

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/source"
	"callvault/internal/store"
	"callvault/internal/vault"
	"callvault/internal/wake"
)

const (
	checkEvery   = time.Second
	checkTimeout = 3 * time.Second
)

// Monitor keeps this instance's verdict current.
type Monitor struct {
	Queries     *store.Queries
	Practice    *practice.Cache
	Sources     *source.Cache
	Limits      Limits
	CannotWrite func() bool
	Changed     func() // called when the reasons differ from before
	Now         func() time.Time
	Log         *slog.Logger

	checking sync.Mutex
	current  atomic.Pointer[Verdict]
}

// Current returns the last verdict, which is at most a few seconds old.
func (m *Monitor) Current() Verdict {
	if v := m.current.Load(); v != nil {
		return *v
	}
	return Judge(Observations{Now: m.Now(), CannotRead: true}, m.Limits)
}

// Run checks every second until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	for wake.Pause(ctx, checkEvery) {
		m.Check(ctx)
	}
}

// Check reads the database now and returns the new verdict. It also brings the
// caches of sites and sources up to date.
func (m *Monitor) Check(ctx context.Context) Verdict {
	// A request that goes away must not look like a database that did.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkTimeout)
	defer cancel()
	asked := m.current.Load()
	m.checking.Lock()
	defer m.checking.Unlock()
	last := m.current.Load()
	if deadline, _ := ctx.Deadline(); last != asked && time.Until(deadline) < checkTimeout/2 {
		return *last // Checks are slow, and one has just finished.
	}

	o, open, err := m.observe(ctx)
	o.CannotRead, o.CannotWrite = err != nil, m.CannotWrite()
	v := Judge(o, m.Limits)
	if last == nil {
		last = &Verdict{}
	}
	keepStarts(v.Reasons, last.Reasons, open)
	m.current.Store(&v)
	if !slices.Equal(v.Reasons, last.Reasons) {
		if err != nil {
			m.Log.Error("cannot read the database", "error", err)
		}
		m.Changed()
	}
	return v
}

// keepStarts gives a reason that continues the start it had before, in this
// process or, through its open incident, in another.
func keepStarts(reasons, before []Reason, open []store.Incident) {
	starts := map[subject]time.Time{}
	for _, r := range before {
		starts[r.subject()] = r.Since
	}
	for _, incident := range open {
		starts[subject{Code(incident.Code), incident.SiteID, incident.SourceID}] = incident.StartedAt
	}
	for i, r := range reasons {
		if start, ok := starts[r.subject()]; ok && start.Before(r.Since) {
			reasons[i].Since = start
		}
	}
}

func (m *Monitor) observe(ctx context.Context) (Observations, []store.Incident, error) {
	o := Observations{Now: m.Now()}
	directory, err := m.Practice.Refresh(ctx, m.Queries)
	if err != nil {
		return o, nil, err
	}
	if err := m.Sources.Refresh(ctx, m.Queries, directory.Revision); err != nil {
		return o, nil, err
	}
	if o.Backlog, err = vault.ReadBacklog(ctx, m.Queries); err != nil {
		return o, nil, err
	}
	feeds, err := m.Queries.FeedList(ctx)
	if err != nil {
		return o, nil, fmt.Errorf("read feeds: %w", err)
	}
	o.Sites = siteStates(directory, feeds)
	if o.Sources, err = m.sourceStates(ctx, directory, feeds, o.Now); err != nil {
		return o, nil, err
	}
	open, err := m.Queries.IncidentsOpen(ctx)
	if err != nil {
		return o, nil, fmt.Errorf("read open incidents: %w", err)
	}
	return o, open, nil
}

func siteStates(directory *practice.Directory, feeds []store.Feed) []SiteState {
	heard := map[int32]time.Time{}
	for _, feed := range feeds {
		if feed.WebhookAt != nil && feed.WebhookAt.After(heard[feed.SiteID]) {
			heard[feed.SiteID] = *feed.WebhookAt
		}
	}
	states := make([]SiteState, len(directory.Sites()))
	for i, site := range directory.Sites() {
		states[i] = SiteState{Site: site, HeardAt: heard[site.ID]}
	}
	return states
}

func (m *Monitor) sourceStates(ctx context.Context, directory *practice.Directory, feeds []store.Feed, now time.Time) ([]SourceState, error) {
	health, err := m.Queries.SourceHealth(ctx, store.SourceHealthParams{Recent: recentEvents, RejectedSince: now.Add(-rejectedWindow)})
	if err != nil {
		return nil, fmt.Errorf("read the sources' health: %w", err)
	}
	notices, err := m.Queries.NoticeList(ctx, now.Add(-noticeWindow))
	if err != nil {
		return nil, fmt.Errorf("read notices: %w", err)
	}
	var states []SourceState
	for _, s := range m.Sources.Current() {
		state := SourceState{
			ID: s.ID, Name: s.Name, Locked: s.Locked, SiteIDs: servedSites(directory, feeds, s.ID),
			Notices: map[provider.Notice]practice.Period{},
		}
		for _, row := range health {
			if row.SourceID == s.ID {
				state.RecentEvents, state.RecentFailed = row.Events, row.Failed
				state.RejectedAt, state.Rejection = row.RejectedAt, row.Rejection
			}
		}
		for _, row := range notices {
			if row.SourceID == s.ID {
				state.Notices[provider.Notice(row.Code)] = practice.Period{From: row.FirstAt, To: row.LastAt}
			}
		}
		states = append(states, state)
	}
	return states, nil
}

// servedSites is the sites that a source was said to serve, or else those it has had calls for.
func servedSites(directory *practice.Directory, feeds []store.Feed, sourceID int32) []int32 {
	if named := directory.SourceSites(sourceID); len(named) > 0 {
		return named
	}
	var ids []int32
	for _, feed := range feeds {
		if feed.SourceID == sourceID && feed.SiteID != call.Unassigned {
			ids = append(ids, feed.SiteID)
		}
	}
	slices.Sort(ids)
	return ids
}
