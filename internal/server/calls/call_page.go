package calls

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/uuid"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/provider/imported"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/internal/vault"
	"callvault/web/templates"
	pages "callvault/web/templates/calls"
)

func (h *Handlers) callPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	id, err := uuid.Parse(r.PathValue("id"))
	if err != nil {
		return server.ErrNotFound
	}
	typed, err := h.searchedNumber(r)
	if err != nil {
		return err
	}
	c, directory, err := h.callOfCaller(r.Context(), v, id, typed)
	if err != nil {
		return err
	}
	detail, err := h.Reports.Detail(r.Context(), c.Call, directory)
	if err != nil {
		return err
	}
	site := directory.Site(c.SiteID)
	view := callView(c, detail, directory, v.Role.AtLeast(auth.Admin))
	if view.Patients, err = h.Reports.PatientsOf(r.Context(), v.Scope, c.Call); err != nil {
		return err
	}
	if view.Mark, err = h.callMark(r.Context(), c.Call, directory, v); err != nil {
		return err
	}
	if view.Attempts, err = h.attempts(r, v, c.Call, directory, typed); err != nil {
		return err
	}
	if typed != "" {
		view.BackURL = withSearch("/calls", r.URL.Query().Get("search"))
	}
	if h.Voicemails.Offered(c) {
		view.Voicemail = templates.Voicemail{Call: c.ID.String(), Search: r.URL.Query().Get("search")}
	}
	view.Printed = fmt.Sprintf("Call %s, as Callvault held it on %s. Times are in %s. Printed by %s.",
		c.ID, h.Now().In(site.Zone).Format("2 January 2006 at 15:04"), site.Zone, v.ShownName())
	// The title goes into browser history, so it leaves the number out.
	view.Frame = h.PageFrame(v, templates.SectionCalls, "Call at "+c.StartedAt.In(site.Zone).Format("15:04"))
	return server.Render(w, r, http.StatusOK, pages.Call(view))
}

func callView(c report.Record, detail report.CallDetail, directory *practice.Directory, withEvents bool) pages.CallView {
	site, line := directory.Site(c.SiteID), format.PracticeLine(c.Call, directory)
	c.Call, detail.Before, detail.After = withNames(c.Call, directory), withNames(detail.Before, directory), withNames(detail.After, directory)
	day := site.Day(c.StartedAt).String()
	view := pages.CallView{
		Heading: callHeading(c.Call, line),
		Lede:    site.Name + " · " + c.StartedAt.In(site.Zone).Format("Monday 2 January 2006 at 15:04"),
		Outcome: format.CallBadge(c.Call),
		Note:    callNote(c.Call, detail),
		BackURL: "/calls?" + url.Values{"site": {site.SlugOrUnassigned()}, "from": {day}, "to": {day}}.Encode(),
		Figures: []templates.Figure{
			{Label: "Wait", Value: format.Seconds(c.WaitS)},
			{Label: "Talk", Value: format.Seconds(c.TalkS)},
			{Label: "Whole call", Value: format.Seconds(c.TotalS)},
		},
		Stages: callStages(c.Call),
		Check:  callCheck(detail, site),
		Record: []templates.Figure{
			{Label: "Direction", Value: format.DirectionWords[c.Direction]},
			{Label: "From", Value: c.From},
			{Label: "To", Value: c.To},
			{Label: "Queue", Value: c.Queue},
			{Label: "Taken by", Value: c.Agent},
			{Label: "Started", Value: spellClock(c.StartedAt, site)},
			{Label: "Answered", Value: spellClock(c.AnsweredAt, site)},
			{Label: "Ended", Value: spellClock(c.EndedAt, site)},
			{Label: "Evidence", Value: callEvidence(c)},
			{Label: "Source", Value: c.Source},
			{Label: "Provider’s id", Value: c.ProviderCallID},
		},
	}
	if withEvents {
		view.EventsURL = "/vault?call=" + c.ID.String()
	}
	for _, step := range detail.Timeline {
		view.Timeline = append(view.Timeline, callMoment(step, c.Call, site, withEvents))
	}
	if last := len(view.Timeline) - 1; last > 0 {
		view.Timeline[last].Tone = view.Outcome.Tone
	}
	return view
}

// withNames is a call as its page shows it, with names in place of ids and of the practice's own addresses.
func withNames(c call.Call, directory *practice.Directory) call.Call {
	c.Agent, c.Queue = directory.StaffName(c.Agent), directory.QueueName(c.Queue)
	for _, end := range []*string{&c.From, &c.To} {
		if practice.IsAddress(*end) {
			*end = directory.StaffName(*end)
		}
	}
	return c
}

