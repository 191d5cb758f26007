package callbacks

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/insight/callback"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/callbacks"
)

const attemptsInRow = 3

var definitions = []templates.Definition{
	{Term: "Owed a call", Meaning: "A number that hung up waiting, rang out, reached voicemail, hung up while parked or being transferred, or was last seen waiting. " +
		"It has one row at each site that it tried, for " + templates.Span(callback.Window) + " after its last attempt or our last try. Imported calls, blocked callers and numbers that are marked as not a patient make none."},
	{Term: "Clears by itself", Meaning: "When that number rings again and is answered, or when this site rings it and talks for " + templates.Span(callback.ShortestConversation) +
		" or more. A shorter call, a known answering machine or another site’s call clears nothing. Only its own site clears a voicemail."},
	{Term: "Claimed", Meaning: "Someone is ringing them. A claim lapses after " + templates.Span(callback.ClaimLife) + "."},
	{Term: "Tries", Meaning: "This site’s calls that did not reach them, each counted once. “No answer” puts the row off for " + templates.Span(callback.RetryAfter) +
		", and closes it at the site’s last try."},
	{Term: "Later", Meaning: "Rows that “No answer” or “Try later” has put off. Each comes back by itself at its time, or at once if the caller rings again and is not answered."},
	{Term: "Past target", Meaning: "The caller has been owed a call for longer than the site’s call-back target, counting only opening hours."},
	{Term: "Withheld", Meaning: "Calls with no number and no message, which cannot be returned. A withheld caller’s voicemail gets a row of its own."},
}

// dialable keeps anything but a number out of a tel: link.
var dialable = regexp.MustCompile(`^\+?[0-9]+$`)

// view fills in the parts of the page that change.
func (q Query) view(list callback.View, colleagues []auth.Account) pages.ListView {
	view := pages.ListView{
		Summary: q.summary(list), Foot: q.foot("/callbacks", list.Next != nil),
		Form: pages.Form{Action: q.url("/callbacks", q.Page), NoteLimit: callback.NoteLimit},
	}
	view.Form.Outcomes = templates.Options(callback.Outcomes, func(o callback.Outcome) string { return outcomeBadges[o].Text })
	view.Form.Pauses = templates.Options(callback.Pauses, func(p callback.Pause) string { return pauseWords[p] })
	recipients := map[int32]pages.Recipients{}
	for _, row := range list.Rows {
		if _, known := recipients[row.SiteID]; !known {
			recipients[row.SiteID] = q.recipients(row.SiteID, colleagues)
		}
		drawn := q.row(row, list.At)
		drawn.Recipients, drawn.Draft.Pause = recipients[row.SiteID], string(callback.OneHour)
		view.Rows = append(view.Rows, drawn)
	}
	switch {
	case len(list.Rows) > 0:
	case len(q.shown) == 0 && q.Get("group") != "":
		view.Foot.Empty = templates.Empty{
			Title: "No site matches", Advice: "None of the chosen sites is in that region. Callers may be waiting at others.",
			LinkText: "Show all your sites", LinkURL: "/callbacks",
		}
	case q.part == callback.Later && list.PutOff == 0:
		view.Foot.Empty = templates.Empty{Title: "Nothing is put off", Advice: "A caller waits here after you record “No answer” or “Try later”."}
	case q.part == callback.Handed && list.Handed == 0:
		view.Foot.Empty = templates.Empty{Title: "Nothing is waiting for you", Advice: "A caller whom a colleague hands to you appears here."}
	case q.part == callback.Due && list.Owed > 0 && list.Owed == list.PutOff:
		view.Foot.Empty = templates.Empty{Title: "Nobody to ring now", Advice: "Keep this page open. Callers who are put off come back here at their time."}
	case list.Owed == 0:
		view.Foot.Empty = templates.Empty{
			Title: "Nobody is on the list", Advice: "Keep this page open. A caller who hangs up, rings out or leaves a message appears here.",
		}
	default:
		view.Foot.Empty = templates.Empty{
			Title: "Nobody is on this page", Advice: "The list is shorter now.", LinkText: "Go to the oldest", LinkURL: q.url("/callbacks", 1),
		}
	}
	return view
}

func (q Query) summary(list callback.View) pages.Summary {
	oldest := ""
	if list.Owed > 0 {
		oldest = spellAge(list.At.Sub(list.OldestSince))
	}
	summary := pages.Summary{Due: list.Owed - list.PutOff, Figures: []templates.Figure{
		{Label: "Owed a call", Value: templates.Count(list.Owed)},
		{Label: "Oldest", Value: oldest},
		{Label: "Claimed", Value: templates.Count(list.Claimed)},
		{Label: "Withheld today", Value: templates.Count(list.WithheldToday)},
	}}
	addPart := func(part callback.Part, label string, n int) {
		other := q
		other.part = part
		summary.Parts = append(summary.Parts, pages.Part{Key: string(part), Label: label, Count: templates.Count(n), URL: other.url("/callbacks", 1), Current: part == q.part})
	}
	addPart(callback.Due, "To ring now", summary.Due)
	addPart(callback.Later, "Later", list.PutOff)
	if list.Handed > 0 || q.part == callback.Handed {
		addPart(callback.Handed, "Handed to you", list.Handed)
	}
	if list.CountedAt.Before(list.At) {
		summary.CountedAt = list.CountedAt.In(server.HomeSite(q.Directory, q.shown).Zone).Format("15:04:05")
	}
	return summary
}

