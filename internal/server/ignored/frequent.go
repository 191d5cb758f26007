package ignored

import (
	"cmp"
	"net/url"
	"strconv"

	"callvault/internal/insight/report"
	"callvault/internal/practice/ignore"
	"callvault/internal/practice/patient"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/ignored"
)

const (
	callersShown = 50
	daysDefault  = "30"
)

// daysOffered bounds the calls that the page reads, however long the history is.
var daysOffered = []string{"1", "7", "30", "90"}

func spellDays(days string) string {
	if days == "1" {
		return "Today"
	}
	return "Last " + days + " days"
}

func (h *Handlers) frequentPage(f *server.Form) error {
	params, err := server.ReadParams(f.R)
	if err != nil {
		return err
	}
	sites, errSites := params.Sites(f.Directory, f.Viewer.Scope)
	chosen, errDays := server.Choice(params, "days", daysOffered)
	if err := cmp.Or(errSites, errDays); err != nil {
		return err
	}
	chosen = cmp.Or(chosen, daysDefault)
	days, _ := strconv.Atoi(chosen) // It is one of daysOffered.
	filter := report.Filter{Range: report.Range{Sites: sites, TodayOnly: true, DaysBefore: days - 1}, Ignored: new(false)}
	page, err := h.Reports.Callers(f.Context(), filter, 0, callersShown)
	if err != nil {
		return err
	}
	numbers := make([]string, len(page.Callers))
	for i, c := range page.Callers {
		numbers[i] = c.Number
	}
	listed, err := patient.Lookup(f.Context(), h.DB, numbers...)
	if err != nil {
		return err
	}

	view := pages.FrequentView{
		Frame: h.PageFrame(f.Viewer, templates.SectionReports, "Most frequent callers"), Total: page.Total,
		Days:  templates.Choice{Chosen: chosen, Options: templates.Options(daysOffered, spellDays)},
		Sites: templates.Choice{Chosen: params.Get("site"), Options: format.SiteOptions(f.Directory.InScope(f.Viewer.Scope), templates.Option{Label: "All your sites"})},
	}
	for _, c := range page.Callers {
		byCall := url.Values{"call": {c.LastID.String()}}
		row := pages.Caller{
			Number: spell(f, c.Number), Patients: listed.For(c.Number, f.Viewer.Scope), URL: server.WithQuery("/caller", byCall),
			Calls: c.Calls, Answered: c.Answered, Latest: f.When(c.LastAt), Site: f.Directory.Site(c.LastSiteID).Name,
		}
		if ignore.CheckNumber(c.Number) == nil {
			row.MarkURL = server.WithQuery(templates.IgnorePath, byCall)
		}
		view.Rows = append(view.Rows, row)
	}
	return f.Render(pages.Frequent(view))
}
