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
	"callvault/internal/platform/refusal"
	"callvault/web/templates"
)

// ProblemError is an error whose words are safe to show. The text of any other
// error goes only to the log.
type ProblemError struct {
	Status int
	Title  string
	Detail string
}

func NewProblem(status int, title, detail string) *ProblemError {
	return &ProblemError{status, title, detail}
}

func (p *ProblemError) Error() string { return p.Detail }

var (
	errSignedOut = NewProblem(http.StatusUnauthorized, "Not signed in",
		"Send a valid token as `Authorization: Bearer TOKEN`, or sign in.")
	ErrForbidden = NewProblem(http.StatusForbidden, "Not allowed",
		"Your role does not include this. An administrator can change that.")
	ErrSiteForbidden = NewProblem(http.StatusForbidden, "Not allowed",
		"That site is not one of yours. An administrator can change that.")
	errCrossOrigin = NewProblem(http.StatusForbidden, "Request refused",
		"This request came from another website. Open Callvault itself and try again.")
	ErrNotFound = NewProblem(http.StatusNotFound, "Not found",
		"There is nothing at this address.")
	errWrongMethod = NewProblem(http.StatusMethodNotAllowed, "Wrong method",
		"This address does not take that kind of request.")
	errTooLarge = NewProblem(http.StatusRequestEntityTooLarge, "Too large",
		"The request is larger than Callvault accepts.")
	ErrInternal = NewProblem(http.StatusInternalServerError, "Something went wrong",
		"Callvault could not do that. The cause is in its log.")
	ErrUnavailable = NewProblem(http.StatusServiceUnavailable, "Callvault cannot read its database",
		"The database is not answering. The phones are not affected. Try again in a moment.")
)

// BadRequest blames the request. The detail is shown, so it names the parameter and the cure.
func BadRequest(detail string) error {
	return NewProblem(http.StatusBadRequest, "That request does not make sense", detail)
}

// fail is the one place where an error becomes a status code and a message.
func (s *Server) fail(w http.ResponseWriter, r *http.Request, v auth.Viewer, err error) {
	p := ProblemOf(err)
	if trouble := s.Unusable(); trouble != nil && p.Status >= http.StatusInternalServerError {
		p = NewProblem(http.StatusServiceUnavailable, "Callvault needs its administrator", trouble.Public()+" The phones are not affected.")
	}
	// Every open page asks every few seconds, which would bury the log in an outage.
	routine := p.Status == http.StatusServiceUnavailable && r.URL.Path == idlePath
	if p.Status >= http.StatusInternalServerError && !routine && !errors.Is(r.Context().Err(), context.Canceled) {
		// The pattern and not the URL, which may hold a caller's number.
		s.Log.Error("request failed", "route", r.Pattern, "status", p.Status, "error", err)
	}
	if (p == errSignedOut || p == errLocked) && !wantsJSON(r) {
		http.Redirect(w, r, loginPath(r, p == errLocked), http.StatusSeeOther)
		return
	}
	switch p.Status {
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
		sendText(w, p.Status, p.Detail)
	}
}

func sendProblem(w http.ResponseWriter, r *http.Request, v auth.Viewer, p *ProblemError) error {
	if wantsJSON(r) {
		return SendJSON(w, p.Status, map[string]string{"error": p.Detail})
	}
	return Render(w, r, p.Status, templates.Problem(templates.ProblemView{
		Frame: FrameFor(v), Status: p.Status, Title: p.Title, Detail: p.Detail,
	}))
}

func ProblemOf(err error) *ProblemError {
	if p, ok := errors.AsType[*ProblemError](err); ok {
		return p
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errTooLarge
	}
	if refused, ok := refusal.As(err); ok && refused.Kind == refusal.KindInvalid {
		return NewProblem(http.StatusBadRequest, "That request does not make sense", refused.Message)
	}
	switch {
	case errors.Is(err, auth.ErrLocked):
		return errLocked
	case errors.Is(err, auth.ErrAnonymous):
		return errSignedOut
	case IsOutage(err):
		return ErrUnavailable
	default:
		return ErrInternal
	}
}

// IsOutage tells a database that is away, frozen or full from a fault in our code.
func IsOutage(err error) bool {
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
	_, bearer := BearerToken(r)
	return bearer || strings.HasSuffix(r.URL.Path, "/ws") || r.URL.Path == idlePath || r.URL.Path == MetricsPath || strings.HasPrefix(r.URL.Path, "/api/")
}

func loginPath(r *http.Request, locked bool) string {
	page := "/login"
	if locked {
		page = LockedPath
	}
	if r.Method != http.MethodGet {
		return page
	}
	return WithNext(page, r.URL.RequestURI())
}

const MetricsPath = "/metrics"
