package calls

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/practice/patient"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/calls"
)

const perPage = 50

func (h *Handlers) listPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	params, err := server.ReadParams(r)
	if err != nil {
		return err
	}
	if params.Get("number") != "" {
		return h.search(w, r, v) // Someone wrote it into the address, where it must not stay.
	}
	ctx, now := r.Context(), h.Now()
	directory, err := h.Directory(ctx)
	if err != nil {
		return err
	}
	q, err := h.readListQuery(r, params, directory, v, now)
	if err != nil {
		return h.refuseFilters(w, r, v, q, directory, err)
	}
	auditCallerWeek(r, q.Filter)
	matches, page, err := h.readList(ctx, &q)
	if err != nil {
		return err
	}
	coverage, err := h.Reports.Coverage(ctx, q.Range)
	if err != nil {
		return err
	}

	names, err := h.listNames(ctx, q, directory, page.Calls)
	if err != nil {
		return err
	}

	view := pages.ListView{
		Frame: h.PageFrame(v, templates.SectionCalls, q.title()), Lede: q.lede(),
		Filter: q.form(directory.InScope(v.Scope), names), Chips: q.chips(names), Gaps: gapLines(coverage, now),
		Total: matches.Total(), Empty: q.advice(), ShowSite: len(q.Sites) > 1,
	}
	if q.narrowed() {
		view.Outcomes = slices.DeleteFunc(outcomeShares(matches, q.address), func(share pages.Share) bool { return share.Count == 0 })
	} else if view.Total > 0 {
		figures, err := h.Reports.Figures(ctx, q.Range)
		if err != nil {
			return err
		}
		counted, listed := Set{&figures, q.address.With("direction", string(call.Inbound))}, view.Total
		if figures.LeftOut > 0 {
			counted.List = counted.List.Counted()
		}
		if q.Ignored == nil {
			listed -= figures.LeftOut
		}
		view.Summary = summaryOf(counted, listed)
		if changes := q.TargetChanges(now); changes != "" {
			view.Summary.Notes = append(view.Summary.Notes, changes)
		}
		view.Definitions = format.Definitions(q.Range, now, "Inbound", "Offered", "Wait", "Service level", "Abandon rate", "Mean wait")
	}
	for _, c := range page.Calls {
		row := callRow(c.Call, directory, names, now)
		row.Patients = c.Patients
		view.Rows = append(view.Rows, row)
	}
	if err := h.tagLeftOut(ctx, page.Calls, view.Rows); err != nil {
		return err
	}
	if q.TodayOnly && q.typed == "" {
		view.Lede += ". Search for a whole number to see that caller’s last seven days."
	}
	if q.DaysBefore > 0 {
		for i, row := range view.Rows {
			view.Rows[i].URL = withSearch(row.URL, q.address.get("search"))
		}
	}
	if v.Role.AtLeast(auth.Manager) && view.Total > 0 {
		view.ExportURL, view.WorkbookURL = q.pinned().At("/calls.csv"), q.pinned().At("/calls.xlsx")
	}
	view.CallerURL = q.callerURL(page, directory, v)
	if !q.cursor.IsZero() {
		view.NewestURL = q.address.page()
	}
	if !page.Next.IsZero() {
		view.OlderURL = q.address.With("cursor", page.Next.String()).page()
	}
	return server.Render(w, r, http.StatusOK, pages.List(view))
}

// readList widens the dates that nobody chose when they hold no calls, as
// after an import of old ones, so that the page does not open on nothing.
func (h *Handlers) readList(ctx context.Context, q *listQuery) (report.Matches, report.Page, error) {
	if q.typedBadly {
		return nil, report.Page{}, nil
	}
	matches, err := h.Reports.Count(ctx, q.Filter)
	if err == nil && matches.Total() == 0 && q.datesAssumed && !q.narrowed() {
		q.From, q.datesAssumed = practice.Date{}, false
		q.address = q.pinned()
		matches, err = h.Reports.Count(ctx, q.Filter)
	}
	if err != nil || matches.Total() == 0 {
		return nil, report.Page{}, err
	}
	page, err := h.Reports.Calls(ctx, q.Filter, q.cursor, perPage)
	return matches, page, err
}

func callRow(c call.Call, directory *practice.Directory, names listNames, now time.Time) pages.Row {
	site, line := directory.Site(c.SiteID), format.PracticeLine(c, directory)
	started := c.StartedAt.In(site.Zone)
	return pages.Row{
		URL: "/calls/" + c.ID.String(), Day: format.Day(started, now.In(site.Zone)), Time: started.Format(time.TimeOnly),
		Site: site.Name, Party: format.OtherParty(withNames(c, directory), line), Direction: format.DirectionWords[c.Direction], Inbound: c.Direction == call.Inbound,
		Queue: names.queues.Of(c.Queue), Agent: names.staff.Of(c.Agent),
		Outcome: format.CallBadge(c), Wait: format.Seconds(c.WaitS), Talk: format.Seconds(c.TalkS),
	}
}

