package settings

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/source"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/server"
	"callvault/internal/server/settings/setup"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

var errKeyAway = errors.New("nothing can be stored until the encryption key is back, or given up as lost")

// typedSourceForm is what may be shown again of a form, which is never a secret.
func typedSourceForm(r *http.Request) pages.SourceForm {
	return pages.SourceForm{
		Name: TypedIn(r, "name"), URL: TypedIn(r, "api-url"), Account: TypedIn(r, "api-account"), User: TypedIn(r, "api-user"), PollOnly: TypedIn(r, "poll") != "",
	}
}

// typedAPI reads API credentials. A secret left empty stays as it is, unless the
// address has changed: a stored secret must not be sent wherever someone likes.
func typedAPI(r *http.Request, guide pages.ProviderGuide, held source.Credentials) provider.API {
	form := typedSourceForm(r)
	if form.URL != held.API.URL {
		held = source.Credentials{}
	}
	api := provider.API{URL: form.URL, Account: form.Account, User: form.User, Secret: TypedIn(r, "api-secret"), JWT: TypedIn(r, "api-jwt")}
	if api == (provider.API{}) && held.API == api {
		return api
	}
	if api.User == held.API.User {
		api.Secret, api.JWT = cmp.Or(api.Secret, held.API.Secret), cmp.Or(api.JWT, held.API.JWT)
	}
	if guide.SecretOpensAPI && api.User == "" {
		api.Secret = cmp.Or(api.Secret, TypedIn(r, "secret"))
		if api.Secret == "" && len(held.Secrets) > 0 {
			api.Secret = held.Secrets[len(held.Secrets)-1]
		}
	}
	return api
}

func typedSecret(r *http.Request, guide pages.ProviderGuide) (string, error) {
	if guide.MakesSecret() {
		return rand.Text(), nil
	}
	if secret := TypedIn(r, "secret"); secret != "" {
		return secret, nil
	}
	return "", fmt.Errorf("fill in “%s”", guide.Secret.Label)
}

// typedCredentials reads the form that gives all of a source's credentials at once.
func typedCredentials(r *http.Request, guide pages.ProviderGuide) (c source.Credentials, err error) {
	pollOnly := typedSourceForm(r).PollOnly
	c.API = typedAPI(r, guide, c)
	if (pollOnly || guide.MakesSecret()) && c.API == (provider.API{}) {
		return c, errors.New("fill in the API credentials, without which this source can learn of no call")
	}
	if pollOnly {
		return c, nil
	}
	secret, err := typedSecret(r, guide)
	c.Secrets = []string{secret}
	return c, err
}

func (s *Handlers) sourceAddPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	return s.drawSourceAdd(w, r, v, nil)
}

func (s *Handlers) drawSourceAdd(w http.ResponseWriter, r *http.Request, v auth.Viewer, refusal error) error {
	guide := pages.GuideFor(r.PathValue("provider"))
	if guide.Name == "" {
		return server.ErrNotFound
	}
	frame, status, err := s.setupFrame(r, v, "Connect "+guide.Title, refusal)
	if err != nil {
		return err
	}
	frame.Result.Error = guide.InFormWords(frame.Result.Error)
	form := typedSourceForm(r)
	if _, taken := s.Sources.Find(guide.Name); !taken {
		form.Name = cmp.Or(form.Name, guide.Name)
	}
	form.Sites = servedSites(s.Practice.Current(), func(site practice.Site) bool { return slices.Contains(r.PostForm["site"], site.Slug) })
	view := pages.SourceAddView{
		SetupFrame: frame, Guide: guide, Form: form, Warnings: s.sourceWarnings(r.Context(), s.Sources.Current()...),
		HookBase: source.Source{Provider: s.SourceRegistry.Providers[guide.Name]}.HookURL(s.PublicURL.String()),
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
		sources, err := s.SourceRegistry.List(ctx, e.Queries())
		switch {
		case err != nil:
			return err
		case slices.ContainsFunc(sources, source.Source.KeyMissing):
			return errKeyAway
		case slices.ContainsFunc(sources, func(other source.Source) bool { return other.Name == added.Name }):
			return errors.New("another source has that name; choose a different one")
		}
		if added.Credentials, err = typedCredentials(r, guideOf(added)); err != nil {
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
		return errors.New("one of those sites has been removed; choose again")
	}
	return e.SetSourceSites(r.Context(), src.ID, ids, s.Now())
}
