package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/server/format"
	"callvault/web/templates"
)

// ProblemError is what a failed request is answered with. A handler returns a refusal instead,
// unless the fault is the server's or HTTP's. The text of any other error goes only to the log.
type ProblemError struct {
	Status int
	Title  string
	Detail string
}

func (p *ProblemError) Error() string { return p.Detail }

// The answers that several routes share.
var (
	errSignedOut = &ProblemError{http.StatusUnauthorized, "Not signed in",
		"Send a valid token as `Authorization: Bearer TOKEN`, or sign in."}
	errTokenExpired = &ProblemError{http.StatusUnauthorized, "Token expired",
		"This token has expired. An administrator can renew it under Settings, Links and tokens."}
	errTwoStepNeeded = &ProblemError{http.StatusUnauthorized, "Two-step sign-in is required",
		"Set up two-step sign-in at " + TwoStepPath + " first."}
	ErrForbidden     = refusal.Forbidden("Your role does not include this. An administrator can change that.")
	ErrSiteForbidden = refusal.Forbidden("That site is not one of yours. An administrator can change that.")
	errCrossOrigin   = refusal.Forbidden("This request came from another website. Open Callvault itself and try again.").
				Titled("Request refused")
	ErrNotFound    = refusal.NotFound("There is nothing at this address.")
	errWrongMethod = &ProblemError{http.StatusMethodNotAllowed, "Wrong method",
		"This address does not take that kind of request."}
	errTooLarge = refusal.TooLarge("The request is larger than Callvault accepts.")
	errInternal = &ProblemError{http.StatusInternalServerError, "Something went wrong",
		"Callvault could not do that. The cause is in its log."}
	ErrUnavailable = &ProblemError{http.StatusServiceUnavailable, "Callvault cannot read its database",
		"The database is not answering. The phones are not affected. Try again in a moment."}
)

// TwoStepPath is where someone sets up the two-step sign-in that their role requires.
const TwoStepPath = "/login/two-step"

// waysIn has the page to which a browser is sent in place of each of these answers.
var waysIn = map[*ProblemError]string{errSignedOut: "/login", errLocked: LockedPath, errTwoStepNeeded: TwoStepPath}

// refusalReplies has the status and the default title for each kind of refusal.
var refusalReplies = map[refusal.Kind]ProblemError{
	refusal.KindInvalid:   {Status: http.StatusBadRequest, Title: "That request does not make sense"},
	refusal.KindForbidden: {Status: http.StatusForbidden, Title: "Not allowed"},
	refusal.KindNotFound:  {Status: http.StatusNotFound, Title: "Not found"},
	refusal.KindConflict:  {Status: http.StatusConflict, Title: "That cannot be done now"},
	refusal.KindGone:      {Status: http.StatusGone, Title: "Gone"},
	refusal.KindTooLarge:  {Status: http.StatusRequestEntityTooLarge, Title: "Too large"},
	refusal.KindTooMany:   {Status: http.StatusTooManyRequests, Title: "Too many requests"},
}

// fail answers a request whose handler returned an error.
func (s *Server) fail(w http.ResponseWriter, r *http.Request, v auth.Viewer, err error) {
	p := ProblemOf(err)
	if trouble := s.Unusable(); trouble != nil && p.Status >= http.StatusInternalServerError {
		p = &ProblemError{http.StatusServiceUnavailable, "Callvault needs its administrator", trouble.Public() + " The phones are not affected."}
	}
	// Every open page asks every few seconds, which would bury the log in an outage.
	routine := p.Status == http.StatusServiceUnavailable && r.URL.Path == idlePath
	if p.Status >= http.StatusInternalServerError && !routine && !errors.Is(r.Context().Err(), context.Canceled) {
		// The pattern and not the URL, which may hold a caller's number.
		s.Log.Error("request failed", "route", r.Pattern, "status", p.Status, "error", err)
	}
	if page, ok := waysIn[p]; ok && !wantsJSON(r) {
		http.Redirect(w, r, leadingBack(r, page), http.StatusSeeOther)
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

// ProblemOf is the one place where an error becomes a status and a message.
func ProblemOf(err error) *ProblemError {
	if p, ok := errors.AsType[*ProblemError](err); ok {
		return p
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = errTooLarge
	}
	if refused, ok := refusal.As(err); ok {
		// What is missing reads like any unknown address, unless its refusal was written as a page.
		if refused.Kind == refusal.KindNotFound && refused.Title == "" {
			refused = ErrNotFound
		}
		p := refusalReplies[refused.Kind]
		return &ProblemError{p.Status, cmp.Or(refused.Title, p.Title), refused.Words()}
	}
	switch {
	case errors.Is(err, auth.ErrLocked):
		return errLocked
	case errors.Is(err, auth.ErrTwoStepNeeded):
		return errTwoStepNeeded
	case errors.Is(err, auth.ErrTokenExpired):
		return errTokenExpired
	case errors.Is(err, auth.ErrAnonymous):
		return errSignedOut
	case IsOutage(err):
		return ErrUnavailable
	default:
		return errInternal
	}
}

// FormRefusal returns the status and the words of a refusal that belongs beside the form
// that was sent. Any other error is the handler's to return.
func FormRefusal(err error) (status int, words string, ok bool) {
	switch p := ProblemOf(err); p.Status {
	case http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusTooManyRequests:
		return p.Status, p.Detail, true
	default:
		return 0, "", false
	}
}

// FormResult is FormRefusal for a page that is drawn with or without a refusal. It passes any other error on.
func FormResult(err error) (status int, result templates.FormResult, other error) {
	if err == nil {
		return http.StatusOK, result, nil
	}
	status, words, ok := FormRefusal(err)
	if !ok {
		return 0, result, err
	}
	return status, templates.FormResult{Error: format.Sentence(words)}, nil
}

// IsDatabaseError reports whether err is PostgreSQL's, whatever else was being asked at the time.
func IsDatabaseError(err error) bool {
	_, unreached := errors.AsType[*pgconn.ConnectError](err)
	_, answered := errors.AsType[*pgconn.PgError](err)
	return unreached || answered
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

func leadingBack(r *http.Request, page string) string {
	if r.Method != http.MethodGet {
		return page
	}
	return WithNext(page, r.URL.RequestURI())
}

// MetricsPath is where Prometheus reads.
const MetricsPath = "/metrics"
