package people

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
	settingspages "callvault/web/templates/settings"
)

// codePath is the second step of a sign-in.
const codePath = "/login/code"

const tookTooLong = "That took too long. Start again."

func (h *Handlers) loginForm(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if h.Unusable() != nil {
		return server.ErrUnavailable
	}
	return h.drawLogin(w, r, http.StatusOK, pages.LoginView{Next: safeNext(r.URL.Query().Get("next")), NoUsers: h.Welcome.Awaited(r.Context())})
}

func (h *Handlers) login(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	email, next := r.PostForm.Get("email"), safeNext(r.Form.Get("next"))
	err := h.Sessions.SignIn(w, r, email, r.PostForm.Get("password"))
	server.AuditActor(r, h.Sessions.KnownEmail(r.Context(), email))
	if redirectIfAccepted(w, r, err, next) {
		return nil
	}
	status, message := signInRefusal(w, r, err, "That e-mail address and password do not match.")
	if status == 0 {
		return err
	}
	return h.drawLogin(w, r, status, pages.LoginView{Email: strings.ToValidUTF8(email, ""), Next: next, Error: message})
}

// redirectIfAccepted follows a password that was accepted, and reports whether it was.
func redirectIfAccepted(w http.ResponseWriter, r *http.Request, err error, next string) bool {
	if errors.Is(err, auth.ErrCodeNeeded) {
		server.AuditDetail(r, "password accepted, code still to come")
		next = server.WithNext(codePath, next)
	} else if err != nil {
		return false
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
	return true
}

func (h *Handlers) codeForm(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return server.Render(w, r, http.StatusOK, pages.LoginCode(pages.LoginView{Next: safeNext(r.URL.Query().Get("next"))}))
}

func (h *Handlers) giveCode(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	view := pages.LoginView{Next: safeNext(r.Form.Get("next"))}
	email, err := h.Sessions.GiveCode(w, r, r.PostForm.Get("code"))
	server.AuditActor(r, email)
	if redirectIfAccepted(w, r, err, view.Next) {
		return nil
	}
	if errors.Is(err, auth.ErrAnonymous) {
		view.Error = tookTooLong
		return h.drawLogin(w, r, http.StatusBadRequest, view)
	}
	var status int
	if status, view.Error = signInRefusal(w, r, err, ""); status == 0 {
		return err
	}
	return server.Render(w, r, status, pages.LoginCode(view))
}

// signInRefusal words a refused password or code for its form, and for the audit log. The status is 0 for any other error.
func signInRefusal(w http.ResponseWriter, r *http.Request, err error, mismatch string) (status int, message string) {
	if throttled, ok := errors.AsType[*auth.ThrottledError](err); ok {
		seconds := int(math.Ceil(throttled.RetryAfter.Seconds()))
		w.Header().Set("Retry-After", strconv.Itoa(seconds))
		server.AuditDetail(r, "too many failures")
		return http.StatusTooManyRequests, fmt.Sprintf("Too many failed sign-ins. Try again in %d s.", seconds)
	}
	switch {
	case errors.Is(err, auth.ErrWrongPassword):
		server.AuditDetail(r, "wrong password")
		return http.StatusUnauthorized, mismatch
	case errors.Is(err, auth.ErrPasswordsOff):
		server.AuditDetail(r, "passwords are turned off")
		return http.StatusForbidden, "Passwords are turned off here. Sign in with your work account."
	case errors.Is(err, auth.ErrWrongCode):
		server.AuditDetail(r, "wrong code")
		return http.StatusUnauthorized, "That code is wrong, or has been used. Wait for your app’s next one."
	case errors.Is(err, auth.ErrKeyLost):
		server.AuditDetail(r, "the encryption key is lost")
		return http.StatusConflict, "Codes from your app cannot be checked, because the server has lost its encryption key. Use a recovery code, or ask an administrator."
	case errors.Is(err, auth.ErrBusy):
		w.Header().Set("Retry-After", "5")
		return http.StatusTooManyRequests, "Too many people are signing in at once. Try again in a moment."
	default:
		return 0, ""
	}
}

func (h *Handlers) logout(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	// Failing to tell who it was must not keep them signed in.
	lookup, cancel := context.WithTimeout(r.Context(), server.ViewerTimeout+h.Grace)
	defer cancel()
	v, _, _ := h.Sessions.ViewerEvenIfLocked(lookup, r)
	server.AuditActor(r, v.Name)
	if err := h.Sessions.SignOut(w, r); err != nil {
		return err
	}
	return server.Redirect(w, r, "/login")
}

// safeNext returns next if it is a path on this server, and otherwise the board.
// Browsers take "//host" and "/\host" for other servers.
func safeNext(next string) string {
	u, err := url.Parse(next)
	if err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(u.Path, `\`) {
		return "/"
	}
	return (&url.URL{Path: path.Clean(u.Path), RawQuery: u.Query().Encode()}).RequestURI()
}

func (h *Handlers) welcomePage(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if err := h.Welcome.Check(r.Context(), r.PathValue("secret")); err != nil {
		return err
	}
	return server.Render(w, r, http.StatusOK, pages.Welcome(pages.LoginView{}))
}

func (h *Handlers) welcomeAdmin(f *server.Form) error {
	secret, email, password := f.R.PathValue("secret"), f.Trimmed("email"), f.Value("password")
	// Checked first without the lock, so that a stranger never waits for it.
	err := h.Welcome.Check(f.Context(), secret)
	if err == nil && password != f.Value("again") {
		err = refusal.Invalid("the two passwords differ; type them again")
	}
	if err == nil {
		err = h.Welcome.CreateAdmin(f.Context(), secret, email, f.Value("name"), password)
	}
	if err != nil {
		status, result, err := server.FormResult(err)
		if err != nil {
			return err
		}
		return server.Render(f.W, f.R, status, pages.Welcome(pages.LoginView{Email: email, Name: f.Typed("name"), Error: result.Error}))
	}
	server.AuditActor(f.R, h.Sessions.KnownEmail(f.Context(), email))
	next := string(templates.TabSites)
	if len(h.Practice.Current().Sites()) == 0 {
		next = settingspages.AddSitePath
	}
	if err := h.Sessions.SignIn(f.W, f.R, email, password); err != nil {
		h.Log.Warn("the first admin was made, but must sign in by hand", "error", err)
	}
	return server.Redirect(f.W, f.R, next)
}
