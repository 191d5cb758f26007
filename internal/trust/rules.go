package trust

import (
	"fmt"
	"slices"
	"time"

	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

// Limits are the thresholds that an operator can set.
type Limits struct {
	SilenceAfter time.Duration
	BacklogAfter time.Duration
	BacklogDepth int64
}

// Observations are everything that the rules look at.
type Observations struct {
	Now         time.Time
	CannotRead  bool // if set, what follows is not known
	CannotWrite bool
	Backlog     vault.Backlog
	Sites       []SiteState
	Sources     []SourceState
}

// SiteState is a site and when it was last known to be reported on.
type SiteState struct {
	practice.Site
	HeardAt time.Time // zero if never
}

// SourceState is how one source is doing.
type SourceState struct {
	ID      int32
	Name    string
	SiteIDs []int32 // empty when it is not known whom it serves
	Locked  error

	RecentEvents, RecentFailed int64

	RejectedAt time.Time // zero unless a delivery was rejected lately
	Rejection  string
	Notices    map[provider.Notice]practice.Period // first and last seen
}

const (
	// recentEvents is how many of a source's newest webhooks show whether it is readable.
	recentEvents = 10
	// unreadableLeast keeps one odd event on a quiet line from raising the banner.
	unreadableLeast = 3
	rejectedWindow  = 15 * time.Minute
	noticeWindow    = 24 * time.Hour
)

// Judge applies the rules. A reason whose start the observations do not show starts now.
func Judge(o Observations, limits Limits) Verdict {
	v := Verdict{At: o.Now, Backlog: o.Backlog, Blind: o.CannotRead}
	if o.CannotRead || o.CannotWrite {
		v.Reasons = append(v.Reasons, Reason{
			Code: Database, Since: o.Now,
			Message: "Callvault cannot use its database, so calls are not being updated. Phones may still be ringing.",
			Remedy:  "Check that PostgreSQL is running, can be reached, accepts writes and has free disk space.",
		})
	}
	if o.CannotRead {
		return v
	}
	v.Reasons = append(v.Reasons, judgeBacklog(o, limits)...)
	for _, site := range o.Sites {
		v.Reasons = append(v.Reasons, judgeSilence(site, o.Now, limits)...)
	}
	for _, source := range o.Sources {
		v.Reasons = append(v.Reasons, judgeSource(source, o.Now)...)
	}
	slices.SortStableFunc(v.Reasons, func(a, b Reason) int { return quiet(a) - quiet(b) })
	return v
}

func quiet(r Reason) int {
	if r.Code.Banner() {
		return 0
	}
	return 1
}

func judgeBacklog(o Observations, limits Limits) []Reason {
	var reasons []Reason
	if o.Backlog.OldestAge(o.Now) > limits.BacklogAfter {
		reasons = append(reasons, Reason{
			Code: BacklogAge, Since: o.Backlog.OldestAt,
			Message: "Call updates are arriving but are held up, so the figures are behind. Phones may still be ringing.",
			Remedy:  "Nothing is lost. Check that an instance runs with CALLVAULT_WORKERS above 0, and that the database is not overloaded.",
		})
	}
	if o.Backlog.LiveDepth > limits.BacklogDepth {
		reasons = append(reasons, Reason{
			Code: BacklogDepth, Since: o.Now,
			Message: fmt.Sprintf("More than %d events are waiting for a worker.", limits.BacklogDepth),
			Remedy:  "A burst clears by itself. If the age grows too, raise CALLVAULT_WORKERS.",
		})
	}
	if o.Backlog.Dead > 0 {
		reasons = append(reasons, Reason{
			Code: DeadEvents, Since: o.Now,
			Message: "Some events failed five times and are parked.",
			Remedy:  `Their bytes are safe. Read their errors, and once the cause is fixed run "callvault replay --dead".`,
		})
	}
	return reasons
}

func judgeSilence(site SiteState, now time.Time, limits Limits) []Reason {
	since := site.CreatedAt
	if site.HeardAt.After(since) {
		since = site.HeardAt
	}
	if !site.OpenAt(now) {
		return nil
	}
	if _, passed := site.OpenFor(limits.SilenceAfter, since, now); !passed {
		return nil
	}
	return []Reason{{
		Code: Silence, SiteID: site.ID, Since: since,
		Message: fmt.Sprintf("No call data for %s since %s. Phones may still be ringing.", site.Name, clockTime(site.Site, since, now)),
		Remedy:  "Ring the site. If the call does not appear, check the webhook URL at the provider, and that the site's numbers are mapped.",
	}}
}

func clockTime(site practice.Site, t, now time.Time) string {
	if site.Day(t) == site.Day(now) {
		return t.In(site.Zone).Format("15:04")
	}
	return t.In(site.Zone).Format("15:04 on Mon 2 Jan")
}

func judgeSource(s SourceState, now time.Time) []Reason {
	var reasons []Reason
	if s.Locked != nil {
		reasons = append(reasons, s.atItsSites(Reason{
			Code: Database, Since: now,
			Message: "Callvault cannot accept calls from the phone provider. Phones may still be ringing.",
			Remedy:  fmt.Sprintf(`Source %s is answered 503 because %v. Put the key back, or run "callvault source change %[1]s --key-lost --secret ...".`, s.Name, s.Locked),
		})...)
	}
	if s.RecentFailed >= unreadableLeast && s.RecentFailed*2 > s.RecentEvents {
		reasons = append(reasons, s.atItsSites(Reason{
			Code: Unreadable, Since: now,
			Message: "Call data is arriving in a form that Callvault cannot read. Phones may still be ringing.",
			Remedy:  fmt.Sprintf(`Every event is stored. Read the errors of source %s, correct its format at the provider or upgrade Callvault, then run "callvault replay --dead".`, s.Name),
		})...)
	}
	if !s.RejectedAt.IsZero() {
		reasons = append(reasons, s.own(Reason{
			Code: Rejected, Since: now,
			Message: fmt.Sprintf("Deliveries to source %s were rejected in the last 15 minutes: %s.", s.Name, s.Rejection),
			Remedy:  "If they were the provider's, check the source's secret, and that CALLVAULT_PUBLIC_URL is the address that the provider calls.",
		}))
	}
	if seen, ok := s.Notices[provider.Steering]; ok {
		reasons = append(reasons, s.own(Reason{
			Code: Steering, Since: seen.From,
			Message: fmt.Sprintf("Source %s was asked for call instructions, last at %s UTC. Callvault gives none, which hangs up on the caller.", s.Name, seen.To.UTC().Format("15:04 on 2 Jan")),
			Remedy:  "Take Callvault's URL out of every voice, action and wait URL now. It belongs only in status, recording and event callbacks. This clears a day after the last such request.",
		}))
	}
	return reasons
}

func (s SourceState) own(r Reason) Reason {
	r.SourceID, r.Source = s.ID, s.Name
	return r
}

func (s SourceState) atItsSites(r Reason) []Reason {
	r = s.own(r)
	if len(s.SiteIDs) == 0 {
		return []Reason{r}
	}
	reasons := make([]Reason, len(s.SiteIDs))
	for i, id := range s.SiteIDs {
		r.SiteID = id
		reasons[i] = r
	}
	return reasons
}