func summaryOf(c Set, listed int64) pages.Summary {
	summary := pages.Summary{Figures: []templates.Stat{
		StatOf("inbound", "Inbound calls", c.InboundLink()),
		StatOf("offered", "Offered", c.offered()),
		{Key: "service_level", Label: "Service level", Value: c.ServiceLevelLink(), Note: c.ServiceLevelHint()},
		StatOf("abandon_rate", "Abandon rate", c.AbandonRateLink()),
		StatOf("mean_wait", "Mean wait", c.Wait(format.Seconds(c.MeanWaitS()))),
		StatOf("mean_talk", "Mean talk", c.Talk(c.MeanTalkS())),
	}}
	counts := report.Matches{}
	for _, outcome := range FilterOutcomes {
		counts[outcome] = c.Count(outcome)
	}
	summary.Outcomes = outcomeShares(counts, c.List)
	summary.LeftOut = templates.LeftOut{Count: c.LeftOut, Calls: c.LeftOutLink()}
	if listed > c.Inbound() {
		summary.Notes = append(summary.Notes, "These figures count inbound calls. The list also has outbound and internal ones.")
	}
	summary.Notes = append(summary.Notes, c.WaitNotes()...)
	return summary
}

// outcomeShares divides the calls of a list by their outcome.
func outcomeShares(counts report.Matches, list Address) []pages.Share {
	var shares []pages.Share
	for _, outcome := range FilterOutcomes {
		if badge, n := format.OutcomeBadge(outcome), counts[outcome]; n > 0 || outcome != report.InProgress {
			v := list.With("outcome", string(outcome)).opens(templates.Count(n), n, "with this outcome")
			shares = append(shares, pages.Share{Label: badge.Text, Value: v.Text, URL: v.URL, Opens: v.Opens, Count: n, Tone: badge.Tone})
		}
	}
	return shares
}

// A long history may have many gaps, and they must not bury the calls.
const (
	GapSitesShown = 4
	gapDaysShown  = 5
)

// gapLines says, a line a site, on which days calls may be missing, latest first.
func gapLines(coverage report.Completeness, now time.Time) []string {
	var lines []string
	for _, site := range coverage.Sites {
		// Unassigned has no phones of its own, so it would only repeat the others.
		if site.Site.ID == call.Unassigned && len(coverage.Sites) > 1 {
			continue
		}
		var days []string
		for _, day := range slices.Backward(site.Days) {
			if day.Standing == report.Gap {
				days = append(days, format.Day(day.Date.Start(site.Site.Zone), now.In(site.Site.Zone)))
			}
		}
		if len(days) > 0 {
			lines = append(lines, site.Site.Name+": "+strings.Join(format.FirstFew(days, gapDaysShown, "and %d earlier"), ", "))
		}
	}
	return format.FirstFew(lines, GapSitesShown, "And %d more of your sites.")
}

// refuseFilters answers filters that give no list with the form, as it was filled in, and what to change.
// It returns any other error as it is.
func (h *Handlers) refuseFilters(w http.ResponseWriter, r *http.Request, v auth.Viewer, q listQuery, directory *practice.Directory, refused error) error {
	p := server.ProblemOf(refused)
	if p.Status != http.StatusBadRequest && !errors.Is(refused, errSearchEnded) {
		return refused
	}
	form := q.form(directory.InScope(v.Scope), namesAmong(directory, nil, nil, nil))
	form.From, form.To, form.Periods = q.address.get("from"), q.address.get("to"), nil
	advice := templates.Empty{Title: "These filters cannot be used", Advice: p.Detail, LinkText: "Clear the filters", LinkURL: "/calls"}
	switch {
	case errors.Is(refused, errSearchEnded):
		advice = templates.Empty{Title: p.Title, Advice: p.Detail}
	case errors.Is(refused, patient.ErrTooVague):
		advice = templates.Empty{Title: "Type more of the name", Advice: p.Detail}
	case errors.Is(refused, report.ErrDatesReversed):
		advice = ReversedDatesAdvice(q.From, q.To, q.address.Between(q.To, q.From).page())
	case errors.Is(refused, server.ErrWaitsReversed):
		advice = templates.Empty{
			Title: "“Wait from” is more than “Wait up to”", Advice: "No wait can be both. Change one of them under More filters.",
			LinkText: "Swap them", LinkURL: q.address.With("wait_min", form.WaitMax).With("wait_max", form.WaitMin).page(),
		}
	}
	return server.Render(w, r, p.Status, pages.List(pages.ListView{
		Frame: h.PageFrame(v, templates.SectionCalls, q.title()), Filter: form, Empty: advice,
	}))
}

// ReversedDatesAdvice offers the same dates the right way round.
func ReversedDatesAdvice(from, to practice.Date, swappedURL string) templates.Empty {
	return templates.Empty{
		Title: "From is after To", Advice: "Choose a From date that is on or before the To date.",
		LinkText: "Show " + format.Date(to) + " to " + format.Date(from), LinkURL: swappedURL,
	}
}
