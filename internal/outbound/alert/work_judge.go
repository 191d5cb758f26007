package alert

import (
	"fmt"
	"slices"
	"time"

	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/insight/staffing"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
)

// The codes of alerts for the work. They are stored, and a JSON webhook is sent them.
const (
	LongQueue        trust.Code = "long_queue"
	NobodySignedIn   trust.Code = "nobody_signed_in"
	OverdueCallbacks trust.Code = "overdue_callbacks"
)

// workHolds is how long each must last before anyone is told. Staff get five minutes to sign in.
var workHolds = map[trust.Code]time.Duration{LongQueue: 30 * time.Second, NobodySignedIn: 5 * time.Minute, OverdueCallbacks: time.Minute}

const (
	// queueClear is the least that a queue must stay short, since a busy morning's comes and goes by the minute.
	queueClear = 5 * time.Minute
	// unwatchedAfter is a pause between looks too long to suppose that nothing changed in it.
	unwatchedAfter = 90 * time.Second
)

// Work is what can be seen of one site's work.
type Work struct {
	Live      report.SiteLive
	Staff     staffing.Site
	Callbacks callback.DueList
}

// TellsQueue reports whether the phone system says who is waiting.
func (w Work) TellsQueue() bool { return w.Live.Coverage == report.Covered }

// TellsStaff reports whether it says who is signed in.
func (w Work) TellsStaff() bool { return w.Staff.Counted() }

// TellsCallbacks reports whether it says that a caller has been reached.
func (w Work) TellsCallbacks() bool { return w.Live.Coverage != report.NeverHeard }

// finding is how one rule stands.
type finding struct {
	code    trust.Code
	on      bool   // the site has asked for it
	known   bool   // current data says whether it holds
	message string // what is wrong, or empty
}

// judge holds a site's work against its rules. Stale work tells nothing either way.
func (r WorkRules) judge(site practice.Site, w Work, stale bool, now time.Time) []finding {
	queue := finding{code: LongQueue, on: r.Callers > 0 || r.WaitMin > 0, known: w.TellsQueue()}
	waiting, longest := len(w.Live.Waiting)-w.Live.Doubtful(), w.Live.LongestWait(now)
	switch {
	case r.Callers > 0 && waiting >= int(r.Callers), r.WaitMin > 0 && longest >= time.Duration(r.WaitMin)*time.Minute:
		queue.message = fmt.Sprintf("Callers waiting: %d. Longest wait: %d min %d s.", waiting, longest/time.Minute, longest%time.Minute/time.Second)
	case w.Live.Doubtful() > 0:
		queue.known = false
	}

	nobody := finding{code: NobodySignedIn, on: r.Nobody, known: w.TellsStaff()}
	if w.Staff.Mismatch(0, now) == staffing.NobodySignedIn {
		nobody.message = "The site is open, and the phone system shows nobody signed in to answer."
	}

	due := w.Callbacks
	overdue := finding{code: OverdueCallbacks, on: r.Callbacks, known: w.TellsCallbacks() && (due.Count == 0 || !due.OldestSince.IsZero())}
	if !due.OldestSince.IsZero() && site.PastCallbackTarget(due.OldestSince, now) {
		overdue.message = fmt.Sprintf("Callers to ring back: %d. The first has waited since %s, which is past the target of %d min.",
			due.Count, writer{now: now.In(site.Zone)}.clock(due.OldestSince), site.CallbackTargetMin())
	}

	findings := []finding{queue, nobody, overdue}
	for i := range findings {
		findings[i].known = findings[i].known && !stale
	}
	return findings
}

// observeWork brings a site's episodes in step with its findings. What is not known
// neither starts nor ends one, and none starts while the site is shut.
func (l *ledger) observeWork(site practice.Site, findings []finding, now time.Time) {
	unwatched, open := now.Sub(l.WatchedAt) > unwatchedAfter, site.OpenAt(now)
	s := observation{now: now}
	var shut []trust.Code
	for _, f := range findings {
		if !f.on || site.Closed() {
			l.Episodes = slices.DeleteFunc(l.Episodes, func(e Episode) bool { return e.Code == f.code })
			continue
		}
		told := slices.ContainsFunc(l.Episodes, func(e Episode) bool { return e.Code == f.code && e.open() })
		// A call-back is still owed the next morning. The others are about a day that is over.
		if !open && (f.code == NobodySignedIn || f.code == LongQueue && !f.known) {
			shut = append(shut, f.code)
		} else if f.known && f.message != "" && (open || told) || !f.known && told {
			s.reasons = append(s.reasons, Episode{Code: f.code, SiteID: site.ID, Message: f.message, Since: now})
		}
	}
	l.observe(s)
	for i := range l.Episodes {
		e := &l.Episodes[i]
		e.Closed = e.Closed || e.GoneAt.Equal(now) && slices.Contains(shut, e.Code)
		switch {
		case e.open() && !e.present():
			if l.WatchedAt = now; unwatched {
				e.GoneAt = now
			}
		case !e.Told && e.present():
			if l.WatchedAt = now; unwatched {
				e.SeenAt, e.Since = now, now
			}
		}
	}
}
