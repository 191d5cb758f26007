package server

import (
	"net/http"
	"net/url"
	"strings"

	"callvault/internal/access/auth"
)

// The addresses of the idle lock.
const (
	idlePath         = "/idle"
	LockedPath       = "/locked"
	LockedSocketPath = "/locked/ws"
)

var errLocked = &ProblemError{http.StatusUnauthorized, "Locked",
	"This session has been idle for too long. Give the password again at /locked."}

// byPerson reports whether a person made this request, as opposed to a page that
// keeps itself current. Scripts report keys and the pointer with a POST.
func byPerson(r *http.Request) bool {
	switch {
	case r.Method == http.MethodPost:
		return true
	case r.Header.Get("Sec-Fetch-Mode") != "":
		return r.Header.Get("Sec-Fetch-User") == "?1"
	default:
		// Over plain http browsers do not say. But only a navigation asks for HTML, and they mark a reload or a refresh.
		return strings.HasPrefix(r.Header.Get("Accept"), "text/html") && r.Header.Get("Cache-Control") == ""
	}
}

type idleJSON struct {
	AccessLost bool  `json:"access_lost"`
	LocksInMs  int64 `json:"locks_in_ms"`
}

// idleTime tells a page whether it may stay, and for how long. The guard has already counted a POST as use.
func (s *Server) idleTime(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	mark := r.URL.Query().Get("shown")
	return SendJSON(w, http.StatusOK, idleJSON{AccessLost: mark != "" && !coversMark(v, mark), LocksInMs: v.LocksIn.Milliseconds()})
}

// resume is for a page whose reports of use were lost to an outage.
func (s *Server) resume(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if err := parseForm(r); err != nil {
		return err
	}
	if err := s.awaitRemovals(r); err != nil {
		return err
	}
	v, err := s.Sessions.Resume(r, r.PostForm.Get("proof"))
	AuditActor(r, v.Name)
	if err != nil {
		return err
	}
	return SendJSON(w, http.StatusOK, idleJSON{LocksInMs: v.IdleLock.Milliseconds()})
}

// WithNext is the address of a page that leads on to next.
func WithNext(page, next string) string {
	if next == "/" {
		return page
	}
	return page + "?" + url.Values{"next": {next}}.Encode()
}
