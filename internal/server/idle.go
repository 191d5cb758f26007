package server

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/server/board"
	"callvault/web/templates"
)

const (
	idlePath         = "/idle"
	lockedPath       = "/locked"
	lockedSocketPath = "/locked/ws"
)

var errLocked = &problemError{http.StatusUnauthorized, "Locked",
	"This session has been idle for too long. Give the password again at /locked."}

func (s *Server) idleRoutes() []route {
	return []route{
		{pattern: "GET " + idlePath, least: auth.Staff, handle: s.idleTime},
		{pattern: "POST " + idlePath, least: auth.Staff, handle: s.idleTime},
		// These four serve only a locked session, which has no role.
		{pattern: "GET " + lockedPath, least: anyone, handle: s.lockedPage},
		{pattern: "GET " + lockedSocketPath, least: anyone, handle: s.lockedSocket, stream: true},
		{pattern: "POST " + idlePath + "/resume", least: anyone, handle: s.resume, audit: "session.resume"},
		// Under /login, where a known browser sends the mark that earns it its own count of failures.
		{pattern: "POST /login/unlock", least: anyone, handle: s.unlock, audit: "session.unlock"},
	}
}

// byHand reports whether a person made this request, as opposed to a page that
// keeps itself current. Scripts report keys and the pointer with a POST.
func byHand(r *http.Request) bool {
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
	return sendJSON(w, http.StatusOK, idleJSON{AccessLost: mark != "" && !coversMark(v, mark), LocksInMs: v.LocksIn.Milliseconds()})
}

// resume is for a page whose reports of use were lost to an outage.
func (s *Server) resume(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if err := parseForm(r); err != nil {
		return err
	}
	if err := s.awaitRemovals(r); err != nil {
		return err
	}
	v, err := s.sessions.Resume(r, r.PostForm.Get("proof"))
	auditActor(r, v.Name)
	if err != nil {
		return err
	}
	return sendJSON(w, http.StatusOK, idleJSON{LocksInMs: v.IdleLock.Milliseconds()})
}

// lockedPage is where an idle screen falls back to. It leads on to next once any tab has unlocked.
func (s *Server) lockedPage(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return s.whileLocked(w, r, safeNext(r.URL.Query().Get("next")), func(v auth.Viewer, form templates.UnlockView) error {
		return s.drawLocked(w, r, http.StatusOK, v, form)
	})
}

func (s *Server) unlock(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if err := parseForm(r); err != nil {
		return err
	}
	return s.whileLocked(w, r, safeNext(r.Form.Get("next")), func(v auth.Viewer, form templates.UnlockView) error {
		auditActor(r, v.Name)
		err := s.sessions.Unlock(w, r, v.Name, r.PostForm.Get("password"))
		if err == nil {
			http.Redirect(w, r, form.Next, http.StatusSeeOther)
			return nil
		}
		var status int
		if status, form.Error = signInRefusal(w, r, err, "That password does not match."); status == 0 {
			return err
		}
		return s.drawLocked(w, r, status, v, form)
	})
}

// whileLocked serves a locked session, and sends any other request on its way to next.
func (s *Server) whileLocked(w http.ResponseWriter, r *http.Request, next string, serve func(auth.Viewer, templates.UnlockView) error) error {
	v, locked, err := s.sessions.Holder(r.Context(), r)
	switch {
	case errors.Is(err, auth.ErrAnonymous):
		http.Redirect(w, r, withNext("/login", next), http.StatusSeeOther)
	case err != nil:
		return err
	case !locked:
		http.Redirect(w, r, next, http.StatusSeeOther)
	default:
		return serve(v, templates.UnlockView{Whose: v.Name, Next: next, After: s.IdleLock})
	}
	return nil
}

func (s *Server) drawLocked(w http.ResponseWriter, r *http.Request, status int, v auth.Viewer, form templates.UnlockView) error {
	view, err := s.Board.View(r.Context(), totalsAudience(v))
	if err != nil {
		return err
	}
	view.Socket, view.Address = lockedSocketPath, withNext(lockedPath, form.Next)
	return render(w, r, status, templates.Locked(view, form))
}

func (s *Server) lockedSocket(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return s.serveBoard(w, r, func(ctx context.Context) (board.Audience, error) {
		v, locked, err := s.sessions.Holder(ctx, r)
		if err == nil && !locked {
			err = auth.ErrAnonymous
		}
		return totalsAudience(v), err
	})
}

// withNext is the address of a page that leads on to next.
func withNext(page, next string) string {
	if next == "/" {
		return page
	}
	return page + "?" + url.Values{"next": {next}}.Encode()
}