func (q Query) row(row callback.Row, now time.Time) pages.Row {
	site, manager := q.Directory.Site(row.SiteID), q.viewer.Role.AtLeast(auth.Manager)
	view := pages.Row{
		Age: spellAge(now.Sub(row.Since())), Since: spellOnSiteClock(row.Since(), now, site),
		Number: q.Caller(row.Case), Patients: row.Patients, Where: site.Name, Count: templates.CountOf(len(row.Attempts), "attempt"),
		Hints: q.hints(row, now), Holder: pages.HeldByNobody, Left: q.WhyLeft(row.Case, now), Notes: q.notes(row, now), Moved: row.State == callback.Moved,
	}
	switch {
	case !row.PutOffUntil.IsZero():
		view.Back = "Back at " + spellOnSiteClock(row.PutOffUntil, now, site)
	case row.State == callback.Waiting && site.PastCallbackTarget(row.Since(), now):
		view.Overdue = "Past " + templates.Span(site.CallbackTarget()) + " target"
	}
	if tries, most := row.Tries(), int(site.CallbackTries()); tries > 0 {
		view.Tries = fmt.Sprintf("%d of %d tries made", tries, max(tries, most))
	}
	if row.HandedTo != "" {
		view.HandedTo, view.ForViewer = q.people.Of(row.HandedTo), row.HandedTo == q.viewer.Name
	}
	switch queue := q.Directory.QueueName(row.Last().Queue); {
	case strings.HasPrefix(queue, site.Name+" "):
		view.Where = queue
	case queue != "":
		view.Where += " · " + queue
	}
	if dialable.MatchString(row.Number) && row.State == callback.Waiting {
		view.Tel = "tel:" + row.Number
	}
	view.Voicemails = q.voicemails(row, now)
	if manager && phone.IsNumber(row.Number) {
		view.CallerURL = "/caller?call=" + row.ID().String()
	}
	for _, id := range row.CallIDs() {
		view.Calls = append(view.Calls, id.String())
	}
	for _, a := range row.Attempts[max(len(row.Attempts)-attemptsInRow, 0):] {
		attempt := pages.Attempt{Outcome: attemptBadge(a), When: spellOnSiteClock(a.EndedAt, now, site)}
		// A caller who was answered at first did not give up on that wait.
		if a.WaitS != nil && *a.WaitS > 0 && !a.Stranded {
			attempt.Waited = "waited " + templates.Span(time.Duration(*a.WaitS)*time.Second)
			if a.Queue != "" && a.Queue != row.Last().Queue {
				attempt.Waited += " in " + q.Directory.QueueName(a.Queue)
			}
		}
		if q.viewer.Scope.Allows(a.SiteID) && (manager || site.Day(a.StartedAt) == site.Day(now)) {
			attempt.URL = "/calls/" + a.CallID.String()
		}
		view.Attempts = append(view.Attempts, attempt)
	}
	switch until := row.Claim.Until.In(site.Zone).Format("15:04"); row.Claim.By {
	case "":
	case q.viewer.Name:
		view.Holder, view.Claim, view.MayRelease = pages.HeldByViewer, "Yours until "+until, true
	default:
		view.Holder, view.Claim, view.MayRelease = pages.HeldByOther, "Claimed by "+q.people.Of(row.Claim.By)+" until "+until, manager
	}
	return view
}

func attemptBadge(a callback.Attempt) templates.Badge {
	badge := format.OutcomeBadges[a.Outcome]
	switch {
	case a.Stranded:
		return templates.Badge{Text: "Hung up while on hold", Tone: templates.Warn}
	case a.Outcome == call.Unknown:
		badge.Text = "Last seen waiting"
	}
	return badge
}

// WhyLeft says why a case is not on the list, and is empty for one that is.
func (q Query) WhyLeft(c callback.Case, now time.Time) string {
	at := spellOnSiteClock(c.SettledAt, now, q.Directory.Site(c.SiteID))
	switch c.State {
	case callback.Waiting:
		return ""
	case callback.CalledBack:
		return "A call to them at " + at + " was picked up."
	case callback.GotThrough:
		return "They rang again and were answered at " + at + "."
	case callback.Closed:
		who := q.people.Of(c.ClosedBy)
		if c.ClosedBy == q.viewer.Name {
			who = "You"
		}
		return who + " recorded “" + closingBadge(c.Outcome).Text + "”."
	case callback.Moved:
		return "They were handed to another site at " + at + "."
	case callback.Expired:
		return "Their last attempt was over " + templates.Span(callback.Window) + " ago."
	case callback.Erased:
		return "Their details have been erased."
	default:
		return "The phone system’s record now shows that they are not owed a call."
	}
}

// Caller is the number as the site would dial it.
func (q Query) Caller(c callback.Case) string {
	return q.spell(c.Number, c.SiteID, c.Last().Line)
}

func (q Query) spell(number string, siteID int32, line string) string {
	if number == "" {
		return "Withheld number"
	}
	return format.Number(number, format.PracticeLine(call.Call{SiteID: siteID, To: line}, q.Directory))
}

// spellAge goes by the minute, so that a row need not be sent again every second.
func spellAge(age time.Duration) string {
	if age < time.Minute {
		return "Under 1 min"
	}
	return templates.Span(age.Truncate(time.Minute))
}

// spellOnSiteClock is a time on the site's clock, with its day unless that is today.
func spellOnSiteClock(t, now time.Time, site practice.Site) string {
	if site.Day(t) == site.Day(now) {
		return t.In(site.Zone).Format("15:04")
	}
	return t.In(site.Zone).Format("Mon 2 Jan 15:04")
}
