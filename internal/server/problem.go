package server

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"callvault/internal/access/auth"
	"callvault/web/templates"
)

// problemError is an error whose words are safe to show. The text of any other
// error goes only to the log.
type problemError struct {
	status int
	title  string
	detail string
}

func (p *problemError) Error() string { return p.detail }

var (
	errSignedOut = &problemError{http.StatusUnauthorized, "Not signed in",
		"Send a valid token as `Authorization: Bearer TOKEN`, or sign in."}
	errForbidden = &problemError{http.StatusForbidden, "Not allowed",
		"Your role does not include this. An administrator can change that."}
	errSiteForbidden = &problemError{http.StatusForbidden, "Not allowed",
		"That site is not one of yours. An administrator can change that."}
	errCrossOrigin = &problemError{http.StatusForbidden, "Request refused",
		"This request came from another website. Open Callvault itself and try again."}
	errNotFound = &problemError{http.StatusNotFound, "Not found",
		"There is nothing at this address."}
	errWrongMethod = &problemError{http.StatusMethodNotAllowed, "Wrong method",
		"This address does not take that kind of request."}
	errTooLarge = &problemError{http.StatusRequestEntityTooLarge, "Too large",
		"The request is larger than Callvault accepts."}
	errInternal = &problemError{http.StatusInternalServerError, "Something went wrong",
		"Callvault could not do that. The cause is in its log."}
	errUnavailable = &problemError{http.StatusServiceUnavailable, "Callvault cannot read its database",
		"The database is not answering. The phones are not affected. Try again in a moment."}
)

// badRequest blames the request. The detail is shown, so it names the parameter and the cure.
func badRequest(detail string) error {
	return &problemError{http.StatusBadRequest, "That request does not make sense", detail}
}

// fail is the one place where an error becomes a status code and a message.
func (s *Server) fail(w http.ResponseWriter, r *http.Request, v auth.Viewer, err error) {
	p := problemOf(err)
	if trouble := s.Unusable(); trouble != nil && p.status >= http.StatusInternalServerError {
		p = &problemError{http.StatusServiceUnavailable, "Callvault needs its administrator", trouble.Public() + " The phones are not affected."}
	}
	// Every open page asks every few seconds, which would bury the log in an outage.
	routine := p.status == http.StatusServiceUnavailable && r.URL.Path == idlePath
	if p.status >= http.StatusInternalServerError && !routine && !errors.Is(r.Context().Err(), context.Canceled) {
		// The pattern and not the URL, which may hold a caller's number.
		s.Log.Error("request failed", "route", r.Pattern, "status", p.status, "error", err)
	}
	if (p == errSignedOut || p == errLocked) && !wantsJSON(r) {
		http.Redirect(w, r, loginPath(r, p == errLocked), http.StatusSeeOther)
		return
	}
	switch p.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "5")
		if r.Method == http.MethodGet && !wantsJSON(r) {
			w.Header().Set("Refresh", "5") // A screen that nobody is watching must come back by itself.
		}
	}
	if err := sendProblem(w, r, v, p); err != nil {
		s.Log.Error("error page failed", "route", r.Pattern, "error", err)
		sendText(w, p.status, p.detail)
	}
}

func sendProblem(w http.ResponseWriter, r *http.Request, v auth.Viewer, p *problemError) error {
	if wantsJSON(r) {
		return sendJSON(w, p.status, map[string]string{"error": p.detail})
	}
	return render(w, r, p.status, templates.Problem(templates.ProblemView{
		Frame: frameFor(v), Status: p.status, Title: p.title, Detail: p.detail,
	}))
}

func problemOf(err error) *problemError {
	if p, ok := errors.AsType[*problemError](err); ok {
		return p
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errTooLarge
	}
	switch {
	case errors.Is(err, auth.ErrLocked):
		return errLocked
	case errors.Is(err, auth.ErrAnonymous):
		return errSignedOut
	case isOutage(err):
		return errUnavailable
	default:
		return errInternal
	}
}

// isOutage tells a database that is away, frozen or full from a fault in our code.
func isOutage(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch pgErr.Code[:2] {
		case "08", "25", "53", "57", "58": // connection, read-only, resources, shutdown or timeout, system
			return true
		}
		return false
	}
	_, network := errors.AsType[net.Error](err) // A passed deadline is one too.
	return network || pgconn.SafeToRetry(err) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// wantsJSON reports whether a program is asking, for which a redirect or a page is no use.
func wantsJSON(r *http.Request) bool {
	_, bearer := bearerToken(r)
	return bearer || strings.HasSuffix(r.URL.Path, "/ws") || r.URL.Path == idlePath || r.URL.Path == metricsPath || strings.HasPrefix(r.URL.Path, "/api/")
}

func loginPath(r *http.Request, locked bool) string {
	page := "/login"
	if locked {
		page = lockedPath
	}
	if r.Method != http.MethodGet {
		return page
	}
	return withNext(page, r.URL.RequestURI())
}
