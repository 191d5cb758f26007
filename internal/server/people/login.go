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
	"callvault/internal/server"
	pages "callvault/web/templates/people"
)

// codePath is the second step of a sign-in.
const codePath = "/login/code"

func (s *Handlers) loginForm(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if s.Unusable() != nil {
		return server.ErrUnavailable
	}
	return server.Render(w, r, http.StatusOK, pages.Login(pages.LoginView{Next: SafeNext(r.URL.Query().Get("next")), NoUsers: s.Welcome.Awaited(r.Context())}))
}

func (s *Handlers) login(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if err := server.ParseForm(r); err != nil {
		return err
	}
	email, next := r.PostForm.Get("email"), SafeNext(r.Form.Get("next"))
	err := s.Sessions.SignIn(w, r, email, r.PostForm.Get("password"))
	server.AuditActor(r, s.Sessions.KnownEmail(r.Context(), email))
	if leadOn(w, r, err, next) {
		return nil
	}
	status, message := signInRefusal(w, r, err, "That e-mail address and password do not match.")
	if status == 0 {
		return err
	}
	return server.Render(w, r, status, pages.Login(pages.LoginView{Email: strings.ToValidUTF8(email, ""), Next: next, Error: message}))
}

// leadOn follows a password that was accepted, and reports whether it was.
func leadOn(w http.ResponseWriter, r *http.Request, err error, next string) bool {
	if errors.Is(err, auth.ErrCodeNeeded) {
		server.AuditDetail(r, "password accepted, code still to come")
		next = server.WithNext(codePath, next)
	} else if err != nil {
		return false
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
	return true
}

func (s *Handlers) codeForm(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return server.Render(w, r, http.StatusOK, pages.LoginCode(pages.LoginView{Next: SafeNext(r.URL.Query().Get("next"))}))
}

func (s *Handlers) giveCode(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if err := server.ParseForm(r); err != nil {
		return err
	}
	view := pages.LoginView{Next: SafeNext(r.Form.Get("next"))}
	email, err := s.Sessions.GiveCode(w, r, r.PostForm.Get("code"))
	server.AuditActor(r, email)
	if leadOn(w, r, err, view.Next) {
		return nil
	}
	if errors.Is(err, auth.ErrAnonymous) {
		view.Error = "That took too long. Start again with your password."
		return server.Render(w, r, http.StatusBadRequest, pages.Login(view))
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

func (s *Handlers) logout(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	// Failing to tell who it was must not keep them signed in.
	lookup, cancel := context.WithTimeout(r.Context(), server.ViewerTimeout)
	defer cancel()
	v, _, _ := s.Sessions.ViewerEvenIfLocked(lookup, r)
	server.AuditActor(r, v.Name)
	if err := s.Sessions.SignOut(w, r); err != nil {
		return err
	}
	http.Redirect(w, r, "/login", http.StatusSeeOther)
	return nil
}

// SafeNext returns next if it is a path on this server, and otherwise the board.
// Browsers take "//host" and "/\host" for other servers.
func SafeNext(next string) string {
	u, err := url.Parse(next)
	if err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(u.Path, `\`) {
		return "/"
	}
	return (&url.URL{Path: path.Clean(u.Path), RawQuery: u.Query().Encode()}).RequestURI()
}
