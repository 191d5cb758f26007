package people

import (
	"cmp"
	"context"
	"net/url"
	"time"

	"callvault/internal/access/audit"
	"callvault/internal/platform/table"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
)

const reviewPath = string(templates.TabAccess)

var reviewGroups = []pages.ReviewGroup{
	{Kind: kindPerson, Title: "People", StateLabel: "Signs in with", UseLabel: "Last sign-in"},
	{Kind: kindInvitation, Title: "Invitations", StateLabel: "State"},
	{Kind: kindRule, Title: "Rules of single sign-on", StateLabel: "Signs in with"},
	{Kind: kindToken, Title: "API tokens", StateLabel: "Expiry", UseLabel: "Last use"},
	{Kind: kindLink, Title: "Display links", StateLabel: "Expiry", UseLabel: "Last use"},
	{Kind: kindSummary, Title: "Summaries by e-mail", StateLabel: "Sent by"},
	{Kind: kindAlert, Title: "Alerts", StateLabel: "Sent by"},
}

func (h *ReviewHandlers) reviewPage(f *form) error {
	entries, entriesErr := h.reviewEntries(f)
	required, rolesErr := h.Accounts.TwoStepRoles(f.Context())
	retention, retentionErr := audit.ReadRetention(f.Context(), h.DB)
	if err := cmp.Or(entriesErr, rolesErr, retentionErr); err != nil {
		return err
	}
	view := pages.ReviewView{
		Frame: h.PageFrame(f.Viewer, templates.SectionSettings, "Access review"), Result: f.Result,
		TwoStep: roleList(required), AuditKept: retention.String(), ExportURL: reviewPath + ".csv",
		Site: templates.Choice{Chosen: f.R.Form.Get("site"), Options: []templates.Option{{Label: "Any site"}}},
	}
	if view.Site.Chosen != "" {
		view.ExportURL = server.WithQuery(view.ExportURL, url.Values{"site": {view.Site.Chosen}})
	}
	for _, site := range f.Directory.AllSites() {
		view.Site.Options = append(view.Site.Options, templates.Option{Value: site.Slug, Label: site.Label()})
	}
	for _, group := range reviewGroups {
		for _, e := range entries {
			if e.kind == group.Kind {
				group.Rows = append(group.Rows, f.reviewRow(e))
			}
		}
		if group.Kind != kindRule || f.signOn.Name != "" || len(group.Rows) > 0 {
			view.Groups = append(view.Groups, group)
		}
	}
	return f.Render(pages.Review(view))
}

func (h *ReviewHandlers) reviewExport(f *form) error {
	entries, err := h.reviewEntries(f)
	if err != nil {
		return err
	}
	stamp := func(t *time.Time) string {
		if t == nil {
			return ""
		}
		return t.In(f.Now.Location()).Format(time.RFC3339)
	}
	out := &server.Download{W: f.W, Name: "access-" + f.Now.Format(time.DateOnly) + ".csv", MediaType: csvType}
	file := table.NewWriter(out, []string{"kind", "name", "email", "role", "sites", "state", "note", "added", "last_use", "expires"})
	return h.SendDownload(f.R, f.Viewer, out, func(context.Context) error {
		for _, e := range entries {
			err := file.Write([]string{e.kind, e.name, e.email, string(e.role), f.sitesOf(e.scope), e.state.Text, e.note, stamp(e.added), stamp(e.used), stamp(e.ends)})
			if err != nil {
				return err
			}
		}
		return file.Close()
	}, func() {}) // It is all in hand already, so only the reader can fail.
}
