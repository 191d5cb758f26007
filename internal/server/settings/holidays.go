package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/practice/holiday"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

func (h *Handlers) drawHolidays(f *server.Form, refused error) error {
	code := f.R.URL.Query().Get("country")
	calendar, unknown := holiday.Find(cmp.Or(code, f.Directory.HomeRegion()))
	if code != "" {
		refused = cmp.Or(refused, unknown)
	}
	frame, err := h.frame(f, "Public holidays", refused)
	if err != nil {
		return err
	}
	view := pages.HolidaysView{SetupFrame: frame, Calendar: calendar.Name, AllSites: !f.Sent || f.Value("all_sites") != ""}
	view.Country = templates.Choice{Chosen: calendar.Code, Options: []templates.Option{{Label: "Choose a country"}}}
	for _, c := range holiday.Calendars {
		view.Country.Options = append(view.Country.Options, templates.Option{Value: c.Code, Label: c.Name})
	}
	for _, site := range f.Directory.Sites() {
		view.Sites = append(view.Sites, templates.SiteTick{Slug: site.Slug, Name: site.Name, Ticked: slices.Contains(f.R.PostForm["site"], site.Slug)})
	}
	for _, day := range calendar.Coming(holiday.Today(f.Directory, h.Now())) {
		date := day.First.String()
		view.Days = append(view.Days, pages.HolidayTick{
			Date: date, When: day.When(), Name: day.Reason, Held: f.Directory.ClosedAllDay(practice.EverySite, day.First),
			Ticked: !f.Sent || slices.Contains(f.R.PostForm["day"], date),
		})
	}
	return f.Render(pages.Holidays(view))
}

func (h *Handlers) holidaysAdd(f *server.Form) error {
	news := "holidays-held"
	err := h.EditPractice(f.Context(), func(e *practice.Editor) error {
		calendar, err := holiday.Find(f.R.URL.Query().Get("country"))
		if err != nil {
			return err
		}
		days, _, err := holiday.Split(calendar.Coming(holiday.Today(e.Before, h.Now())), f.R.PostForm["day"])
		if err != nil {
			return err
		}
		var slugs []string
		if f.Value("all_sites") == "" {
			if slugs = f.R.PostForm["site"]; len(slugs) == 0 {
				return refusal.Invalid("tick either “All sites” or some of the sites")
			}
		}
		ids, err := e.Before.SiteIDs(slugs)
		if err != nil {
			return err
		}
		added, err := holiday.Close(f.Context(), e, days, ids)
		if added > 0 {
			news = "holidays-added"
		}
		server.AuditDetail(f.R, fmt.Sprintf("%s at %s: %d closures", calendar.Name, cmp.Or(strings.Join(slugs, ", "), "all sites"), added))
		return err
	})
	if err != nil {
		return h.drawHolidays(f, err)
	}
	return f.Finish(string(templates.TabSites), news)
}
