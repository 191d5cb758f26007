package server

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"callvault/internal/auth"
	"callvault/internal/call"
	"callvault/internal/callback"
	"callvault/internal/practice"
	"callvault/web/templates"
)

const (
	attemptsInRow, notesInRow = 3, 3
	callbackOverdue           = time.Hour
)

var callbackOutcomes = map[callback.Outcome]templates.Badge{
	callback.Spoke:       {Text: "Spoke to them", Tone: templates.Good},
	callback.LeftMessage: {Text: "Left a message", Tone: templates.Held},
	callback.Retry:       {Text: "Try again later", Tone: templates.Busy},
	callback.GaveUp:      {Text: "Could not reach them", Tone: templates.Warn},
	callback.WrongNumber: {Text: "Wrong number", Tone: templates.Plain},
	callback.NotNeeded:   {Text: "No call needed", Tone: templates.Plain},
}

var callbackDefinitions = []templates.Definition{
	{Term: "Owed a call", Meaning: "A number that hung up, rang out, reached voicemail or was last seen waiting in the last " + templates.Span(callback.Window) +
		". It has one row at each site that it tried. Imported calls make none."},
	{Term: "Clears by itself", Meaning: "When that number gets through, or answers a call from the practice, at any site. A call that nobody takes clears nothing."},
	{Term: "Claimed", Meaning: "Someone is ringing them. A claim lapses after " + templates.Span(callback.ClaimLife) +
		". Every outcome but “Try again later” closes the row."},
	{Term: "Withheld", Meaning: "Calls with no number and no message, which cannot be returned. A withheld caller’s voicemail gets a row of its own."},
}

// dialable keeps anything but a number out of a tel: link.
var dialable = regexp.MustCompile(`^\+?[0-9]+$`)

// inScope is all of a list that the viewer may see, whichever sites they asked for.
func (q callbackQuery) inScope(list callback.List) callback.List {
	return list.For(q.viewer.Scope, q.directory.InScope(q.viewer.Scope))
}

// view fills in the parts of the page that change.
func (q callbackQuery) view(inScope callback.List) templates.CallbacksView {
	shown := inScope.For(q.viewer.Scope, q.shown)
	rows := shown.Rows[min(q.skip(), len(shown.Rows)):]
	view := templates.CallbacksView{
		Summary: q.summary(shown), Foot: q.foot("/callbacks", len(rows) > callbacksPerPage),
		Form: templates.CallbackForm{Action: q.url("/callbacks", q.page), NoteLimit: callback.NoteLimit},
	}
	for _, outcome := range callback.Outcomes {
		view.Form.Outcomes = append(view.Form.Outcomes, templates.Option{Value: string(outcome), Label: callbackOutcomes[outcome].Text})
	}
	for _, row := range rows[:min(len(rows), callbacksPerPage)] {
		view.Rows = append(view.Rows, q.row(row, inScope))
	}
	switch {
	case len(shown.Rows) == 0:
		view.Foot.Empty = templates.Empty{
			Title: "Nobody is on the list", Advice: "Keep this page open. A caller who hangs up, rings out or leaves a message appears here.",
		}
	case len(rows) == 0:
		view.Foot.Empty = templates.Empty{
			Title: "Nobody is on this page", Advice: "The list is shorter now.", LinkText: "Go to the oldest", LinkURL: q.url("/callbacks", 1),
		}
	}
	return view
}

func (q callbackQuery) summary(list callback.List) templates.CallbackSummary {
	claimed, oldest := 0, ""
	for _, row := range list.Rows {
		if row.Claim.By != "" {
			claimed++
		}
	}
	if len(list.Rows) > 0 {
		oldest = spellAge(list.At.Sub(list.Rows[0].Since()))
	}
	return templates.CallbackSummary{Owed: len(list.Rows), Figures: []templates.Figure{
		{Label: "Owed a call", Value: templates.Count(len(list.Rows))},
		{Label: "Oldest", Value: oldest},
		{Label: "Claimed", Value: templates.Count(claimed)},
		{Label: "Withheld today", Value: templates.Count(withheldToday(list, q.directory))},
	}}
}

