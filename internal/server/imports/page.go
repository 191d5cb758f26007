package imports

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/layout"
	"callvault/internal/platform/scratch"
	"callvault/internal/practice"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/providers"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/imports"
)

// flagsAsFields turns the command's flags, as messages name them, into the form's labels.
var flagsAsFields = strings.NewReplacer(
	"add --date-order dmy or --date-order mdy", "choose one under “Dates”",
	"with --tz, such as --tz", "under “Time zone”, such as", "with --region, such as --region", "under “Country”, such as",
	"with --site", "under “Site”", "--tz", "“Time zone”", "--site", "“Site”", "--region", "“Country”", "--date-order", "“Dates”",
)

func readOptions(values url.Values) importer.Options {
	get := func(name string) string { return strings.TrimSpace(values.Get(name)) }
	return importer.Options{Zone: get("tz"), Site: get("site"), DateOrder: get("date_order"), Region: get("region"), Ask: values.Has("ask")}
}

func (h *Handlers) page(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	return h.drawForm(w, r, v, importer.Options{}, nil)
}

func (h *Handlers) upload(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	var u upload
	var file scratch.Buffer
	defer file.Close()
	stored, err := h.store(w, r, v, func() (_ upload, err error) {
		u, err = formUpload(r, &file)
		return u, err
	})
	if err == nil {
		return server.Redirect(w, r, importPath(stored))
	}
	if q, ok := errors.AsType[*layout.QuestionError](err); ok {
		return h.hold(w, r, v, u.name, &file, q)
	}
	// A browser that is still sending shows a broken connection instead of our answer.
	_, _ = io.Copy(io.Discard, r.Body)
	return h.drawForm(w, r, v, u.Options, err)
}

func formUpload(r *http.Request, file *scratch.Buffer) (upload, error) {
	name, fields, err := server.ReadUpload(r, file)
	return upload{body: file.Reader(), name: name, Options: readOptions(fields)}, err
}

func (h *Handlers) drawForm(w http.ResponseWriter, r *http.Request, v auth.Viewer, chosen importer.Options, refused error) error {
	status, words, ok := server.FormRefusal(refused)
	if refused == nil {
		status = http.StatusOK
	} else if !ok {
		return refused
	}
	ctx, cancel := context.WithTimeout(r.Context(), server.RequestTimeout)
	defer cancel()
	directory, err := h.Directory(ctx)
	if err != nil {
		return err
	}
	recent, err := importer.Recent(ctx, h.DB)
	if err != nil {
		return err
	}
	remembered, err := layout.List(ctx, h.DB)
	if err != nil {
		return err
	}
	view := pages.FormView{
		Frame:   h.PageFrame(v, templates.SectionImport, "Import calls"),
		Formats: append([]*calllog.Layout{calllog.Own}, providers.Logs()...),
		Limit:   fmt.Sprintf("%d MiB and %s rows", calllog.MaxSize>>20, templates.Count(calllog.MaxRows)),
		Zone:    chosen.Zone, Region: chosen.Region, Zones: zonesOf(directory), Ask: chosen.Ask,
		Site: templates.Choice{Chosen: chosen.Site, Options: siteOptions(directory, "By the number dialled")},
		DateOrder: templates.Choice{Chosen: chosen.DateOrder, Options: []templates.Option{
			{Label: "As the file shows"}, {Value: "dmy", Label: "Day first"}, {Value: "mdy", Label: "Month first"},
		}},
	}
	for _, l := range remembered {
		view.Layouts = append(view.Layouts, layoutView(l, directory))
	}
	for _, i := range recent {
		view.Recent = append(view.Recent, rowOf(i, directory))
	}
	view.Error = flagsAsFields.Replace(strings.TrimSuffix(words, "."))
	return server.Render(w, r, status, pages.Form(view))
}

func rowOf(i importer.Import, directory *practice.Directory) pages.Row {
	row := pages.Row{
		Number: i.ID, URL: importPath(i), Name: cmp.Or(i.Name, "Unnamed file"), Format: i.FormatTitle(), By: i.By,
		When:  format.Minute(i.StartedAt, server.HomeSite(directory, directory.Sites())),
		Calls: i.Calls, Added: i.Added, State: templates.Badge{Text: "Done", Tone: templates.Good},
	}
	switch {
	case i.UndoneAt != nil:
		row.State = templates.Badge{Text: "Undone", Tone: templates.Plain}
	case i.Waiting > 0:
		row.State = templates.Badge{Text: "Working", Tone: templates.Busy}
	case i.Failed > 0:
		row.State = templates.Badge{Text: "Some failed", Tone: templates.Bad}
	case i.Added == 0:
		row.State = templates.Badge{Text: "Nothing new", Tone: templates.Plain}
	}
	return row
}

func (h *Handlers) summaryPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	i, err := h.importInPath(r)
	if err != nil {
		return err
	}
	directory := h.Practice.Current()
	view := pages.SummaryView{
		Frame: h.PageFrame(v, templates.SectionImport, "Import"), Row: rowOf(i, directory),
		Waiting: i.Waiting, Notes: i.Notes(),
		Figures: []templates.Figure{
			{Label: "Calls in the file", Value: templates.Count(i.Calls)},
			{Label: "Added", Value: templates.Count(i.Added)},
			{Label: "Already held", Value: templates.Count(i.Held)},
			{Label: "Left out", Value: templates.Count(i.Live + i.Repeated + i.Covered)},
		},
	}
	if i.UndoneAt != nil {
		view.Undone = format.Minute(*i.UndoneAt, server.HomeSite(directory, directory.Sites())) + " by " + i.UndoneBy
	}
	report := url.Values{}
	for _, c := range i.AddedBySite {
		site := pages.Site{Name: c.Name, Calls: c.Calls, Days: c.Days()}
		if then, exists := directory.EverBySlug(c.Site); exists || c.Site == "" {
			now := directory.Site(directory.Successor(then.ID))
			site.URL = "/calls?" + url.Values{"site": {now.SlugOrUnassigned()}, "from": {c.From}, "to": {c.To}}.Encode()
			report.Set("from", min(cmp.Or(report.Get("from"), c.From), c.From))
			report.Set("to", max(report.Get("to"), c.To))
			if len(i.AddedBySite) == 1 {
				report.Set("site", now.SlugOrUnassigned())
			}
		}
		view.Sites = append(view.Sites, site)
	}
	if len(report) > 0 && i.Waiting == 0 && i.UndoneAt == nil {
		view.ReportURL = "/reports?" + report.Encode()
	}
	if i.Waiting > 0 {
		w.Header().Set("Refresh", "2") // The page follows the work without a script.
	}
	return server.Render(w, r, http.StatusOK, pages.Summary(view))
}

func (h *Handlers) undo(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	undone, err := h.undoInPath(w, r, v)
	if err != nil {
		return err
	}
	return server.Redirect(w, r, importPath(undone))
}

// siteOptions offers merged sites too, since their old files are in their own zone and are known again by their site.
func siteOptions(directory *practice.Directory, none string) []templates.Option {
	options := format.SiteOptions(directory.Sites(), templates.Option{Label: none})
	for _, old := range directory.MergedSites() {
		options = append(options, templates.Option{Value: old.Slug, Label: old.Name + " (now part of " + directory.Site(directory.Successor(old.ID)).Name + ")"})
	}
	return options
}
