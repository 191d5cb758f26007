package people

import (
	"errors"
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/server"
	"callvault/internal/server/settings"
	"callvault/internal/server/settings/setup"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
	settingspages "callvault/web/templates/settings"
)

var errDeadLink = server.NewProblem(http.StatusNotFound, "This link no longer works",
	"It ends when the first account is made, or after seven days. Sign in if you have an account. If nobody has one, restart Callvault, and it prints a new link.")

func deadLinkAsProblem(err error) error {
	if errors.Is(err, setup.ErrDeadLink) {
		return errDeadLink
	}
	return err
}

func (s *Handlers) welcomePage(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if err := s.Welcome.Check(r.Context(), r.PathValue("secret")); err != nil {
		return deadLinkAsProblem(err)
	}
	return server.Render(w, r, http.StatusOK, pages.Welcome(pages.WelcomeView{}))
}

func (s *Handlers) welcomeAdmin(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	secret, email, password := r.PathValue("secret"), settings.TypedIn(r, "email"), r.PostForm.Get("password")
	// Checked first without the lock, so that a stranger never waits for it.
	err := s.Welcome.Check(r.Context(), secret)
	if err == nil && password != r.PostForm.Get("again") {
		err = errors.New("the two passwords differ; type them again")
	}
	if err == nil {
		err = s.Welcome.CreateAdmin(r.Context(), secret, email, password)
	}
	if err = deadLinkAsProblem(err); err != nil {
		if !settings.BlamesTheForm(err) {
			return err
		}
		return server.Render(w, r, http.StatusBadRequest, pages.Welcome(pages.WelcomeView{Email: email, Error: settings.AsSentence(err.Error())}))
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
