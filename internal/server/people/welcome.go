package people

import (
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
	"callvault/internal/server/settings"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
	settingspages "callvault/web/templates/settings"
)

func (s *Handlers) welcomePage(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if err := s.Welcome.Check(r.Context(), r.PathValue("secret")); err != nil {
		return err
	}
	return server.Render(w, r, http.StatusOK, pages.Welcome(pages.WelcomeView{}))
}

func (s *Handlers) welcomeAdmin(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	secret, email, password := r.PathValue("secret"), settings.TypedIn(r, "email"), r.PostForm.Get("password")
	// Checked first without the lock, so that a stranger never waits for it.
	err := s.Welcome.Check(r.Context(), secret)
	if err == nil && password != r.PostForm.Get("again") {
		err = refusal.Invalid("the two passwords differ; type them again")
	}
	if err == nil {
		err = s.Welcome.CreateAdmin(r.Context(), secret, email, password)
	}
	if err != nil {
		status, result, err := server.FormResult(err)
		if err != nil {
			return err
		}
		return server.Render(w, r, status, pages.Welcome(pages.WelcomeView{Email: email, Error: result.Error}))
	}
	server.AuditActor(r, s.Sessions.KnownEmail(r.Context(), email))
	next := string(templates.TabSites)
	if len(s.Practice.Current().Sites()) == 0 {
		next = settingspages.AddSitePath
	}
	if err := s.Sessions.SignIn(w, r, email, password); err != nil {
		s.Log.Warn("the first admin was made, but must sign in by hand", "error", err)
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
	return nil
}
