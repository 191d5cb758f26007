package server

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
	"callvault/internal/server/once"
	"callvault/web/templates"
)

// codePath is the second step of a sign-in.
const codePath = "/login/code"

func (s *Server) loginForm(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if s.Unusable() != nil {
		return errUnavailable
	}
	return render(w, r, http.StatusOK, templates.Login(templates.LoginView{Next: safeNext(r.URL.Query().Get("next")), NoUsers: s.Welcome.Awaited(r.Context())}))
}

func (s *Server) login(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if err := parseForm(r); err != nil {
		return err
	}
	email, next := r.PostForm.Get("email"), safeNext(r.Form.Get("next"))
	err := s.sessions.SignIn(w, r, email, r.PostForm.Get("password"))
	auditActor(r, s.sessions.KnownEmail(r.Context(), email))
	if leadOn(w, r, err, next) {
		return nil
	}
	status, message := signInRefusal(w, r, err, "That e-mail address and password do not match.")
	if status == 0 {
		return err
	}
	return render(w, r, status, templates.Login(templates.LoginView{Email: strings.ToValidUTF8(email, ""), Next: next, Error: message}))
}

// leadOn follows a password that was accepted, and reports whether it was.
func leadOn(w http.ResponseWriter, r *http.Request, err error, next string) bool {
	if errors.Is(err, auth.ErrCodeNeeded) {
		auditDetail(r, "password accepted, code still to come")
		next = withNext(codePath, next)
	} else if err != nil {
		return false
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
	return true
}

func (s *Server) codeForm(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return render(w, r, http.StatusOK, templates.LoginCode(templates.LoginView{Next: safeNext(r.URL.Query().Get("next"))}))
}

func (s *Server) giveCode(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if err := parseForm(r); err != nil {
		return err
	}
	view := templates.LoginView{Next: safeNext(r.Form.Get("next"))}
	email, err := s.sessions.GiveCode(w, r, r.PostForm.Get("code"))
	auditActor(r, email)
	if leadOn(w, r, err, view.Next) {
		return nil
	}
	if errors.Is(err, auth.ErrAnonymous) {
		view.Error = "That took too long. Start again with your password."
		return render(w, r, http.StatusBadRequest, templates.Login(view))
	}
	var status int
	if status, view.Error = signInRefusal(w, r, err, ""); status == 0 {
		return err
	}
	return render(w, r, status, templates.LoginCode(view))
}

// signInRefusal words a refused password or code for its form, and for the audit log. The status is 0 for any other error.
func signInRefusal(w http.ResponseWriter, r *http.Request, err error, mismatch string) (status int, message string) {
	if throttled, ok := errors.AsType[*auth.ThrottledError](err); ok {
		seconds := int(math.Ceil(throttled.RetryAfter.Seconds()))
		w.Header().Set("Retry-After", strconv.Itoa(seconds))
		auditDetail(r, "too many failures")
		return http.StatusTooManyRequests, fmt.Sprintf("Too many failed sign-ins. Try again in %d s.", seconds)
	}
	switch {
	case errors.Is(err, auth.ErrWrongPassword):
		auditDetail(r, "wrong password")
		return http.StatusUnauthorized, mismatch
	case errors.Is(err, auth.ErrWrongCode):
		auditDetail(r, "wrong code")
		return http.StatusUnauthorized, "That code is wrong, or has been used. Wait for your app’s next one."
	case errors.Is(err, auth.ErrKeyLost):
		auditDetail(r, "the encryption key is lost")
		return http.StatusConflict, "Codes from your app cannot be checked, because the server has lost its encryption key. Use a recovery code, or ask an administrator."
	case errors.Is(err, auth.ErrBusy):
		w.Header().Set("Retry-After", "5")
		return http.StatusTooManyRequests, "Too many people are signing in at once. Try again in a moment."
	default:
		return 0, ""
	}
}

func (s *Server) logout(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	// Failing to tell who it was must not keep them signed in.
	lookup, cancel := context.WithTimeout(r.Context(), viewerTimeout)
	defer cancel()
	v, _, _ := s.sessions.Holder(lookup, r)
	auditActor(r, v.Name)
	if err := s.sessions.SignOut(w, r); err != nil {
		return err
	}
	http.Redirect(w, r, "/login", http.StatusSeeOther)
	return nil
}

// parseForm fills r.Form, and blames the request if it cannot.
func parseForm(r *http.Request) error {
	err := r.ParseForm()
	// That field is the guard's, and some handlers take every field as theirs.
	r.PostForm.Del(once.Field)
	r.Form.Del(once.Field)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err == nil || tooLarge {
		return err
	}
	return badRequest("The form could not be read. Reload the page and try again.")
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
