package settings

import (
	"fmt"

	"callvault/internal/ingest/merger"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

var errSightChanged = refusal.Conflict("who will gain sight of these calls has changed since you looked; read the list below, and then merge")

// previewMerge looks at merging the site in the address into the one that was chosen.
func (h *Handlers) previewMerge(f *server.Form) (merger.Preview, error) {
	return merger.Look(f.Context(), h.DB, h.Accounts, f.Directory, f.R.PathValue("site"), f.R.FormValue("into"), h.Now())
}

func (h *Handlers) drawMerge(f *server.Form, refused error) error {
	site, err := server.OwnSite(f.Directory, f.Viewer, f.R.PathValue("site"))
	if err != nil {
		return err
	}
	view := pages.MergeView{Slug: site.Slug, Name: site.Name, Into: templates.Choice{Chosen: f.R.FormValue("into")}}
	for _, other := range f.Directory.Sites() {
		if other.ID != site.ID {
			view.Into.Options = append(view.Into.Options, templates.Option{Value: other.Slug, Label: other.Name})
		}
	}
	if view.Into.Chosen != "" {
		if p, err := h.previewMerge(f); err != nil {
			refused = err
		} else {
			view.IntoName, view.Changes, view.SightMark = p.Into.Name, p.Changes, p.SightMark()
			for _, m := range p.Moves {
				view.Moves = append(view.Moves, pages.MergeMove(m))
			}
			for _, s := range p.Sight {
				view.Sight = append(view.Sight, pages.MergeSight(s))
			}
		}
	}
	if view.SetupFrame, err = h.frame(f, "Merge "+site.Name, refused); err != nil {
		return err
	}
	return f.Render(pages.Merge(view))
}

func (h *Handlers) siteMerge(f *server.Form) error {
	p, err := h.previewMerge(f)
	if err == nil && f.Trimmed("sight") != p.SightMark() {
		err = errSightChanged
	}
	if err == nil {
		server.AuditDetail(f.R, fmt.Sprintf("site %s into %s; people and tokens whose sight changes: %d", p.Old.Slug, p.Into.Slug, len(p.Sight)))
		err = h.EditPractice(f.Context(), func(e *practice.Editor) error {
			_, err := merger.Begin(f.Context(), e, p.Old.Slug, p.Into.Slug, h.Now())
			return err
		})
	}
	if err != nil {
		return h.drawMerge(f, err)
	}
	return f.Finish(string(templates.TabSites), "site-merged")
}

func mergedRows(directory *practice.Directory, scope practice.Scope) (rows []pages.MergedSiteRow) {
	for _, old := range directory.MergedSites() {
		if into := directory.Site(directory.Successor(old.ID)); scope.Allows(into.ID) {
			rows = append(rows, pages.MergedSiteRow{
				Name: old.Name, Into: into.Name, IntoSlug: into.Slug, On: format.Minute(old.Merge.At, into), Moving: old.Merge.FinishedAt.IsZero(),
			})
		}
	}
	return rows
}
