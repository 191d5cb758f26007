package server

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/practice"
)

// auditTimeout keeps a frozen database from holding a request for long.
const auditTimeout = 5 * time.Second

var errUnrecorded = &ProblemError{http.StatusServiceUnavailable, "Callvault cannot write its audit log",
	"This has to be recorded first, so nothing was shown or changed. The phones are not affected. Try again in a moment, or tell an administrator."}

// newAnonymousLines rations the lines that anyone can cause without an account.
func newAnonymousLines() *rate.Limiter { return rate.NewLimiter(rate.Every(10*time.Second), 60) }

type auditKey struct{}

// auditEntry is what a handler adds to its route's line in the audit log.
type auditEntry struct {
	id            int64 // of the line, if it was written before the handler ran
	actor, detail string
}

func withAuditEntry(ctx context.Context) context.Context {
	return context.WithValue(ctx, auditKey{}, &auditEntry{})
}

func auditEntryOf(r *http.Request) *auditEntry { return r.Context().Value(auditKey{}).(*auditEntry) }

// AuditLineID is the id of the request's own line, if that was written before the handler ran.
func AuditLineID(r *http.Request) int64 { return auditEntryOf(r).id }

// AuditDetail says what the request acted on. It must hold no secret and no caller's number.
func AuditDetail(r *http.Request, detail string) { auditEntryOf(r).detail = detail }

// AuditActor names the account that a route open to anyone turned out to be about.
func AuditActor(r *http.Request, name string) { auditEntryOf(r).actor = name }

// audited runs a route and records it. Behind a sign-in the line comes first,
// and without it the handler does not run. Signing in and out is recorded
// afterwards, since only then is it known who it was.
func (s *Server) audited(w http.ResponseWriter, r *http.Request, rt Route, v auth.Viewer) (err error) {
	added, line := auditEntryOf(r), s.auditLine(r, rt, v, audit.Unfinished)
	if rt.MinRole != Anyone && !rt.InOutage {
		ctx, cancel := context.WithTimeout(r.Context(), auditTimeout+s.Grace)
		defer cancel()
		if added.id, err = audit.Write(ctx, s.DB, line); err != nil {
			return fmt.Errorf("%w: %w", errUnrecorded, err)
		}
	}
	// It stands if the handler panics, which is how an export that breaks off ends.
	status := http.StatusInternalServerError
	defer func() {
		line.ID, line.Actor, line.Outcome = added.id, cmp.Or(added.actor, v.Name), outcomeOf(status)
		line.Detail = cmp.Or(added.detail, s.auditSubject(r, line.Outcome))
		cheap := line.Actor == "" || status == http.StatusTooManyRequests
		if rt.MinRole != Anyone || !cheap || s.anonymousLines.AllowN(s.Now(), 1) {
			s.record(r, line)
		}
	}()

	reply := &statusWriter{ResponseWriter: w, status: http.StatusOK}
	if err = rt.Handle(reply, r, v); err != nil {
		reply.status = ProblemOf(err).Status
	}
	status = reply.status
	return err
}

// auditedLately reports whether an earlier line stands for this request too. In any doubt it does not.
func (s *Server) auditedLately(r *http.Request, rt Route, v auth.Viewer) bool {
	if rt.AuditOnceIn == 0 {
		return false
	}
	ctx, cancel := context.WithTimeout(r.Context(), auditTimeout+s.Grace)
	defer cancel()
	found, err := audit.Has(ctx, s.DB, s.auditLine(r, rt, v, audit.Done), rt.AuditOnceIn)
	return found && err == nil
}

// AuditBy begins a line with who sent the request, when and how.
func (s *Server) AuditBy(r *http.Request, v auth.Viewer) audit.Entry {
	line := audit.Entry{At: s.Now(), Actor: v.Name, Via: audit.Browser, Address: auth.ClientAddress(r).String()}
	if _, isToken := BearerToken(r); isToken {
		line.Via = audit.Token
	}
	return line
}

func (s *Server) auditLine(r *http.Request, rt Route, v auth.Viewer, outcome audit.Outcome) audit.Entry {
	line := s.AuditBy(r, v)
	line.Action, line.Detail, line.Outcome = rt.Audit, s.auditSubject(r, outcome), outcome
	if rt.MinRole == Anyone {
		line.Via = audit.Browser // Such a route reads no token.
	}
	return line
}

// record writes or finishes the line about something that has already happened,
// even if the client has gone. What the database will not take goes to the process's log.
func (s *Server) record(r *http.Request, line audit.Entry) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), auditTimeout+s.Grace)
	defer cancel()
	var err error
	if line.ID == 0 {
		_, err = audit.Write(ctx, s.DB, line)
	} else {
		err = audit.Finish(ctx, s.DB, line)
	}
	if err != nil {
		s.Log.Error("missing from the audit log", "actor", audit.Name(line.Actor), "address", line.Address, "action", line.Action,
			"detail", audit.Scrub(line.Detail), "outcome", line.Outcome, "error", err)
	}
}

func outcomeOf(status int) audit.Outcome {
	switch {
	case status >= http.StatusInternalServerError:
		return audit.Failed
	case status >= http.StatusBadRequest:
		return audit.Refused
	default:
		return audit.Done
	}
}

// statusWriter notes the status that a handler answers with.
type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets http.ResponseController reach the connection.
func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// auditSubject is the detail of a line whose handler gives none: what the
// address names, and which filters it has. Typed text is never copied.
func (s *Server) auditSubject(r *http.Request, outcome audit.Outcome) string {
	var parts []string
	if id, err := uuid.Parse(r.PathValue("id")); err == nil {
		parts = append(parts, "call "+id.String())
	} else if r.PathValue("id") != "" && outcome == audit.Done {
		// Only success shows that the id is one of ours.
		parts = append(parts, r.URL.Path)
	}
	query := r.URL.Query()
	for _, slug := range append(query["site"], r.PathValue("site")) {
		if _, ok := s.Practice.Current().SiteBySlug(slug); ok {
			parts = append(parts, "site "+slug)
		}
	}
	for _, name := range []string{"from", "to"} {
		if date, err := practice.ParseDate(query.Get(name)); err == nil {
			parts = append(parts, name+" "+date.String())
		}
	}
	if query.Get("search") != "" {
		query.Set("number", "sealed")
	}
	for _, name := range CallFilterParams {
		if query.Get(name) != "" && !slices.Contains([]string{"site", "from", "to"}, name) {
			parts = append(parts, "by "+name)
		}
	}
	return strings.Join(parts, ", ")
}

var (
	// CommonFilterParams is what the history page and the API both take.
	CommonFilterParams = []string{
		"site", "group", "from", "to", "outcome", "direction", "queue", "agent", "queue_name", "agent_name",
		"wait_min", "wait_max", "talk_min", "service", "hours", "weekday", "slot", "unreached", "left_out",
	}
	// CallFilterParams is what the API takes.
	CallFilterParams = append(slices.Clone(CommonFilterParams), "number", "provider_call_id")
)
