package callbacks

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/callback"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/callbacks"
)

const (
	attemptsInRow, notesInRow = 3, 3
	overdueAfter              = time.Hour
)

var outcomeBadges = map[callback.Outcome]templates.Badge{
	callback.Spoke:       {Text: "Spoke to them", Tone: templates.Good},
	callback.LeftMessage: {Text: "Left a message", Tone: templates.Held},
	callback.Retry:       {Text: "Try again later", Tone: templates.Busy},
	callback.GaveUp:      {Text: "Could not reach them", Tone: templates.Warn},
	callback.WrongNumber: {Text: "Wrong number", Tone: templates.Plain},
	callback.NotNeeded:   {Text: "No call needed", Tone: templates.Plain},
}

var definitions = []templates.Definition{
	{Term: "Owed a call", Meaning: "A number that hung up waiting, rang out, reached voicemail, hung up while parked or being transferred, or was last seen waiting. " +
		"It has one row at each site that it tried, for " + templates.Span(callback.Window) + " after its last attempt or our last try. Imported calls and blocked callers make none."},
	{Term: "Clears by itself", Meaning: "When that number rings again and is answered, or when this site rings it and talks for " + templates.Span(callback.ShortestConversation) +
		" or more. A shorter call, a known answering machine or another site’s call clears nothing. Only its own site clears a voicemail."},
	{Term: "Claimed", Meaning: "Someone is ringing them. A claim lapses after " + templates.Span(callback.ClaimLife) +
		". “Try again later” keeps the caller on the list, or puts them back. Every other outcome closes the row."},
	{Term: "Withheld", Meaning: "Calls with no number and no message, which cannot be returned. A withheld caller’s voicemail gets a row of its own."},
}

// dialable keeps anything but a number out of a tel: link.
var dialable = regexp.MustCompile(`^\+?[0-9]+$`)

