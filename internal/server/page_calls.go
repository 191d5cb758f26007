package server

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"callvault/internal/auth"
	"callvault/internal/board"
	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/report"
	"callvault/web/templates"
)

const callsPerPage = 50

func (s *Server) callsPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	directory, err := s.Practice.Refresh(r.Context(), s.Queries)
	if err != nil {
		return err
	}
	now := s.Now()
	q, err := readHistoryQuery(r, directory, v, now)
	if err != nil {
		return err
	}
	page, err := s.historyPage(r.Context(), &q)
	if err != nil {
		return err
	}
	figures, err := s.Reports.Figures(r.Context(), q.Range)
	if err != nil {
		return err
	}

	view := templates.CallsView{
		Frame:       s.pageFrame(v, templates.SectionCalls, q.title()),
		Lede:        q.lede(),
		Filter:      q.form(directory.InScope(v.Scope)),
		Summary:     callsSummary(figures, q.Filter),
		Empty:       q.advice(),
		ShowSite:    len(q.Sites) > 1,
		Definitions: board.Definitions(q.Sites, "Inbound", "Offered", "Wait", "Service level", "Abandon rate", "Mean wait"),
	}
	for _, c := range page.Calls {
		view.Rows = append(view.Rows, callRow(c.Call, directory, now))
	}
	if !q.cursor.IsZero() {
		view.NewestURL = q.url(report.Cursor{})
	}
	if !page.Next.IsZero() {
		view.OlderURL = q.url(page.Next)
	}
	return render(w, r, http.StatusOK, templates.Calls(view))
}

// historyPage widens the dates that nobody chose when they hold no calls, as
// after an import of old ones, so that the page does not open on nothing.
func (s *Server) historyPage(ctx context.Context, q *historyQuery) (report.Page, error) {
	page, err := s.Reports.Calls(ctx, q.Filter, q.cursor, callsPerPage)
	if err != nil || len(page.Calls) > 0 || !q.datesAssumed {
		return page, err
	}
	q.From = practice.Date{}
	return s.Reports.Calls(ctx, q.Filter, q.cursor, callsPerPage)
}

func callRow(c call.Call, directory *practice.Directory, now time.Time) templates.CallRow {
	site, line := directory.Site(c.SiteID), practiceLine(c, directory)
	started := c.StartedAt.In(site.Zone)
	return templates.CallRow{
		URL: "/calls/" + c.ID.String(), Day: spellDay(started, now.In(site.Zone)), Time: started.Format(time.TimeOnly),
		Site: site.Name, Party: otherParty(c, line), Direction: directionWords[c.Direction],
		Queue: c.Queue, Agent: spellNumber(c.Agent, line),
		Outcome: callBadge(c), Wait: spellSeconds(c.WaitS), Talk: spellSeconds(c.TalkS),
	}
}

func callsSummary(f report.Figures, filter report.Filter) templates.CallsSummary {
	summary := templates.CallsSummary{Figures: []templates.Figure{
		{Label: "Inbound calls", Value: templates.Count(f.Inbound())},
		{Label: "Offered", Value: templates.Count(f.Offered())},
		{Label: "Service level", Value: templates.Percent(f.ServiceLevel())},
		{Label: "Abandon rate", Value: templates.Percent(f.AbandonRate())},
		{Label: "Mean wait", Value: spellSeconds(f.MeanWaitS())},
		{Label: "Mean talk", Value: spellSeconds(f.MeanTalkS())},
	}}
	counts := map[call.Outcome]int64{
		call.Answered: f.Answered, call.Abandoned: f.Abandoned, call.Voicemail: f.Voicemail,
		call.Missed: f.Missed, call.Menu: f.Menu, call.Unknown: f.Unknown,
	}
	add := func(badge templates.Badge, n int64) {
		summary.Outcomes = append(summary.Outcomes, templates.Share{Label: badge.Text, Value: templates.Count(n), Count: n, Tone: badge.Tone})
	}
	for _, outcome := range call.Outcomes {
		add(outcomeBadges[outcome], counts[outcome])
	}
	if f.InProgress > 0 {
		add(inProgressBadge, f.InProgress)
	}
	if filter.Outcome != "" || filter.Direction != "" {
		summary.Notes = append(summary.Notes, "These figures cover every inbound call for the chosen sites and dates. Outcome and direction narrow only the list below.")
	}
	if f.WaitUnknown > 0 {
		summary.Notes = append(summary.Notes, fmt.Sprintf(
			"Left out of the service level and mean wait, because the wait is not known: %s of the offered calls.", templates.Count(f.WaitUnknown)))
	}
	return summary
}
