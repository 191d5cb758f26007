package settings

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"callvault/internal/insight/report"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

// namesShown is the most phones, and the most queues, that the page lists.
const namesShown = 300

var errNotYoursToName = refusal.Forbidden("You can name only the phones and queues that your own sites use, and no other site does.")

func (h *Handlers) drawNames(f *server.Form, refused error) error {
	frame, err := h.frame(f, "Names", refused)
	if err != nil {
		return err
	}
	params, err := server.ReadParams(f.R)
	if err != nil {
		return err
	}
	sites, err := params.Sites(f.Directory, f.Viewer.Scope)
	if err != nil {
		return err
	}
	seen, err := h.Reports.Seen(f.Context(), f.Directory)
	if err != nil {
		return err
	}
	view := pages.NamesView{SetupFrame: frame, Action: namesAddress(f, "")}
	if inScope := f.Directory.InScope(f.Viewer.Scope); len(inScope) > 1 {
		view.Site = templates.Choice{Options: format.SiteOptions(inScope, templates.Option{Label: "All your sites"}), Chosen: params.Get("site")}
	}
	shown := practice.Scope{Sites: practice.IDs(sites)}
	for _, s := range seen {
		list := &view.Staff
		if s.Kind == practice.QueueNames {
			list = &view.Queues
		}
		switch {
		case !slices.ContainsFunc(s.SiteIDs, shown.Allows):
		case len(list.Rows) == namesShown:
			list.More++
		default:
			list.Rows = append(list.Rows, nameRow(f, s))
		}
	}
	return f.Render(pages.Names(view))
}

func nameRow(f *server.Form, s report.Seen) pages.NameRow {
	names := f.Directory.Names(s.Kind)
	row := pages.NameRow{
		Kind: string(s.Kind), ID: s.ID, Name: s.Name, Unnamed: s.Unnamed, Own: names.Own(s.ID), Listed: names.Listed(s.ID),
		Shared: !s.Within(f.Viewer.Scope),
	}
	if s.ID != s.Name {
		row.Hint = format.Number(s.ID, "")
	}
	if f.Sent && f.Value("kind") == row.Kind && f.Value("id") == s.ID {
		row.Own = f.Typed("name")
	}
	if !row.Shared {
		row.Last = f.When(s.LastAt)
	}
	var sites []string
	for _, id := range s.SiteIDs {
		if f.Viewer.Scope.Allows(id) {
			sites = append(sites, f.Directory.Site(id).Name)
		}
	}
	row.Sites = strings.Join(format.FirstFew(sites, 2, "and %d more"), ", ")
	return row
}

// namesAddress keeps the site that the list was narrowed to.
func namesAddress(f *server.Form, done string) string {
	query := url.Values{}
	for name, value := range map[string]string{"site": f.R.URL.Query().Get("site"), "done": done} {
		if value != "" {
			query.Set(name, value)
		}
	}
	return server.WithQuery(string(templates.TabNames), query)
}

func (h *Handlers) nameChange(f *server.Form) error {
	kind, id, name := practice.NameKind(f.Value("kind")), f.Value("id"), f.Trimmed("name")
	if id == "" {
		return h.drawNames(f, refusal.Invalid("choose a phone or a queue from the list"))
	}
	seen, err := h.Reports.Seen(f.Context(), f.Directory)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(seen, func(s report.Seen) bool { return s.Kind == kind && s.ID == id })
	if i < 0 || !seen[i].Within(f.Viewer.Scope) {
		return errNotYoursToName
	}
	if err := h.EditPractice(f.Context(), func(e *practice.Editor) error { return e.SetName(f.Context(), kind, id, name) }); err != nil {
		return h.drawNames(f, err)
	}
	server.AuditDetail(f.R, fmt.Sprintf("%s %s: %s; was %s", kind, f.Directory.Names(kind).StandIn(id), cmp.Or(name, "no name of ours"), seen[i].Name))
	return server.Redirect(f.W, f.R, namesAddress(f, "named"))
}