func withheldToday(list callback.List, directory *practice.Directory) (n int) {
	for _, c := range list.Withheld {
		if site := directory.Site(c.SiteID); site.Day(c.Last().StartedAt) == site.Day(list.At) {
			n++
		}
	}
	return n
}

func (q callbackQuery) row(row callback.Row, inScope callback.List) templates.CallbackRow {
	site, now, manager := q.directory.Site(row.SiteID), inScope.At, q.viewer.Role.AtLeast(auth.Manager)
	view := templates.CallbackRow{
		Age: spellAge(now.Sub(row.Since())), Since: spellOnSiteClock(row.Since(), now, site), Overdue: now.Sub(row.Since()) >= callbackOverdue,
		Number: q.spell(row.Number, row.SiteID, row.Last().Line), Where: site.Name, Count: callbackCount(len(row.Attempts), "attempt"),
		Hints: q.hints(row, inScope), Holder: templates.HeldByNobody,
	}
	if queue := row.Last().Queue; queue != "" {
		view.Where += " · " + queue
	}
	if dialable.MatchString(row.Number) {
		view.Tel = "tel:" + row.Number
	}
	for _, id := range row.CallIDs() {
		view.Calls = append(view.Calls, id.String())
	}
	for _, a := range row.Attempts[max(len(row.Attempts)-attemptsInRow, 0):] {
		attempt := templates.CallbackAttempt{Outcome: outcomeBadges[a.Outcome], When: spellOnSiteClock(a.EndedAt, now, site)}
		if a.Outcome == call.Unknown {
			attempt.Outcome.Text = "Last seen waiting"
		}
		if manager || site.Day(a.StartedAt) == site.Day(now) {
			attempt.URL = "/calls/" + a.CallID.String()
		}
		view.Attempts = append(view.Attempts, attempt)
	}
	for _, n := range row.Notes[:min(len(row.Notes), notesInRow)] {
		byline := n.By + ", " + spellOnSiteClock(n.At, now, site)
		if n.SiteID != row.SiteID {
			byline += ", for " + q.directory.Site(n.SiteID).Name
		}
		if n.ReopenedBy != "" {
			byline += ", reopened by " + n.ReopenedBy
		}
		view.Notes = append(view.Notes, templates.CallbackNote{Outcome: callbackOutcomes[n.Outcome].Text, Text: n.Text, Byline: byline})
	}
	switch until := row.Claim.Until.In(site.Zone).Format("15:04"); row.Claim.By {
	case "":
	case q.viewer.Name:
		view.Holder, view.Claim, view.MayRelease = templates.HeldByViewer, "Yours until "+until, true
	default:
		view.Holder, view.Claim, view.MayRelease = templates.HeldByOther, "Claimed by "+row.Claim.By+" until "+until, manager
	}
	return view
}

// hints is what to know before ringing.
func (q callbackQuery) hints(row callback.Row, inScope callback.List) (hints []string) {
	if row.Number == "" {
		return []string{"Listen to the message in the phone system. It may give a number."}
	}
	if row.Last().Outcome == call.Unknown {
		hints = append(hints, "Callvault did not hear how this call ended, so they may have been answered.")
	}
	if n := len(row.Tries); n > 0 {
		last := spellOnSiteClock(row.Tries[n-1].At, inScope.At, q.directory.Site(row.SiteID))
		hints = append(hints, fmt.Sprintf("%s to this number went unanswered, the latest at %s.", callbackCount(n, "call"), last))
	}
	var others []string
	for i := range inScope.Rows {
		if other := &inScope.Rows[i]; other.Number == row.Number && other.SiteID != row.SiteID {
			name := q.directory.Site(other.SiteID).Name
			if other.Claim.By != "" {
				name += " (claimed by " + other.Claim.By + ")"
			}
			others = append(others, name)
		}
	}
	if len(others) > 0 {
		slices.Sort(others)
		hints = append(hints, "Also on the list at "+strings.Join(others, ", ")+".")
	}
	return hints
}

func (q callbackQuery) spell(number string, siteID int32, line string) string {
	if number == "" {
		return "Withheld number"
	}
	return spellNumber(number, practiceLine(call.Call{SiteID: siteID, To: line}, q.directory))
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

func callbackCount(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return templates.Count(n) + " " + noun + "s"
}
