package calls

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/calls"
)

const attemptsShown = 12

// attempts lists the calls from and to the person at the other end of c, as far as the viewer may see them.
func (h *Handlers) attempts(r *http.Request, v auth.Viewer, c call.Call, directory *practice.Directory, searched string) (pages.Attempts, error) {
	var view pages.Attempts
	f := report.Filter{Party: c.From}
	if c.Direction == call.Outbound {
		f.Party = c.To
	}
	if f.Party == "" || c.Direction == call.Internal {
		return view, nil
	}
	var err error
	if f.Range, err = (server.Params{}).CallRange(directory, v); err != nil {
		return view, err
	}
	if f.TodayOnly && inCallerWeek(c, searched, v, directory, h.Now()) {
		f.DaysBefore = callerWeekDaysBefore
	}
	matches, err := h.Reports.Count(r.Context(), f)
	if err != nil {
		return view, err
	}
	page, err := h.Reports.Calls(r.Context(), f, report.Cursor{}, attemptsShown)
	if err == nil && !slices.ContainsFunc(page.Calls, func(other report.Record) bool { return other.ID == c.ID }) {
		// Around an old call, what came next matters more than what came last.
		f.To = directory.Site(c.SiteID).Day(c.StartedAt).AddDays(1)
		page, err = h.Reports.Calls(r.Context(), f, report.Cursor{}, attemptsShown)
	}
	if err != nil {
		return view, err
	}

	names := namesAmong(directory, nil, nil, page.Calls)
	view.Summary = attemptsSummary(matches.Total(), len(page.Calls), f.Range)
	view.CallerURL = callerURL(c, v)
	for _, other := range page.Calls {
		row := callRow(other.Call, directory, names, h.Now())
		row.Current = other.ID == c.ID
		if f.DaysBefore > 0 {
			row.URL = withSearch(row.URL, r.URL.Query().Get("search"))
		}
		view.Rows = append(view.Rows, row)
	}
	if phone.IsNumber(f.Party) && matches.Total() > 1 {
		sealed, err := h.sealSearch(r, f.Party)
		if err != nil {
			return view, err
		}
		view.AllURL = Address{"search": {sealed}}.page()
	}
	return view, nil
}

func attemptsSummary(total int64, shown int, in report.Range) string {
	where := "at your sites"
	if in.DaysBefore > 0 {
		where += " in the last seven days"
	} else if in.TodayOnly {
		where += " today"
	}
	switch {
	case total == 1:
		return "This is the only one " + where + "."
	case total > int64(shown):
		return fmt.Sprintf("%d of %s calls %s, newest first.", shown, templates.Count(total), where)
	default:
		return fmt.Sprintf("%d calls %s, newest first.", total, where)
	}
}

// callCheck says what the provider's record did to a call. It is zero if that was never read.
func callCheck(detail report.CallDetail, site practice.Site) pages.CheckView {
	before, after := detail.Before, detail.After
	fetchedAt := detail.FetchedAt.In(site.Zone)
	v := pages.CheckView{When: fetchedAt.Format("Read at 15:04 on Mon 2 Jan")}
	switch changes := call.Changes(before, after); {
	case after.State == "":
		return pages.CheckView{}
	case before.State == "":
		v.Badge = templates.Badge{Text: "Recovered", Tone: templates.Held}
		v.Why = "No webhook told Callvault of this call. Everything here comes from the provider’s own record."
	case len(changes) > 0:
		v.Badge = templates.Badge{Text: "Corrected", Tone: templates.Busy}
		v.Why = "The provider’s own record told more than its webhooks did, or told it differently."
		if before.State != call.StateEnded {
			v.Why = "No webhook told of the end of this call, so the provider’s own record closed it."
		}
		for _, field := range changes {
			// That nobody talked goes without saying once the outcome has changed.
			if field != call.FieldTalk || after.Outcome == call.Answered || before.TalkS != nil || before.Outcome == after.Outcome {
				v.Changes = append(v.Changes, callChange(field, before, after, site))
			}
		}
	case after.Settled:
		v.Badge = templates.Badge{Text: "Confirmed", Tone: templates.Good}
		v.Why = "The provider’s own record agrees with its webhooks. Nothing was changed."
	default:
		return pages.CheckView{}
	}
	return v
}

func callChange(field call.Field, before, after call.Call, site practice.Site) templates.Change {
	label, was := callField(field, before, site)
	_, is := callField(field, after, site)
	change := templates.Change{Label: label, Before: was, After: is}
	switch {
	case was == "", field == call.FieldOutcome && cmp.Or(before.Outcome, call.Unknown) == call.Unknown:
		change.Why = "No webhook said"
	case field == call.FieldFrom, field == call.FieldTo, field == call.FieldStart, field == call.FieldEnd:
		change.Why = "The record has the last word on this"
	default:
		change.Why = "Follows from what the record added"
	}
	return change
}

func callField(field call.Field, c call.Call, site practice.Site) (label, value string) {
	switch field {
	case call.FieldOutcome:
		return "Outcome", format.CallBadge(c).Text
	case call.FieldInferred:
		if c.Inferred {
			return "Answer by a person", "Inferred"
		}
		return "Answer by a person", "Stated"
	case call.FieldDirection:
		return "Direction", format.DirectionWords[c.Direction]
	case call.FieldFrom:
		return "From", c.From
	case call.FieldTo:
		return "To", c.To
	case call.FieldAgent:
		return "Taken by", c.Agent
	case call.FieldStart:
		return "Started", spellClock(c.StartedAt, site)
	case call.FieldEnd:
		return "Ended", spellClock(c.EndedAt, site)
	case call.FieldWait:
		return "Wait", format.Seconds(c.WaitS)
	case call.FieldTalk:
		return "Talk", format.Seconds(c.TalkS)
	default:
		return string(field), ""
	}
}

func spellClock(t time.Time, site practice.Site) string {
	if t.IsZero() {
		return ""
	}
	return t.In(site.Zone).Format("15:04:05 MST")
}