// callStages divides a finished call's length, where the evidence gives every part.
func callStages(c call.Call) []pages.Share {
	if c.TotalS == nil || c.WaitS == nil || c.TalkS == nil || c.WaitingSince.IsZero() {
		return nil
	}
	var stages []pages.Share
	add := func(label string, seconds int32, tone templates.Tone) {
		if seconds > 0 {
			stages = append(stages, pages.Share{Label: label, Value: format.Seconds(&seconds), Count: int64(seconds), Tone: tone})
		}
	}
	before := max(int32(c.WaitingSince.Sub(c.StartedAt)/time.Second), 0)
	add("Before the wait", before, templates.Plain)
	add("Waiting", *c.WaitS, templates.Busy)
	add("Talking", *c.TalkS, templates.Good)
	add("Afterwards", *c.TotalS-before-*c.WaitS-*c.TalkS, templates.Vague)
	return stages
}

var fetchedWords = map[vault.Origin]string{vault.Sweep: "From a sweep", vault.Poll: "From a poll"}

func callMoment(step report.Step, c call.Call, site practice.Site, withEvent bool) pages.Moment {
	m := pages.Moment{
		Time: step.At.In(site.Zone).Format(time.TimeOnly), Offset: "+" + templates.Stopwatch(step.At.Sub(c.StartedAt)),
		Title: step.Text, Fetched: fetchedWords[step.Origin], Tone: templates.Plain,
	}
	if step.Untimed {
		m.Time, m.Offset = "", ""
	} else if step.Approximate {
		m.Detail = "The time is approximate."
	}
	if withEvent {
		m.EventID = step.EventID
	}
	return m
}

func callHeading(c call.Call, line string) string {
	switch {
	case c.Direction == call.Outbound && c.To == "":
		return "Outbound call"
	case c.Direction == call.Outbound:
		return "Call to " + format.OtherParty(c, line)
	case c.From == "" && c.To == "":
		return format.DirectionWords[c.Direction] + " call"
	case c.From == "":
		return "Call from a withheld number"
	default:
		return "Call from " + format.OtherParty(c, line)
	}
}

func callNote(c call.Call, detail report.CallDetail) string {
	note := outcomeNote(c)
	if detail.TimeUnused {
		note += " The provider gave a time for this call that cannot be true. That time was not used."
	}
	return strings.TrimSpace(note)
}

func outcomeNote(c call.Call) string {
	switch {
	case c.State != call.StateEnded:
		return "This call is still going on. Reload the page for the latest."
	case c.Outcome == call.Unknown:
		return "The provider’s reports do not show how this call ended, and Callvault does not guess."
	case c.Blocked:
		return "The practice has blocked this caller, so they are not owed a call."
	case c.Stranded:
		return "The call was answered, but the caller was then parked or transferred, and nobody picked up."
	case c.Machine:
		return "The provider reported that a machine picked up."
	case c.Inferred:
		return "The provider reported a pick-up, but not that it was by a person. The call is counted as answered."
	default:
		return ""
	}
}

func callEvidence(c report.Record) string {
	switch {
	case c.Source == imported.Name:
		return "A row of an imported file"
	case c.Recovered:
		return "The provider’s own record only"
	case c.Settled:
		return "Checked against the provider’s own record"
	default:
		return "The provider’s reports as it happened"
	}
}

var errNotToday = refusal.Forbidden("That call is from an earlier day. Search Calls for the caller’s whole number to see their last seven days, or ask a manager.")

// allowedCall returns one call if the viewer may see it, with the directory that decided so.
func (h *Handlers) allowedCall(ctx context.Context, v auth.Viewer, id uuid.UUID) (report.Record, *practice.Directory, error) {
	c, err := h.Reports.Call(ctx, id)
	if err != nil {
		return report.Record{}, nil, err
	}
	directory, err := h.Directory(ctx)
	if err != nil {
		return report.Record{}, nil, err
	}
	switch site := directory.Site(c.SiteID); {
	case !v.Scope.Allows(site.ID):
		return report.Record{}, nil, server.ErrSiteForbidden
	case !v.Role.AtLeast(auth.Manager) && site.Day(c.StartedAt) != site.Day(h.Now()):
		return report.Record{}, nil, errNotToday
	}
	return c, directory, nil
}
