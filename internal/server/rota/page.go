package rota

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/insight/rota"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/rota"
)

// page shows one site's week by half hour, or a line for each of several sites.
func (h *Handlers) page(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := h.readQuery(r, v)
	if err != nil {
		return err
	}
	q.SkipChecks = len(q.sites) > 1
	rotas, err := h.Planner.Plan(r.Context(), q.sites, q.Request)
	if err != nil {
		return err
	}
	view := pages.View{
		Frame: h.PageFrame(v, templates.SectionReports, "Rota for "+weekFrom(q.Monday).String()),
		Lede:  fmt.Sprintf("%s · To answer %s%% of calls within the target", q.where(), q.goal), Form: q.form(),
	}
	if view.Empty, err = h.emptyAdvice(r.Context(), q, rotas); err != nil {
		return err
	}
	if view.Empty == nil {
		view.WorkbookURL, view.Definitions = q.url(workbookPath, "week", q.Monday.String()), definitions
		if len(rotas) == 1 {
			view.Site = q.siteView(rotas[0])
		} else {
			view.Sites = q.overview(rotas)
		}
	}
	return server.Render(w, r, http.StatusOK, pages.Rota(view))
}

// emptyAdvice is nil if there is any forecast to show.
func (h *Handlers) emptyAdvice(ctx context.Context, q query, rotas []*rota.Rota) (*templates.Empty, error) {
	switch {
	case slices.ContainsFunc(rotas, func(r *rota.Rota) bool { return r.Summary().Forecast > 0 }):
		return nil, nil
	case len(rotas) == 0:
		return &templates.Empty{Title: "No site to plan for", Advice: "A rota is for a site that is in use. Choose another region or site, or ask an admin to add one."}, nil
	case !slices.ContainsFunc(rotas, func(r *rota.Rota) bool { return r.Summary().Open > 0 }):
		return &templates.Empty{
			Title: "Closed all week", Advice: "A rota covers opening hours. Choose another week, or check the opening hours and closures.",
			LinkText: "Open the sites’ settings", LinkURL: string(templates.TabSites),
		}, nil
	}
	empty := &templates.Empty{
		Title: "Too little history for a forecast",
		Advice: fmt.Sprintf("A forecast needs calls from at least %d of the %d weeks before, without closures or gaps in the data. Come back when there are, or ask an admin to import older calls.",
			rota.WeeksLeast, rota.WeeksAveraged),
	}
	// After an import of old calls, lead to the week that they can speak for.
	filter := report.Filter{Range: report.Range{Sites: q.sites, To: q.today}, Direction: call.Inbound, Ignored: new(false)}
	latest, err := h.Planner.Reports.Calls(ctx, filter, report.Cursor{}, 1)
	if err != nil || len(latest.Calls) == 0 {
		return empty, err
	}
	if monday := rota.MondayOf(q.sites[0].Day(latest.Calls[0].StartedAt)).AddDays(7); q.Monday.After(monday.AddDays(7)) && q.today.After(monday) {
		empty.LinkText, empty.LinkURL = "Show the latest rota", q.weekURL(monday)
	}
	return empty, nil
}

func (q query) overview(rotas []*rota.Rota) []pages.SiteLine {
	lines := make([]pages.SiteLine, len(rotas))
	for i, r := range rotas {
		s := r.Summary()
		lines[i] = pages.SiteLine{Name: r.Site.Name, URL: q.url(pages.Path, "site", r.Site.Slug), Totals: totals(s), Short: s.Short > 0}
		switch {
		case s.Open == 0:
			lines[i].Note = "Closed all week"
		case s.Forecast == 0:
			lines[i].Note = "Too little history"
		case s.Partial():
			lines[i].Note = "Too little history for " + templates.CountOf(s.Open-s.Forecast, "half hour")
		}
	}
	return lines
}
