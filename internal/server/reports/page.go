package reports

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/server"
	"callvault/internal/server/calls"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

func (h *Handlers) page(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := h.readQuery(r, v)
	if err != nil && !q.today.IsZero() {
		return h.refusePeriod(w, r, v, q, err)
	}
	if err != nil {
		return err
	}
	if part := r.URL.Query().Get("part"); part != "" {
		return h.sendPart(w, r, q, part)
	}
	c, err := h.compare(r.Context(), q, q.detail(), q.view == peopleView)
	if err != nil {
		return err
	}
	now := q.now.In(server.HomeSite(h.Practice.Current(), q.sites).Zone)
	view := pages.View{
		Frame: h.PageFrame(v, templates.SectionReports, "Report for "+q.title()),
		Lede:  strings.Join([]string{q.where(), q.hours(), "Against " + c.before.Dates.String(), "As at " + now.Format("15:04 MST, 2 Jan 2006")}, " · "),
		Form:  q.form(), LeftOut: c.leftOut(), Trust: c.trust(),
		WorkbookURL: q.url("/reports.xlsx"), FiguresURL: q.url("/reports.csv"), CallsURL: q.calls().At("/calls.csv"),
	}
	switch {
	case c.Inbound() > 0:
		err = h.fill(r.Context(), c, &view)
	case c.LeftOut > 0:
		view.Empty = &templates.Empty{Title: "Every call in this period is left out", Advice: "They are all from numbers that are marked as not a patient. Open them below, or choose other dates."}
	default:
		view.Empty, err = h.emptyAdvice(r.Context(), q)
	}
	if err != nil {
		return err
	}
	if view.Empty != nil {
		view.DayNotes = c.dayNotesCard()
	}
	return server.Render(w, r, http.StatusOK, pages.Report(view))
}

// emptyAdvice leads from a period with no calls to one that has some, as after an import of old ones.
func (h *Handlers) emptyAdvice(ctx context.Context, q query) (*templates.Empty, error) {
	filter := report.Filter{Range: report.Range{Sites: q.sites, To: q.today}, Direction: call.Inbound, Ignored: new(false), Open: q.open}
	page, err := h.Reports.Calls(ctx, filter, report.Cursor{}, 1)
	advice := &templates.Empty{Title: "No calls are on record for this period", Advice: "Choose other dates, sites or hours."}
	switch {
	case err != nil, len(page.Calls) == 0 && q.open != nil:
		return advice, err
	case len(page.Calls) == 0:
		return &templates.Empty{Title: "No calls yet", Advice: "A report appears here with the first call to these sites, or once their past calls are imported."}, nil
	}
	newest := page.Calls[0]
	month := report.MonthOf(h.Practice.Current().Site(newest.SiteID).Day(newest.StartedAt))
	if month != q.Dates {
		advice.LinkText, advice.LinkURL = "Show "+month.String()+", which has the latest call", q.over(month).page()
	}
	return advice, nil
}

// refusePeriod answers dates that give no report with the form, as it was filled in, and what to change.
func (h *Handlers) refusePeriod(w http.ResponseWriter, r *http.Request, v auth.Viewer, q query, refused error) error {
	advice := templates.Empty{Title: "There is no report for these dates", Advice: server.ProblemOf(refused).Detail}
	if errors.Is(refused, report.ErrDatesReversed) {
		swapped := q
		swapped.From, swapped.To = q.To, q.From
		advice = calls.ReversedDatesAdvice(q.From, q.To, swapped.page())
	}
	q.From, q.To = q.today, q.today.AddDays(-1) // so that the form shows its dates, and no named period
	form := q.form()
	form.From, form.To = r.URL.Query().Get("from"), r.URL.Query().Get("to")
	return server.Render(w, r, http.StatusBadRequest, pages.Report(pages.View{
		Frame: h.PageFrame(v, templates.SectionReports, "Report"), Lede: q.where() + " · " + q.hours(), Form: form, Empty: &advice,
	}))
}
