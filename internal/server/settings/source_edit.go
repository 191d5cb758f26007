package settings

import (
	"fmt"
	"net/http"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/source"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/server"
	"callvault/internal/vault"
	"callvault/web/templates"
)

// editSource runs an edit on the source in the address, as it stands under the edit's lock.
func (s *Handlers) editSource(r *http.Request, what string, edit func(*practice.Editor, source.Source) error) error {
	return s.EditPractice(r.Context(), func(e *practice.Editor) error {
		sources, err := s.SourceRegistry.List(r.Context(), e.Tx())
		if err != nil {
			return err
		}
		src, err := sourceInPath(r, sources)
		if err != nil {
			return err
		}
		server.AuditDetail(r, "source "+src.Name+what)
		return edit(e, src)
	})
}

// changeCredentials stores a change to a source's credentials, and leads back to its page.
func (s *Handlers) changeCredentials(w http.ResponseWriter, r *http.Request, v auth.Viewer, what, news string, change func(*practice.Editor, *source.Source) error) error {
	err := s.editSource(r, ": "+what, func(e *practice.Editor, src source.Source) error {
		if src.KeyMissing() {
			return errKeyAway
		}
		if err := change(e, &src); err != nil {
			return err
		}
		return s.SourceRegistry.Change(r.Context(), e, src)
	})
	if err != nil {
		return s.drawSource(w, r, v, err, "")
	}
	return onwardTo(w, r, templates.SourcePath(r.PathValue("source")), news)
}

func (s *Handlers) sourceSetAPI(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	return s.changeCredentials(w, r, v, "API credentials", "source-saved", func(_ *practice.Editor, src *source.Source) error {
		if src.SetAPI(typedAPI(r), ""); !src.Reconciled() {
			return refusal.Invalid("fill in the API credentials")
		}
		return nil
	})
}

func (s *Handlers) sourceDropAPI(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	return s.changeCredentials(w, r, v, "API credentials removed", "source-saved", func(_ *practice.Editor, src *source.Source) error {
		src.Credentials.API = provider.API{}
		return nil
	})
}

func (s *Handlers) sourceAddSecret(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	return s.changeCredentials(w, r, v, "secret added", "secret-added", func(_ *practice.Editor, src *source.Source) error {
		return src.AddSecret(TypedIn(r, "secret"))
	})
}

func (s *Handlers) sourceRetireSecret(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	return s.changeCredentials(w, r, v, "secret retired", "secret-retired", func(e *practice.Editor, src *source.Source) error {
		// Secrets are known only by position, which means another one after any change. The edit itself counts as one.
		position, err := strconv.Atoi(TypedIn(r, "position"))
		if err != nil || TypedIn(r, "revision") != fmt.Sprint(e.Before.Revision-1) {
			return refusal.Invalid("the settings changed while that page was open, so nothing was retired; check the list and try again")
		}
		return src.Credentials.RetireSecret(position)
	})
}

func (s *Handlers) sourceReenter(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	return s.changeCredentials(w, r, v, "secrets entered again", "source-saved", func(_ *practice.Editor, src *source.Source) error {
		if src.Locked == nil {
			return refusal.Invalid("its secrets can be read again, so they were left as they are")
		}
		return enterTyped(r, src)
	})
}

func (s *Handlers) sourceSetSites(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	err := s.editSource(r, ": sites", func(e *practice.Editor, src source.Source) error { return s.serveTypedSites(r, e, src) })
	if err != nil {
		return s.drawSource(w, r, v, err, "")
	}
	return onwardTo(w, r, templates.SourcePath(r.PathValue("source")), "source-saved")
}

func (s *Handlers) sourceRemove(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	err := s.editSource(r, "", func(e *practice.Editor, src source.Source) error {
		return s.SourceRegistry.Remove(r.Context(), e, src.ID, s.Now())
	})
	if err != nil {
		return err
	}
	return onwardTo(w, r, string(templates.TabSources), "source-removed")
}

func (s *Handlers) sourcesForget(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	err := s.EditPractice(r.Context(), func(e *practice.Editor) error { return s.SourceRegistry.Keyring.ForgetLocked(r.Context(), e.Tx()) })
	if err != nil {
		return s.drawSources(w, r, v, err)
	}
	return onwardTo(w, r, string(templates.TabSources), "forgotten")
}

func (s *Handlers) sourceTest(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	src, err := s.storedSource(r)
	if err != nil {
		return err
	}
	server.AuditDetail(r, "source "+src.Name)
	if !src.Reconciled() {
		return s.drawSource(w, r, v, refusal.Invalid("there are no API credentials to test"), "")
	}
	if err := s.TrySource(r.Context(), src); server.IsDatabaseError(err) {
		return err
	} else if err != nil {
		// Not wrapped: a provider that cannot be reached must not pass for our database.
		return s.drawSource(w, r, v, refusal.Invalid("the test failed: %s", vault.CleanText(err.Error(), 400)), "")
	}
	return s.drawSource(w, r, v, nil, "The test passed: "+src.Provider.Info().Title+" accepted the credentials and let Callvault read its calls.")
}
