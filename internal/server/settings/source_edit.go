package settings

import (
	"fmt"
	"strconv"

	"callvault/internal/ingest/source"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/server"
	"callvault/internal/vault"
	"callvault/web/templates"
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
	err := h.editSource(f, ": "+what, func(e *practice.Editor, src source.Source) error {
		if src.KeyMissing() {
			return errKeyMissing
		}
		if err := change(e, &src); err != nil {
			return err
		}
		return h.SourceRegistry.Change(f.Context(), e, src)
	})
	if err != nil {
		return h.drawSource(f, err)
	}
	return f.Finish(templates.SourcePath(f.R.PathValue("source")), news)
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
