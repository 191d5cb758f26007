// Package trust decides whether the figures on a screen can be believed, which
// takes fresh evidence for a feed, for the way in, and that everything is held. Pure
// rules turn observations into a verdict, and each episode is kept as an incident.
package trust

import (
	"slices"
	"time"

	"callvault/internal/practice"
	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

// Code names a reason for doubt.
type Code string

// The reason codes.
const (
	Silence      Code = "silence"
	BacklogAge   Code = "backlog_age"
	Unreadable   Code = "unreadable"
	Database     Code = "database"
	FeedGap      Code = "feed_gap"
	Subscription Code = "subscription"
	NoFeed       Code = "no_feed"
	Relay        Code = "relay"
	Unproven     Code = "unproven"
	Reconcile    Code = "reconcile"
	BacklogDepth Code = "backlog_depth"
	DeadEvents   Code = "dead_events"
	Rejected     Code = "rejected"
	Steering     Code = "steering"
	SlowReplies  Code = "slow_replies"
	Disk         Code = "disk"
	Clock        Code = "clock"
	Certificate  Code = "certificate"
	// Downtime is only ever an incident: nobody was running to raise it.
	Downtime Code = "downtime"
)

// Banner reports whether the code makes figures stale. The rest only inform admins.
func (c Code) Banner() bool {
	switch c {
	case Silence, BacklogAge, Unreadable, Database, FeedGap, Subscription, NoFeed, Relay, Unproven, Downtime:
		return true
	default:
		return false
	}
}

// BannerAt is Banner for a reason or an incident at a site. A rejection names a site only when it was the provider's own.
func (c Code) BannerAt(siteID int32) bool { return c.Banner() || c == Rejected && siteID != AllSites }

// AllSites is the site of a reason that concerns every site, or none in particular.
const AllSites int32 = 0

// Reason is one thing that is wrong.
type Reason struct {
	Code     Code
	SiteID   int32 // or AllSites
	SourceID int32 // 0 when no source in particular
	Source   string
	Since    time.Time
	Message  string // for staff
	Remedy   string // for admins
	// NewsAt, if set, moves on whenever a reason that still holds is worth another alert.
	NewsAt   time.Time
	Instance string // the id of the other instance that it is about, if any
	// Provisional means that evidence is not due yet, as just after a start. It raises the banner, but is no incident.
	Provisional bool
}

type subject struct {
	code             Code
	siteID, sourceID int32
}

func (r Reason) subject() subject { return subject{r.Code, r.SiteID, r.SourceID} }

// Verdict is the state of trust at one moment.
type Verdict struct {
	At      time.Time
	Reasons []Reason // those that raise the banner first
	Backlog vault.Backlog
	Custody vault.Custody // this instance's
	Machine Machine       // this instance's
	// ClockLeap is how far this instance's clock has leapt. At is where it would be without that.
	ClockLeap time.Duration
	// Instances is every instance's report, this one's included.
	Instances []instance.Instance
	// Installation is equal for all who use one running database. It is empty with CannotRead.
	Installation string
	// CannotRead means that the database could not be read, so other reasons cannot be seen.
	CannotRead bool

	uptime time.Duration // when it was made, by a clock that cannot leap
}

// Banner lists the reasons that make any site in scope stale.
func (v Verdict) Banner(scope practice.Scope) []Reason {
	var reasons []Reason
	for _, r := range v.Reasons {
		if r.Code.BannerAt(r.SiteID) && (r.SiteID == AllSites || scope.Allows(r.SiteID)) {
			reasons = append(reasons, r)
		}
	}
	return reasons
}

// WithoutProvisional returns the verdict without its provisional reasons.
func (v Verdict) WithoutProvisional() Verdict {
	v.Reasons = slices.DeleteFunc(slices.Clone(v.Reasons), func(r Reason) bool { return r.Provisional })
	return v
}

// Stale reports whether one site's figures cannot be trusted.
func (v Verdict) Stale(siteID int32) bool {
	return len(v.Banner(practice.Scope{Sites: []int32{siteID}})) > 0
}

// AnyStale reports whether any site's cannot.
func (v Verdict) AnyStale() bool { return len(v.Banner(practice.Scope{All: true})) > 0 }
