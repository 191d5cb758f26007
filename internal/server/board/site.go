package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/insight/staffing"
	"callvault/internal/practice"
	"callvault/web/templates"
	pages "callvault/web/templates/board"
)

// callersShown keeps a tile's height steady in a rush. The rest are counted.
const callersShown = 6

// siteState is all that is known of one site. Its methods say what the tile shows.
type siteState struct {
	practice.Site
	report.SiteLive
	directory *practice.Directory // for names
	staff     staffing.Site
	day       report.Day
	dayKnown  bool
	dayReadAt time.Time
	owed      int
	owedKnown bool
	hidden    pages.Hidden

	now        time.Time
	staleSince time.Time
}

func (s siteState) view() pages.SiteView {
	return pages.SiteView{Tile: s.tile(), Today: s.today(), Chart: s.chart(), Callers: s.callers()}
}

func (s siteState) stale() bool      { return !s.staleSince.IsZero() }
func (s siteState) counted() bool    { return s.Coverage == report.Covered }
func (s siteState) hasCalls() bool   { return s.day.Inbound() > 0 || len(s.Waiting)+s.Talking > 0 }
func (s siteState) neverHeard() bool { return s.Coverage == report.NeverHeard && !s.hasCalls() }
func (s siteState) closed() bool     { return s.ID != call.Unassigned && !s.OpenAt(s.now) }

func (s siteState) timer(c report.Caller) pages.Timer {
	return pages.Timer{Since: c.WaitingSince, StoppedAt: s.staleSince, Doubtful: c.Doubtful}
}

// late counts whole seconds, as the timer beside it and the service level do.
func (s siteState) late(c report.Caller) bool {
	return !s.stale() && !c.Doubtful && s.now.Sub(c.WaitingSince) >= (time.Duration(s.WarnAfterS(s.now))+1)*time.Second
}

func (s siteState) tile() pages.TileView {
	v := pages.TileView{
		SiteID: s.ID, Slug: s.SlugOrUnassigned(), Name: s.Name, Note: s.note(), Hidden: s.hidden,
		Stale: s.stale(), Counted: s.counted(), Waiting: len(s.Waiting), Talking: s.Talking, TalkingUnknown: s.TalkingUnknown,
		Crowded:  !s.stale() && s.WarnCallers > 0 && len(s.Waiting)-s.Doubtful() >= int(s.WarnCallers),
		Doubtful: s.Doubtful(), Staff: s.staffCounts(), Owed: s.owedText(),
	}
	if !s.hidden.ServiceLevel {
		v.Note = strings.TrimSpace(v.Note + " " + s.day.ServiceLevelNote())
	}
	if s.ID != call.Unassigned {
		v.Zone = s.Zone.String()
	}
	if len(s.Waiting) > 0 {
		v.Longest, v.Late = s.timer(s.Waiting[0]), s.late(s.Waiting[0])
	}
	v = withoutHidden(v)
	switch {
	case v.Stale:
		v.Badge = templates.Badge{Text: "Not current", Tone: templates.Bad}
	case v.Late && s.WarnAfterS(s.now) == s.TargetAt(s.now):
		v.Badge = templates.Badge{Text: "Over target", Tone: templates.Warn}
	case v.Late:
		v.Badge = templates.Badge{Text: "Long wait", Tone: templates.Warn}
	case v.Crowded:
		v.Badge = templates.Badge{Text: "Long queue", Tone: templates.Warn}
	case v.Staff.Warning != "":
		v.Badge = templates.Badge{Text: "Not answering", Tone: templates.Warn}
	case v.Doubtful > 0:
		v.Badge = templates.Badge{Text: "Wait in doubt", Tone: templates.Warn}
	case s.closed():
		v.Badge = templates.Badge{Text: "Closed", Tone: templates.Plain}
	case s.Polled:
		v.Badge = templates.Badge{Text: "Polled", Tone: templates.Good}
	case !v.Counted && !s.neverHeard():
		v.Badge = templates.Badge{Text: "Finished calls only", Tone: templates.Plain}
	case !v.Counted:
		v.Badge = templates.Badge{Text: "No live data", Tone: templates.Plain}
	default:
		v.Badge = templates.Badge{Text: "Live", Tone: templates.Good}
	}
	return v
}

func (s siteState) note() string {
	switch {
	case s.ID == call.Unassigned:
		return "These calls match no site. An administrator can place them by adding their number or queue to one."
	case s.neverHeard():
		return "Waiting for the first call. Ring this site’s number, and the call should appear here."
	case !s.counted():
		return "This site’s calls are reported only once they end, so who is waiting now is not known."
	case s.Doubtful() > 0 && !s.stale() && !s.hidden.Waiting:
		return doubtNote(s.Doubtful())
	case s.closed():
		return s.nextOpening()
	case s.Polled && !s.stale():
		return "Checked with the phone company every few seconds."
	default:
		return ""
	}
}

