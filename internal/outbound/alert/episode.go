package alert

import (
	"slices"
	"time"

	"callvault/internal/insight/trust"
)

const (
	// How long a reason must last before anyone is told.
	holdUrgent = 15 * time.Second
	holdOther  = 5 * time.Minute
	// How long it must stay away to have ended. Each relapse within relapseWindow doubles this.
	clearFirst    = time.Minute
	relapseWindow = time.Hour
	// Sites with one cause fail and recover minutes apart, so a reason's notices wait this long for one another.
	gather = 5 * time.Minute
	// Any stranger can cause a rejection.
	rejectedEvery = 24 * time.Hour
	// holdStandby is how long an instance that is not the sender keeps quiet about its database.
	// It cannot know that the sender is alive and sees the same, so in the end it speaks.
	holdStandby = 15 * time.Minute
)

// Episode is an incident as alerts see it: a reason that comes and goes quickly is one episode.
type Episode struct {
	Code     trust.Code `json:"code"`
	SiteID   int32      `json:"site_id"`
	SourceID int32      `json:"source_id"`
	Site     string     `json:"site"`
	Source   string     `json:"source"`
	Message  string     `json:"message"`
	Remedy   string     `json:"remedy"`
	Since    time.Time  `json:"since"`

	SeenAt   time.Time `json:"seen_at"`
	GoneAt   time.Time `json:"gone_at,omitzero"`
	Told     bool      `json:"told,omitempty"`
	Over     bool      `json:"over,omitempty"` // its end was told, and it is kept to recognise a relapse
	Relapses int       `json:"relapses,omitempty"`
	// Closed means that it went only because the site closed.
	Closed bool `json:"closed,omitempty"`
	// Standby means that another instance was the sender when this began, whoever is by now.
	Standby bool `json:"standby,omitempty"`
	// NewsAt is when it last grew, as by one more dead event, and More that nobody has been told of it yet.
	NewsAt  time.Time `json:"parked_at,omitzero"`
	More    bool      `json:"more,omitempty"`
	Repeats int       `json:"repeats,omitempty"`
}

type subject struct {
	code             trust.Code
	siteID, sourceID int32
}

func (e Episode) subject() subject { return subject{e.Code, e.SiteID, e.SourceID} }
func (e Episode) present() bool    { return e.GoneAt.IsZero() }
func (e Episode) open() bool       { return e.Told && !e.Over }

// untold reports whether the episode has news. Each repeat doubles the wait for
// the next, up to five hours, so that a steady trickle of dead events is no flood of notices.
func (e Episode) untold(sinceLast time.Duration) bool {
	return e.present() && (!e.Told || e.More && sinceLast >= gather<<min(e.Repeats, 6))
}

func (e Episode) anyoneCanCause() bool { return e.Code == trust.Rejected && !e.Code.BannerAt(e.SiteID) }

func (e Episode) hold() time.Duration {
	switch {
	case workHolds[e.Code] > 0:
		return workHolds[e.Code]
	case e.Code == trust.AlertRefused: // It is no blip that may pass.
		return 0
	case e.Standby:
		return holdStandby
	case e.Code.BannerAt(e.SiteID), e.Code == trust.Steering, e.Code == trust.PostgresPrograms: // A restart often follows the upgrade that removed them.
		return holdUrgent
	default:
		return holdOther
	}
}

// clearAt is when an episode that has gone counts as ended.
func (e Episode) clearAt() time.Time {
	wait := clearFirst << min(e.Relapses, 5)
	if e.Code == LongQueue {
		wait = max(wait, queueClear)
	}
	return e.GoneAt.Add(wait)
}

func (e Episode) cleared(now time.Time) bool { return !e.present() && !now.Before(e.clearAt()) }

// observation is what one verdict shows.
type observation struct {
	now     time.Time
	reasons []Episode
	// partial means that a reason which is not listed may still hold.
	partial bool
	closed  func(siteID int32) bool
}

// observe brings the episodes in step with a verdict.
func (l *ledger) observe(s observation) {
	unmatched := make(map[subject]Episode, len(s.reasons))
	for _, r := range s.reasons {
		unmatched[r.subject()] = r
	}
	for i := range l.Episodes {
		e := &l.Episodes[i]
		r, holds := unmatched[e.subject()]
		delete(unmatched, e.subject())
		switch {
		case holds && e.Over:
			r.SeenAt, r.Relapses = s.now, e.Relapses+1
			*e = r
		case holds && !e.Told && !e.present() && s.now.Sub(e.GoneAt) >= holdUrgent:
			r.SeenAt, r.Relapses = s.now, e.Relapses // The relapse before this one was only a blip.
			*e = r
		case holds:
			e.GoneAt, e.Closed = time.Time{}, false
			if !e.Told {
				e.Message, e.Remedy = r.Message, r.Remedy
			}
			if r.NewsAt.After(e.NewsAt) {
				e.More, e.NewsAt = e.Told && !e.NewsAt.IsZero(), r.NewsAt
				if e.More && e.Code != trust.DeadEvents {
					e.Message = r.Message
				}
			}
		case e.present() && !s.partial:
			e.GoneAt, e.Closed = s.now, e.Code == trust.Silence && s.closed(e.SiteID)
		}
	}
	for _, r := range s.reasons {
		if _, isNew := unmatched[r.subject()]; isNew {
			delete(unmatched, r.subject())
			r.SeenAt = s.now
			l.Episodes = append(l.Episodes, r)
		}
	}
	l.Episodes = slices.DeleteFunc(l.Episodes, func(e Episode) bool {
		blip := !e.Told && e.Relapses == 0 && !e.present() && s.now.Sub(e.GoneAt) >= holdUrgent
		return blip || !e.open() && !e.present() && s.now.Sub(e.clearAt()) > relapseWindow
	})
}

// opening marks and returns the episodes whose start is to be told now.
func (l *ledger) opening(now time.Time) []Episode {
	known := map[trust.Code]bool{}
	for _, e := range l.Episodes {
		known[e.Code] = known[e.Code] || e.open()
	}
	due := map[trust.Code]bool{}
	for _, e := range l.Episodes {
		sinceLast := now.Sub(l.ToldAt[e.Code])
		switch {
		case !e.untold(sinceLast) || now.Sub(e.SeenAt) < e.hold():
		case e.anyoneCanCause() && sinceLast < rejectedEvery:
		case known[e.Code] && sinceLast < gather:
		default:
			due[e.Code] = true
		}
	}
	var told []Episode
	for i := range l.Episodes {
		if e := &l.Episodes[i]; due[e.Code] && (!e.Told || e.More) && e.present() {
			if e.More {
				if e.More, e.Repeats = false, e.Repeats+1; e.Code == trust.DeadEvents {
					e.Message = "More events have failed five times, or are too large, and are parked."
				}
			}
			e.Told, l.ToldAt[e.Code] = true, now
			told = append(told, *e)
		}
	}
	return told
}

// ending marks and returns the episodes whose end is to be told now.
func (l *ledger) ending(now time.Time) []Episode {
	lasting, overdue := map[trust.Code]bool{}, map[trust.Code]bool{}
	for _, e := range l.Episodes {
		switch {
		case !e.open():
		case !e.cleared(now):
			lasting[e.Code] = true
		case !e.anyoneCanCause() && now.Sub(e.clearAt()) >= gather:
			overdue[e.Code] = true
		}
	}
	var told []Episode
	for i := range l.Episodes {
		if e := &l.Episodes[i]; e.open() && e.cleared(now) && (!lasting[e.Code] || overdue[e.Code]) {
			e.Over = true
			told = append(told, *e)
		}
	}
	return told
}
