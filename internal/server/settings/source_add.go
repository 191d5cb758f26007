package settings

import (
	"cmp"
	"slices"

	"callvault/internal/ingest/source"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/server"
	"callvault/internal/server/settings/setup"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

var errKeyMissing = refusal.Invalid("nothing can be stored until the encryption key is back, or given up as lost")

// typedSourceForm is what may be shown again of a form, which is never a secret.
func typedSourceForm(f *server.Form) pages.SourceForm {
	return pages.SourceForm{
		Name: f.Trimmed("name"), URL: f.Trimmed("api-url"), Account: f.Trimmed("api-account"), User: f.Trimmed("api-user"), PollOnly: f.Trimmed("poll") != "",
	}
}

func typedAPI(f *server.Form) provider.API {
	form := typedSourceForm(f)
	return provider.API{URL: form.URL, Account: form.Account, User: form.User, Secret: f.Trimmed("api-secret"), JWT: f.Trimmed("api-jwt")}
}

// enterTyped reads the form that gives all of a source's credentials at once.
func enterTyped(f *server.Form, src *source.Source) error {
	return src.Enter(f.Trimmed("secret"), typedAPI(f), typedSourceForm(f).PollOnly)
}

func (h *Handlers) drawSourceAdd(f *server.Form, refused error) error {
	p, err := h.SourceRegistry.Provider(f.R.PathValue("provider"))
	if err != nil {
		return server.ErrNotFound
	}
	info := p.Info()
	frame, err := h.frame(f, "Connect "+info.Title, refused)
	if err != nil {
		return err
	}
	frame.Result.Error = pages.InFormWords(info, frame.Result.Error)
	form := typedSourceForm(f)
	if _, taken := h.Sources.Find(info.Name); !taken {
		form.Name = cmp.Or(form.Name, info.Name)
	}
	form.Sites = servedSites(h.Practice.Current(), func(site practice.Site) bool { return slices.Contains(f.R.PostForm["site"], site.Slug) })
	view := pages.SourceAddView{
		SetupFrame: frame, Provider: info, Form: form, Warnings: h.sourceWarnings(f.Context(), h.Sources.Current()...),
		HookBase: source.Source{Provider: p}.HookURL(h.PublicURL.String()),
	}
	view.Warnings.Address = setup.AddressFault(h.PublicURL)
	return f.Render(pages.SourceAdd(view))
}

func (h *Handlers) sourceAdd(f *server.Form) error {
	ctx, added := f.Context(), source.Source{Name: f.Trimmed("name"), CreatedAt: h.Now()}
	err := h.EditPractice(ctx, func(e *practice.Editor) (err error) {
		if added.Provider, err = h.SourceRegistry.Provider(f.R.PathValue("provider")); err != nil {
			return server.ErrNotFound
		}
		sources, err := h.SourceRegistry.List(ctx, e.Tx())
		switch {
		case err != nil:
			return err
		case slices.ContainsFunc(sources, source.Source.KeyMissing):
			return errKeyMissing
		}
		if err := enterTyped(f, &added); err != nil {
			return err
		}
		if added.ID, err = h.SourceRegistry.Add(ctx, e, added); err != nil {
			return err
		}
		return h.serveTypedSites(f, e, added)
	})
	if err != nil {
		return h.drawSourceAdd(f, err)
	}
	server.AuditDetail(f.R, "source "+added.Name)
	return f.Finish(templates.SourcePath(added.Name), "source-added")
}

func (h *Handlers) serveTypedSites(f *server.Form, e *practice.Editor, src source.Source) error {
	ids, err := e.Before.SiteIDs(f.R.PostForm["site"])
	if err != nil {
		return refusal.Invalid("one of those sites has been removed; choose again")
	}
	return e.SetSourceSites(f.Context(), src.ID, ids, h.Now())
}
