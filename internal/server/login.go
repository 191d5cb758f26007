package server

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"callvault/internal/auth"
	"callvault/web/templates"
)

func (s *Server) loginForm(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return render(w, r, http.StatusOK, templates.Login(templates.LoginView{Next: safeNext(r.URL.Query().Get("next"))}))
}

func (s *Server) login(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if err := parseForm(r); err != nil {
		return err
	}
	email, next := r.PostForm.Get("email"), safeNext(r.Form.Get("next"))
	err := s.sessions.SignIn(w, r, email, r.PostForm.Get("password"))
	if err == nil {
		http.Redirect(w, r, next, http.StatusSeeOther)
		return nil
	}
	status, message := signInRefusal(w, err, "That e-mail address and password do not match.")
	if status == 0 {
		return err
	}
	return render(w, r, status, templates.Login(templates.LoginView{Email: strings.ToValidUTF8(email, ""), Next: next, Error: message}))
}

// signInRefusal words a refused password for its form. The status is 0 for any other error.
func signInRefusal(w http.ResponseWriter, err error, mismatch string) (status int, message string) {
	if throttled, ok := errors.AsType[*auth.ThrottledError](err); ok {
		seconds := int(math.Ceil(throttled.RetryAfter.Seconds()))
		w.Header().Set("Retry-After", strconv.Itoa(seconds))
		return http.StatusTooManyRequests, fmt.Sprintf("Too many failed sign-ins. Try again in %d s.", seconds)
	}
	switch {
	case errors.Is(err, auth.ErrWrongPassword):
		return http.StatusUnauthorized, mismatch
	case errors.Is(err, auth.ErrBusy):
		w.Header().Set("Retry-After", "5")
		return http.StatusTooManyRequests, "Too many people are signing in at once. Try again in a moment."
	default:
		return 0, ""
	}
}

func (s *Server) logout(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if err := s.sessions.SignOut(w, r); err != nil {
		return err
	}
	http.Redirect(w, r, "/login", http.StatusSeeOther)
	return nil
}

// parseForm fills r.Form, and blames the request if it cannot.
func parseForm(r *http.Request) error {
	err := r.ParseForm()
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
