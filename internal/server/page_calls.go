package server

import (
	"context"
	"net/http"
	"slices"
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
	params, err := readParams(r)
	if err != nil {
		return err
	}
	if params.Get("number") != "" {
		return s.callsSearch(w, r, v) // Someone wrote it into the address, where it must not stay.
	}
	ctx, now := r.Context(), s.Now()
	directory, err := s.Practice.Refresh(ctx, s.Queries)
	if err != nil {
		return err
	}
	q, err := s.readHistoryQuery(r, params, directory, v, now)
	if err != nil {
		return err
	}
	matches, page, err := s.historyPage(ctx, &q)
	if err != nil {
		return err
	}
	coverage, err := s.Reports.Coverage(ctx, q.Range)
	if err != nil {
		return err
	}

	view := templates.CallsView{
		Frame: s.pageFrame(v, templates.SectionCalls, q.title()), Lede: q.lede(),
		Filter: q.form(directory.InScope(v.Scope)), Chips: q.chips(), Gaps: historyGaps(coverage, now),
		Total: matches.Total(), Empty: q.advice(), ShowSite: len(q.Sites) > 1,
	}
	if view.Filter.Queues, view.Filter.Agents, err = s.Reports.Names(ctx, q.Range); err != nil {
		return err
	}
	if q.narrowed() {
		view.Outcomes = slices.DeleteFunc(outcomeShares(matches), func(share templates.Share) bool { return share.Count == 0 })
	} else if view.Total > 0 {
		figures, err := s.Reports.Figures(ctx, q.Range)
		if err != nil {
			return err
		}
		view.Summary = callsSummary(figures, view.Total)
		if changes := q.TargetChanges(now); changes != "" {
			view.Summary.Notes = append(view.Summary.Notes, changes)
		}
		view.Definitions = board.Definitions(q.Range, now, "Inbound", "Offered", "Wait", "Service level", "Abandon rate", "Mean wait")
	}
	for _, c := range page.Calls {
		view.Rows = append(view.Rows, callRow(c.Call, directory, now))
	}
	if v.Role.AtLeast(auth.Manager) && view.Total > 0 {
		view.ExportURL = q.pinned().at("/calls.csv")
	}
	if !q.cursor.IsZero() {
		view.NewestURL = q.pinned().page()
	}
	if !page.Next.IsZero() {
		view.OlderURL = q.pinned().with("cursor", page.Next.String()).page()
	}
	return render(w, r, http.StatusOK, templates.Calls(view))
}

// historyPage widens the dates that nobody chose when they hold no calls, as
// after an import of old ones, so that the page does not open on nothing.
func (s *Server) historyPage(ctx context.Context, q *historyQuery) (report.Matches, report.Page, error) {
	if q.typedBadly {
		return nil, report.Page{}, nil
	}
	matches, err := s.Reports.Count(ctx, q.Filter)
	if err == nil && matches.Total() == 0 && q.datesAssumed && !q.narrowed() {
		q.From = practice.Date{}
		matches, err = s.Reports.Count(ctx, q.Filter)
	}
	if err != nil || matches.Total() == 0 {
		return nil, report.Page{}, err
	}
	page, err := s.Reports.Calls(ctx, q.Filter, q.cursor, callsPerPage)
	return matches, page, err
}

func callRow(c call.Call, directory *practice.Directory, now time.Time) templates.CallRow {
	site, line := directory.Site(c.SiteID), practiceLine(c, directory)
	started := c.StartedAt.In(site.Zone)
	return templates.CallRow{
		URL: "/calls/" + c.ID.String(), Day: spellDay(started, now.In(site.Zone)), Time: started.Format(time.TimeOnly),
		Site: site.Name, Party: otherParty(c, line), Direction: directionWords[c.Direction], Inbound: c.Direction == call.Inbound,
		Queue: c.Queue, Agent: spellNumber(c.Agent, line),
		Outcome: callBadge(c), Wait: spellSeconds(c.WaitS), Talk: spellSeconds(c.TalkS),
	}
}

func callsSummary(f report.Figures, listed int64) templates.CallsSummary {
	summary := templates.CallsSummary{Figures: []templates.Figure{
		{Label: "Inbound calls", Value: templates.Count(f.Inbound())},
		{Label: "Offered", Value: templates.Count(f.Offered())},
		{Label: "Service level", Value: templates.Percent(f.ServiceLevel()), Note: f.ServiceLevelHint()},
		{Label: "Abandon rate", Value: templates.Percent(f.AbandonRate())},
		{Label: "Mean wait", Value: spellSeconds(f.MeanWaitS())},
		{Label: "Mean talk", Value: spellSeconds(f.MeanTalkS())},
	}}
	summary.Outcomes = outcomeShares(report.Matches{
		call.Answered: f.Answered, call.Abandoned: f.Abandoned, call.Voicemail: f.Voicemail,
		call.Missed: f.Missed, call.Menu: f.Menu, call.Unknown: f.Unknown, report.InProgress: f.InProgress,
	})
	if listed > f.Inbound() {
		summary.Notes = append(summary.Notes, "These figures count inbound calls. The list also has outbound and internal ones.")
	}
	summary.Notes = append(summary.Notes, f.WaitNotes()...)
	return summary
}

func outcomeShares(counts report.Matches) []templates.Share {
	var shares []templates.Share
	for _, outcome := range filterOutcomes {
		if badge, n := filterBadge(outcome), counts[outcome]; n > 0 || outcome != report.InProgress {
			shares = append(shares, templates.Share{Label: badge.Text, Value: templates.Count(n), Count: n, Tone: badge.Tone})
		}
	}
	return shares
}
