package server

import (
	"context"
	"net/http"
	"slices"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server/board"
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
		return s.refuseHistory(w, r, v, q, directory, err)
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
		view.Outcomes = slices.DeleteFunc(outcomeShares(matches, q.address), func(share templates.Share) bool { return share.Count == 0 })
	} else if view.Total > 0 {
		figures, err := s.Reports.Figures(ctx, q.Range)
		if err != nil {
			return err
		}
		view.Summary = callsSummary(callSet{&figures, q.address.with("direction", string(call.Inbound))}, view.Total)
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
		view.NewestURL = q.address.page()
	}
	if !page.Next.IsZero() {
		view.OlderURL = q.address.with("cursor", page.Next.String()).page()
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
		q.From, q.datesAssumed = practice.Date{}, false
		q.address = q.pinned()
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

func callsSummary(c callSet, listed int64) templates.CallsSummary {
	summary := templates.CallsSummary{Figures: []templates.Stat{
		statOf("inbound", "Inbound calls", c.inbound()),
		statOf("offered", "Offered", c.offered()),
		{Key: "service_level", Label: "Service level", Value: c.serviceLevel(), Note: c.ServiceLevelHint()},
		statOf("abandon_rate", "Abandon rate", c.abandonRate()),
		statOf("mean_wait", "Mean wait", c.wait(spellSeconds(c.MeanWaitS()))),
		statOf("mean_talk", "Mean talk", c.talk(c.MeanTalkS())),
	}}
	counts := report.Matches{}
	for _, outcome := range filterOutcomes {
		counts[outcome] = c.Count(outcome)
	}
	summary.Outcomes = outcomeShares(counts, c.list)
	if listed > c.Inbound() {
		summary.Notes = append(summary.Notes, "These figures count inbound calls. The list also has outbound and internal ones.")
	}
	summary.Notes = append(summary.Notes, c.WaitNotes()...)
	return summary
}

// outcomeShares divides the calls of a list by their outcome.
func outcomeShares(counts report.Matches, list historyAddress) []templates.Share {
	var shares []templates.Share
	for _, outcome := range filterOutcomes {
		if badge, n := filterBadge(outcome), counts[outcome]; n > 0 || outcome != report.InProgress {
			v := list.with("outcome", string(outcome)).opens(templates.Count(n), n, "with this outcome")
			shares = append(shares, templates.Share{Label: badge.Text, Value: v.Text, URL: v.URL, Opens: v.Opens, Count: n, Tone: badge.Tone})
		}
	}
	return shares
}