func (s siteState) nextOpening() string {
	for open := range s.Openings(s.now, s.now.AddDate(0, 2, 0)) {
		at := open.From.In(s.Zone)
		switch today, day := s.Day(s.now), s.Day(at); {
		case day == today:
			return at.Format("Opens at 15:04.")
		case day == today.AddDays(1):
			return at.Format("Opens tomorrow at 15:04.")
		case day.After(today.AddDays(6)):
			return at.Format("Opens on Monday 2 January at 15:04.")
		default:
			return at.Format("Opens on Monday at 15:04.")
		}
	}
	return ""
}

// queueNames tells apart the queues in which callers are waiting.
func (s siteState) queueNames() practice.Names {
	ids := make([]string, len(s.Waiting))
	for i, c := range s.Waiting {
		ids[i] = c.Queue
	}
	return s.directory.Names(practice.QueueNames).Among(ids)
}

// callers lists the longest waits, grouped so that the queue with the oldest comes first.
func (s siteState) callers() pages.CallersView {
	v := pages.CallersView{
		SiteID: s.ID,
		More:   max(len(s.Waiting)-callersShown, 0),
		Nobody: len(s.Waiting) == 0 && s.counted() && !s.stale() && !s.closed() && s.ID != call.Unassigned,
	}
	names := s.queueNames()
	for i, c := range s.Waiting {
		name := cmp.Or(names.Of(c.Queue), "Ringing")
		at := slices.IndexFunc(v.Queues, func(q pages.QueueView) bool { return q.Name == name })
		if at < 0 && i < callersShown {
			at, v.Queues = len(v.Queues), append(v.Queues, pages.QueueView{Name: name})
		}
		if at < 0 {
			continue
		}
		queue := &v.Queues[at]
		queue.Waiting++
		if i < callersShown {
			queue.Callers = append(queue.Callers, s.caller(c))
		}
	}
	return v
}

func (s siteState) caller(c report.Caller) pages.CallerView {
	v := pages.CallerView{Wait: s.timer(c), Late: s.late(c)}
	v.LastDigits, v.Label = mask(c)
	return v
}

// mask leaves only what may be read from across a waiting room.
func mask(c report.Caller) (lastDigits, label string) {
	digits := strings.TrimPrefix(c.From, "+")
	switch {
	case c.From == "" && c.To == "":
		return "", "Caller" // Nothing has told of the numbers yet, which is not the same as withheld.
	case c.From == "":
		return "", "Withheld"
	case digits == "" || strings.Trim(digits, "0123456789") != "":
		return "", "Caller" // A SIP address or a client's name may be the person's own.
	default:
		return digits[max(len(digits)-4, 0):], ""
	}
}

// gapsNamed keeps the note short on a bad day.
const gapsNamed = 3

// withGaps keeps an outage on the tile after its banner has gone, since the
// day's counts would otherwise tell of a calm morning.
func (s siteState) withGaps(v pages.SiteView) pages.SiteView {
	if len(s.day.Gaps) == 0 || s.stale() || s.ID == call.Unassigned || v.Today.Answered == "" {
		return v
	}
	if s.hidden.Answered && s.hidden.Abandoned && s.hidden.ServiceLevel && s.hidden.Chart && s.hidden.Owed {
		return v // Nothing on show rests on the missing calls.
	}
	v.Tile.Note = strings.TrimSpace(v.Tile.Note + " Calls " + s.spellGaps(s.day.Gaps) + " may be missing.")
	v.Today.Answered += "+"
	v.Today.Abandoned += "+"
	return v
}

// spellGaps names each gap by itself, because the time between two was heard.
func (s siteState) spellGaps(gaps []practice.Period) string {
	clock := func(t time.Time) string { return t.In(s.Zone).Format("15:04") }
	var times []string
	for _, gap := range gaps {
		if from, to := clock(gap.From), clock(gap.To); from == to {
			times = append(times, "at "+from)
		} else {
			times = append(times, fmt.Sprintf("between %s and %s", from, to))
		}
	}
	if times = slices.Compact(times); len(times) > gapsNamed {
		earlier := len(times) - (gapsNamed - 1)
		times = append(times[earlier:], fmt.Sprintf("at %d earlier times", earlier))
	}
	last := len(times) - 1
	if last == 0 {
		return times[0]
	}
	return strings.Join(times[:last], ", ") + ", and " + times[last]
}

// doubtNote explains the callers whose wait is in doubt.
func doubtNote(callers int) string {
	if callers == 1 {
		return "1 caller was waiting when call data was interrupted, and may have gone. See the call-back list."
	}
	return fmt.Sprintf("%d callers were waiting when call data was interrupted, and may have gone. See the call-back list.", callers)
}
