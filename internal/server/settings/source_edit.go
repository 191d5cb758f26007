package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"callvault/internal/ingest/source"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/server"
	"callvault/internal/server/settings/setup"
	"callvault/internal/vault"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

// editSource runs an edit on the source in the address, as it stands under the edit's lock.
func (h *Handlers) editSource(f *server.Form, what string, edit func(*practice.Editor, source.Source) error) error {
	return h.EditPractice(f.Context(), func(e *practice.Editor) error {
		sources, err := h.SourceRegistry.List(f.Context(), e.Tx())
		if err != nil {
			return err
		}
		src, err := sourceInPath(f.R, sources)
		if err != nil {
			return err
		}
		server.AuditDetail(f.R, "source "+src.Name+what)
		return edit(e, src)
	})
}

// changeCredentials stores a change to a source's credentials, and leads back to its page.
func (h *Handlers) changeCredentials(f *server.Form, what, news string, change func(*practice.Editor, *source.Source) error) error {
	var changed source.Source
	secretAdded := false
	err := h.editSource(f, ": "+what, func(e *practice.Editor, src source.Source) error {
		if src.KeyMissing() {
			return errKeyMissing
		}
		had := len(src.Credentials.Secrets)
		if err := change(e, &src); err != nil {
			return err
		}
		changed, secretAdded = src, len(src.Credentials.Secrets) > had
		changed.Locked = nil
		return h.SourceRegistry.Change(f.Context(), e, src)
	})
	if err != nil {
		return h.drawSource(f, err)
	}
	return h.finishSource(f, changed, secretAdded, news)
}

func (h *Handlers) sourceSetAPI(f *server.Form) error {
	return h.changeCredentials(f, "API credentials", "source-saved", func(_ *practice.Editor, src *source.Source) error {
		if src.SetAPI(typedAPI(f), ""); !src.Reconciled() {
			return refusal.Invalid("fill in the API credentials")
		}
		return nil
	})
}

func (h *Handlers) sourceDropAPI(f *server.Form) error {
	return h.changeCredentials(f, "API credentials removed", "source-saved", func(_ *practice.Editor, src *source.Source) error {
		src.Credentials.API = provider.API{}
		return nil
	})
}

func (h *Handlers) sourceAddSecret(f *server.Form) error {
	return h.changeCredentials(f, "secret added", "secret-added", func(_ *practice.Editor, src *source.Source) error {
		return src.AddSecret(f.Trimmed("secret"))
	})
}

func (h *Handlers) sourceRetireSecret(f *server.Form) error {
	return h.changeCredentials(f, "secret retired", "secret-retired", func(e *practice.Editor, src *source.Source) error {
		// Secrets are known only by position, which means another one after any change. The edit itself counts as one.
		position, err := strconv.Atoi(f.Trimmed("position"))
		if err != nil || f.Trimmed("revision") != fmt.Sprint(e.Before.Revision-1) {
			return refusal.Invalid("the settings changed while that page was open, so nothing was retired; check the list and try again")
		}
		return src.Credentials.RetireSecret(position)
	})
}

func (h *Handlers) sourceReenter(f *server.Form) error {
	return h.changeCredentials(f, "secrets entered again", "source-saved", func(_ *practice.Editor, src *source.Source) error {
		if src.Locked == nil {
			return refusal.Invalid("its secrets can be read again, so they were left as they are")
		}
		return enterTyped(f, src)
	})
}

func (h *Handlers) sourceSetSites(f *server.Form) error {
	err := h.editSource(f, ": sites", func(e *practice.Editor, src source.Source) error { return h.serveTypedSites(f, e, src) })
	if err != nil {
		return h.drawSource(f, err)
	}
	return f.Finish(templates.SourcePath(f.R.PathValue("source")), "source-saved")
}

func (h *Handlers) sourceRemove(f *server.Form) error {
	err := h.editSource(f, "", func(e *practice.Editor, src source.Source) error {
		return h.SourceRegistry.Remove(f.Context(), e, src.ID, h.Now())
	})
	if err != nil {
		return err
	}
	return f.Finish(string(templates.TabSources), "source-removed")
}

func (h *Handlers) sourcesForget(f *server.Form) error {
	err := h.EditPractice(f.Context(), func(e *practice.Editor) error { return h.SourceRegistry.Keyring.ForgetLocked(f.Context(), e.Tx()) })
	if err != nil {
		return h.drawSources(f, err)
	}
	return f.Finish(string(templates.TabSources), "forgotten")
}

func (h *Handlers) sourceTest(f *server.Form) error {
	src, err := h.storedSource(f.R)
	if err != nil {
		return err
	}
	server.AuditDetail(f.R, "source "+src.Name)
	if !src.Reconciled() {
		return h.drawSource(f, refusal.Invalid("there are no API credentials to test"))
	}
	if err := h.TrySource(f.Context(), src); server.IsDatabaseError(err) {
		return err
	} else if err != nil {
		// Not wrapped: a provider that cannot be reached must not pass for our database.
		return h.drawSource(f, refusal.Invalid("the test failed: %s", vault.CleanText(err.Error(), 400)))
	}
	f.Result.Done = "The test passed: " + src.Provider.Info().Title + " accepted the credentials and let Callvault read its calls."
	return h.drawSource(f, nil)
}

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
	view.Warnings.Address = setup.AddressFaultFor(info, h.PublicURL)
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
	return h.finishSource(f, added, true, "source-added")
}

// finishSource leads to a source's page after a change. A secret that was made up for the admin is never
// shown again, so then the page is the reply.
func (h *Handlers) finishSource(f *server.Form, src source.Source, secretAdded bool, news string) error {
	if !secretAdded || f.Trimmed("secret") != "" || src.Provider.Info().NewSecret == nil || !src.HasWebhooks() {
		return f.Finish(templates.SourcePath(src.Name), news)
	}
	f.Result.Done = doneMessages[news]
	return h.drawSourceWith(f, src, nil, src.Credentials.Secrets[len(src.Credentials.Secrets)-1])
}

func (h *Handlers) serveTypedSites(f *server.Form, e *practice.Editor, src source.Source) error {
	ids, err := e.Before.SiteIDs(f.R.PostForm["site"])
	if err != nil {
		return refusal.Invalid("one of those sites has been removed; choose again")
	}
	return e.SetSourceSites(f.Context(), src.ID, ids, h.Now())
}
