package imports

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/layout"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/imports"
)

func layoutView(l layout.Remembered, directory *practice.Directory) pages.Layout {
	view := pages.Layout{
		Name: cmp.Or(l.FileName, "Unnamed file"), Doubted: l.Doubted, ForgetURL: "/import/layouts/" + strconv.FormatInt(l.ID, 10) + "/forget",
		Confirmed: format.Minute(l.ConfirmedAt, server.HomeSite(directory, directory.Sites())) + " by " + l.ConfirmedBy,
	}
	add := func(term, meaning string) {
		if meaning != "" {
			view.Choices = append(view.Choices, templates.Definition{Term: term, Meaning: meaning})
		}
	}
	for _, f := range layout.Fields {
		add(f.Title, list(l.Mapping, f.Field))
	}
	addWords := func(words map[string]string, options []templates.Option) {
		for _, word := range slices.Sorted(maps.Keys(words)) {
			if i := slices.IndexFunc(options, func(o templates.Option) bool { return o.Value == words[word] }); i >= 0 {
				add("“"+word+"”", options[i].Label)
			}
		}
	}
	if addWords(l.Outcomes, outcomeMeanings); l.Has(layout.Direction) {
		addWords(l.Directions, directionMeanings)
	}
	add("Time zone", l.Zone)
	add("Dates", map[string]string{"dmy": "Day first", "mdy": "Month first"}[l.DateOrder])
	add("Country", l.Region)
	if site, ok := directory.SiteBySlug(l.ForNextFile(directory, "").Site); ok {
		add("Every file's site", site.Name)
	}
	return view
}

func (h *Handlers) forgetInPath(r *http.Request) error {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return server.ErrNotFound
	}
	return layout.Forget(r.Context(), h.DB, id)
}

func (h *Handlers) forget(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if err := h.forgetInPath(r); err != nil {
		return err
	}
	return server.Redirect(w, r, "/import")
}

func (h *Handlers) apiLayouts(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if _, err := server.ReadAPIParams(r); err != nil {
		return err
	}
	all, err := layout.List(r.Context(), h.DB)
	if err != nil {
		return err
	}
	return server.SendJSON(w, http.StatusOK, map[string][]layout.Remembered{"layouts": all})
}

// apiForget answers with the layouts that are left.
func (h *Handlers) apiForget(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	if _, err := server.ReadAPIParams(r); err != nil {
		return err
	}
	if err := h.forgetInPath(r); err != nil {
		return err
	}
	return h.apiLayouts(w, r, v)
}
