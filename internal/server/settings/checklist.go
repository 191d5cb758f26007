package settings

import (
	"context"
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/settings/setup"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

func (s *Handlers) checklist(ctx context.Context, directory *practice.Directory) (list pages.Checklist, hidden bool, err error) {
	p, err := setup.ReadProgress(ctx, s.DB, directory, s.Sources.Current(), s.Now())
	if err != nil {
		return nil, false, err
	}
	site, numbers, sources := pages.AddSitePath, "What patients dial", string(templates.TabSources)
	if p.HasSite {
		site = string(templates.TabSites)
	}
	if p.Stray && !p.FirstCall {
		numbers = "A call matched no site"
	}
	alerts, locked := s.Alerts.Settings()
	first := sources
	if p.Source != "" {
		first = templates.SourcePath(p.Source)
	}
	return pages.Checklist{
		{Title: "Add a site", Hint: "Its time zone and hours", URL: site, Done: p.HasSite},
		{Title: "Give it numbers", Hint: numbers, URL: string(templates.TabNumbers), Done: p.HasPlaces},
		{Title: "Add a source", Hint: "Your phone provider", URL: sources, Done: p.Source != ""},
		{Title: "Ring the practice", Hint: "And see the call arrive", URL: first, Done: p.FirstCall},
		{Title: "Add your people", Hint: "Staff and managers", URL: string(templates.TabPeople), Done: p.HasPeople},
		{Title: "Set up alerts", Hint: "Hear of trouble first", URL: string(templates.TabAlerts), Done: locked == nil && len(alerts.Destinations()) > 0},
	}, p.Hidden, nil
}

// OpenChecklist returns the checklist for a page, or nil if this viewer has none to see.
func (s *Handlers) OpenChecklist(ctx context.Context, v auth.Viewer, directory *practice.Directory) (pages.Checklist, error) {
	if v.Role != auth.Admin {
		return nil, nil
	}
	list, hidden, err := s.checklist(ctx, directory)
	if err != nil || hidden || list.Next() < 0 {
		return nil, err
	}
	return list, nil
}

func (s *Handlers) checklistPart(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	list, _, err := s.checklist(r.Context(), s.Practice.Current())
	if err != nil {
		return err
	}
	return server.Render(w, r, http.StatusOK, pages.ChecklistPart(list))
}

func (s *Handlers) checklistHide(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if err := setup.HideChecklist(r.Context(), s.DB); err != nil {
		return err
	}
	http.Redirect(w, r, string(templates.TabSites), http.StatusSeeOther)
	return nil
}
