package settings

import (
	"cmp"
	"net/http"
	"slices"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/source"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/server"
	"callvault/internal/server/settings/setup"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

var errKeyAway = refusal.Invalid("nothing can be stored until the encryption key is back, or given up as lost")

// typedSourceForm is what may be shown again of a form, which is never a secret.
func typedSourceForm(r *http.Request) pages.SourceForm {
	return pages.SourceForm{
		Name: TypedIn(r, "name"), URL: TypedIn(r, "api-url"), Account: TypedIn(r, "api-account"), User: TypedIn(r, "api-user"), PollOnly: TypedIn(r, "poll") != "",
	}
}

func typedAPI(r *http.Request) provider.API {
	form := typedSourceForm(r)
	return provider.API{URL: form.URL, Account: form.Account, User: form.User, Secret: TypedIn(r, "api-secret"), JWT: TypedIn(r, "api-jwt")}
}

// enterTyped reads the form that gives all of a source's credentials at once.
func enterTyped(r *http.Request, src *source.Source) error {
	return src.Enter(TypedIn(r, "secret"), typedAPI(r), typedSourceForm(r).PollOnly)
}

func (s *Handlers) sourceAddPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	return s.drawSourceAdd(w, r, v, nil)
}

func (s *Handlers) drawSourceAdd(w http.ResponseWriter, r *http.Request, v auth.Viewer, refused error) error {
	p, err := s.SourceRegistry.Provider(r.PathValue("provider"))
	if err != nil {
		return server.ErrNotFound
	}
	info := p.Info()
	frame, status, err := s.setupFrame(r, v, "Connect "+info.Title, refused)
	if err != nil {
		return err
	}
	frame.Result.Error = pages.InFormWords(info, frame.Result.Error)
	form := typedSourceForm(r)
	if _, taken := s.Sources.Find(info.Name); !taken {
		form.Name = cmp.Or(form.Name, info.Name)
	}
	form.Sites = servedSites(s.Practice.Current(), func(site practice.Site) bool { return slices.Contains(r.PostForm["site"], site.Slug) })
	view := pages.SourceAddView{
		SetupFrame: frame, Provider: info, Form: form, Warnings: s.sourceWarnings(r.Context(), s.Sources.Current()...),
		HookBase: source.Source{Provider: p}.HookURL(s.PublicURL.String()),
	}
	view.Warnings.Address = setup.AddressFault(s.PublicURL)
	return server.Render(w, r, status, pages.SourceAdd(view))
}

func (s *Handlers) sourceAdd(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	ctx, added := r.Context(), source.Source{Name: TypedIn(r, "name"), CreatedAt: s.Now()}
	err := s.EditPractice(ctx, func(e *practice.Editor) (err error) {
		if added.Provider, err = s.SourceRegistry.Provider(r.PathValue("provider")); err != nil {
			return server.ErrNotFound
		}
		sources, err := s.SourceRegistry.List(ctx, e.Tx())
		switch {
		case err != nil:
			return err
		case slices.ContainsFunc(sources, source.Source.KeyMissing):
			return errKeyAway
		}
		if err := enterTyped(r, &added); err != nil {
			return err
		}
		if added.ID, err = s.SourceRegistry.Add(ctx, e, added); err != nil {
			return err
		}
		return s.serveTypedSites(r, e, added)
	})
	if err != nil {
		return s.drawSourceAdd(w, r, v, err)
	}
	server.AuditDetail(r, "source "+added.Name)
	return onwardTo(w, r, templates.SourcePath(added.Name), "source-added")
}

func (s *Handlers) serveTypedSites(r *http.Request, e *practice.Editor, src source.Source) error {
	ids, err := e.Before.SiteIDs(r.PostForm["site"])
	if err != nil {
		return refusal.Invalid("one of those sites has been removed; choose again")
	}
	return e.SetSourceSites(r.Context(), src.ID, ids, s.Now())
}