// view fills in the parts of the page that change.
func (q Query) view(list callback.View) pages.ListView {
	view := pages.ListView{
		Summary: q.summary(list), Foot: q.foot("/callbacks", list.Next != nil),
		Form: pages.Form{Action: q.url("/callbacks", q.Page), NoteLimit: callback.NoteLimit},
	}
	view.Form.Outcomes = templates.Options(callback.Outcomes, func(o callback.Outcome) string { return outcomeBadges[o].Text })
	for _, row := range list.Rows {
		view.Rows = append(view.Rows, q.row(row, list.At))
	}
	switch {
	case len(list.Rows) > 0:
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
	summary := pages.Summary{Owed: list.Owed, Figures: []templates.Figure{
		{Label: "Owed a call", Value: templates.Count(list.Owed)},
		{Label: "Oldest", Value: oldest},
		{Label: "Claimed", Value: templates.Count(list.Claimed)},
		{Label: "Withheld today", Value: templates.Count(list.WithheldToday)},
	}}
	if list.CountedAt.Before(list.At) {
		summary.CountedAt = list.CountedAt.In(server.HomeSite(q.Directory, q.shown).Zone).Format("15:04:05")
	}
	return summary
}

func (q Query) row(row callback.Row, now time.Time) pages.Row {
	site, manager := q.Directory.Site(row.SiteID), q.viewer.Role.AtLeast(auth.Manager)
	view := pages.Row{
		Age: spellAge(now.Sub(row.Since())), Since: spellOnSiteClock(row.Since(), now, site), Overdue: now.Sub(row.Since()) >= overdueAfter,
		Number: q.Caller(row.Case), Where: site.Name, Count: templates.CountOf(len(row.Attempts), "attempt"),
		Hints: q.hints(row, now), Holder: pages.HeldByNobody, Left: q.WhyLeft(row.Case, now),
	}
	if queue := row.Last().Queue; queue != "" {
		view.Where += " · " + queue
	}
	if dialable.MatchString(row.Number) && row.State == callback.Waiting {
		view.Tel = "tel:" + row.Number
	}
	view.Voicemails = q.voicemails(row, now)
	for _, id := range row.CallIDs() {
		view.Calls = append(view.Calls, id.String())
	}
	for _, a := range row.Attempts[max(len(row.Attempts)-attemptsInRow, 0):] {
		attempt := pages.Attempt{Outcome: attemptBadge(a), When: spellOnSiteClock(a.EndedAt, now, site)}
		if manager || site.Day(a.StartedAt) == site.Day(now) {
			attempt.URL = "/calls/" + a.CallID.String()
		}
		view.Attempts = append(view.Attempts, attempt)
	}
	for i, n := range row.Notes {
		// All of the row's own notes, and the number's latest few.
		if i >= notesInRow && !row.Has(n.CallID) {
			continue
		}
		byline := n.By + ", " + spellOnSiteClock(n.At, now, site)
		if n.SiteID != row.SiteID && q.viewer.Scope.Allows(n.SiteID) {
			byline += ", for " + q.Directory.Site(n.SiteID).Name
		}
		if n.ReopenedBy != "" {
			byline += ", reopened by " + n.ReopenedBy
		}
		view.Notes = append(view.Notes, pages.Note{Outcome: outcomeBadges[n.Outcome].Text, Text: n.Text, Byline: byline})
	}
	switch until := row.Claim.Until.In(site.Zone).Format("15:04"); row.Claim.By {
	case "":
	case q.viewer.Name:
		view.Holder, view.Claim, view.MayRelease = pages.HeldByViewer, "Yours until "+until, true
	default:
		view.Holder, view.Claim, view.MayRelease = pages.HeldByOther, "Claimed by "+row.Claim.By+" until "+until, manager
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
		who := c.ClosedBy
		if who == q.viewer.Name {
			who = "You"
		}
		return who + " recorded “" + outcomeBadges[c.Outcome].Text + "”."
	case callback.Expired:
		return "Their last attempt was over " + templates.Span(callback.Window) + " ago."
	case callback.Erased:
		return "Their details have been erased."
	default:
		return "The phone system’s record now shows that they are not owed a call."
	}
}

// unreached words the practice's calls that did not reach the caller.
var unreached = []struct {
	result callback.Result
	words  string
}{
	{callback.Unanswered, "went unanswered"},
	{callback.TooShort, "ended within " + templates.Span(callback.ShortestConversation) + " of the pick-up"},
	{callback.Machine, "reached an answering machine"},
}

// hints is what to know before ringing.
func (q Query) hints(row callback.Row, now time.Time) (hints []string) {
	if row.Number == "" {
		return []string{"Listen to the message. It may give a number."}
	}
	if row.Last().Outcome == call.Unknown {
		hints = append(hints, "Callvault did not hear how this call ended, so they may have been answered.")
	}
	count, latest := map[callback.Result]int{}, map[callback.Result]callback.Contact{}
	for _, c := range row.Contacts {
		count[c.Result]++
		latest[c.Result] = c
	}
	when := func(c callback.Contact) string { return spellOnSiteClock(c.At, now, q.Directory.Site(row.SiteID)) }
	for _, u := range unreached {
		if c, ok := latest[u.result]; ok {
			hints = append(hints, fmt.Sprintf("%s to this number %s, the latest at %s.", templates.CountOf(count[u.result], "call"), u.words, when(c)))
		}
	}
	if c, ok := latest[callback.SpokeElsewhere]; ok {
		hints = append(hints, fmt.Sprintf("%s rang them at %s, perhaps about something else.", q.Directory.Site(c.SiteID).Name, when(c)))
	}
	if c, ok := latest[callback.RangElsewhere]; ok {
		hints = append(hints, fmt.Sprintf("They got through to %s at %s, but their message was left here.", q.Directory.Site(c.SiteID).Name, when(c)))
	}
	var others []string
	for _, other := range row.Elsewhere {
		name := q.Directory.Site(other.SiteID).Name
		if other.ClaimedBy != "" {
			name += " (claimed by " + other.ClaimedBy + ")"
		}
		others = append(others, name)
	}
	if len(others) > 0 {
		slices.Sort(others)
		hints = append(hints, "Also on the list at "+strings.Join(others, ", ")+".")
	}
	return hints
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
