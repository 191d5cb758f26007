package trust

import (
	"fmt"
	"slices"
	"time"

	"callvault/internal/platform/installation"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

// Limits are the thresholds that an operator can set.
type Limits struct {
	SilenceAfter time.Duration
	BacklogAfter time.Duration
	BacklogDepth int64
}

// Observations are everything that the rules look at. The zero value proves nothing, and so is stale.
type Observations struct {
	Now     time.Time
	Custody vault.Custody
	Machine Machine
	// Outside means that the observer is no instance, and has only the instances' reports for proof.
	Outside      bool
	InstanceID   string
	Starting     bool // this instance has only just begun
	Proof        vault.Proof
	ClockLeap    time.Duration
	Unusable     *installation.Error // set if an operator has to put the database right
	CannotRead   bool                // if set, what follows is not known
	Installation string
	Backlog      vault.Backlog
	Instances    []instance.Instance
	Sites        []SiteState
	ClosedSites  []int32
	Sources      []SourceState

	uptime   time.Duration // when looking began
	leapHeld time.Duration // since the clock leapt
}

// SiteState is a site and when it was last known to be reported on.
type SiteState struct {
	practice.Site
	HeardAt    time.Time  // by a webhook, or a probe that found nothing missing; zero if never
	FeedLostAt time.Time  // when its last source was removed; zero if it has one, or never had
	Usual      *UsualWeek // nil with under four weeks of history
}

// SourceState is how one source is doing.
type SourceState struct {
	ID      int32
	Name    string
	SiteIDs []int32 // empty when it is not known whom it serves
	Locked  error

	RecentEvents, RecentFailed int64

	Rejected     *vault.Rejections // the most telling of those lately; nil if there were none
	RejectionRun vault.RejectionRun
	Replies      vault.Replies // lately
	Cures        provider.Cures
	ReplyLimit   time.Duration
	ClockAhead   time.Duration                       // of the provider's; zero if not known
	Notices      map[provider.Notice]practice.Period // first and last seen

	CustodyOnly  bool // its events say nothing of calls
	Gaps         []Gap
	Polling      *Polling           // nil if it has webhooks
	Subscription *SubscriptionState // nil if it needs none
	Heartbeat    *vault.HeardBeat   // nil unless a relay has been heard from

	SweepFailures     int32 // in a row
	SweepFailingSince time.Time
	SweepError        string
}

// Gap is a site at which a probe found calls that no webhook told of.
type Gap struct {
	Site  practice.Site
	Since time.Time
}

// SubscriptionState says whether a source's webhooks are being sent at all.
type SubscriptionState struct {
	Active   bool
	LapsedAt time.Time // zero if it never worked
	Why      string
}

const (
	// recentEvents is how many of a source's newest webhooks show whether it is readable.
	recentEvents = 10
	// unreadableLeast keeps one odd event on a quiet line from raising the banner.
	unreadableLeast = 3
	// slowLeast keeps one slow reply on a quiet line from being its p99.
	slowLeast = 3
	// recentWindow is how far back rejections and reply times are judged.
	recentWindow = 15 * time.Minute
	noticeWindow = 24 * time.Hour
)

// zone is the first site's, by which the status page and alerts tell of what belongs to no site.
func (o Observations) zone() *time.Location {
	if len(o.Sites) == 0 || o.Sites[0].Zone == nil {
		return time.UTC
	}
	return o.Sites[0].Zone
}

// Judge applies the rules. A reason whose start the observations do not show starts now.
func Judge(o Observations, limits Limits) Verdict {
	v := Verdict{At: o.Now, Backlog: o.Backlog, Custody: o.Custody, Machine: o.Machine, Installation: o.Installation, CannotRead: o.CannotRead}
	v.ClockLeap, v.Instances, v.uptime = o.ClockLeap, o.Instances, o.uptime
	custody := judgeCustody(o)
	v.Reasons = slices.Concat(custody, judgeProof(o, len(custody) > 0), judgeLeap(o), judgeMachine(v))
	if o.CannotRead {
		return v
	}
	for _, other := range o.others() {
		v.Reasons = append(v.Reasons, judgeInstance(other, o.Now)...)
	}
	v.Reasons = append(v.Reasons, judgeBacklog(o, limits)...)
	for _, site := range o.Sites {
		v.Reasons = append(append(v.Reasons, judgeLostFeed(site)...), judgeSilence(site, o.Now, limits)...)
	}
	for _, source := range o.Sources {
		v.Reasons = slices.Concat(v.Reasons, judgePolling(source, o.Now, o.Starting), judgeRelay(source, o.Now, o.Starting),
			judgeRejectionRun(source, o.Sites), judgeSource(source, o.Now, o.zone()))
	}
	// Dropped here and not from a source's sites, since a source with none speaks for them all.
	v.Reasons = slices.DeleteFunc(v.Reasons, func(r Reason) bool { return slices.Contains(o.ClosedSites, r.SiteID) })
	slices.SortStableFunc(v.Reasons, func(a, b Reason) int { return sortRank(a) - sortRank(b) })
	return v
}

func (o Observations) others() []instance.Instance {
	return slices.DeleteFunc(slices.Clone(o.Instances), func(i instance.Instance) bool { return i.ID == o.InstanceID })
}

// sortRank sorts last what can wait. Steering raises no banner, but cuts patients off.
func sortRank(r Reason) int {
	if r.Code.BannerAt(r.SiteID) || r.Code == Steering {
		return 0
	}
	return 1
}

func judgeCustody(o Observations) []Reason {
	r := Reason{Code: Database, Since: o.Now, Message: databaseMessage}
	switch {
	case o.Custody.Refusing():
		r.Remedy = fmt.Sprintf("Webhooks are being answered 503, because the spool cannot be written either (%s). %s", o.Custody.Spool.Failure, databaseCheck)
	case o.Unusable != nil:
		r.Remedy = "Webhooks are being kept in the spool. " + o.Unusable.Public()
	case o.CannotRead || o.Custody.Diverted:
		r.Remedy = "Webhooks are being kept in the spool, and will catch up by themselves. " + databaseCheck
	case o.Custody.Full:
		r.Remedy = "The database's disk is full. Free some space or enlarge it. Webhooks that the database cannot take are kept in the spool."
	case o.Custody.Spool.Unreadable != "":
		r.Message = "Callvault may have call updates that it cannot read. Phones may still be ringing."
		r.Remedy = fmt.Sprintf("The spool cannot be read: %s.", o.Custody.Spool.Unreadable)
	case o.Custody.Spool.Events > 0:
		r.Message = "Callvault is catching up on calls from while its database was away. Phones may still be ringing."
		r.Remedy = "This clears by itself. If the spool does not shrink, see the server's log."
	case o.Custody.Refused:
		r.Message = "Callvault could not store a call update just now. Phones may still be ringing."
		r.Remedy = "A genuine webhook was answered 503. PostgreSQL's log says why it was not stored."
	default:
		return nil
	}
	return []Reason{r}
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
	if o.Backlog.Unresolved > 0 {
		reasons = append(reasons, Reason{
			Code: DeadEvents, Since: o.Now,
			Message: "Some events failed five times, or are too large, and are parked.",
			Remedy:  `Their bytes are safe. Read their errors in the vault, and once the cause is fixed retry them there or run "callvault replay --dead". Set aside any that can never be read.`,
		})
	}
	return reasons
}

func judgeSilence(site SiteState, now time.Time, limits Limits) []Reason {
	since := practice.Later(site.CreatedAt, site.HeardAt)
	if !site.OpenAt(now) {
		return nil
	}
	_, silent := site.OpenFor(limits.SilenceAfter, since, now)
	if site.Usual != nil {
		expected, learnt := site.Usual.calls(site.Site, since, now)
		silent = expected >= usualAlarm || silent && (expected >= usualLeast || !learnt)
	}
	if !silent {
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
