package people

import (
	"context"
	"errors"
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/server"
	"callvault/internal/server/board"
	pages "callvault/web/templates/people"
)

// lockedPage is where an idle screen falls back to. It leads on to next once any tab has unlocked.
func (h *Handlers) lockedPage(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return h.whileLocked(w, r, safeNext(r.URL.Query().Get("next")), func(v auth.Viewer, form pages.UnlockView) error {
		return h.drawLocked(w, r, http.StatusOK, v, form)
	})
}

func (h *Handlers) unlock(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return h.whileLocked(w, r, safeNext(r.Form.Get("next")), func(v auth.Viewer, form pages.UnlockView) error {
		server.AuditActor(r, v.Name)
		var err error
		if form.ByCode {
			err = h.Sessions.UnlockWithCode(w, r, r.PostForm.Get("code"))
		} else {
			err = h.Sessions.Unlock(w, r, v.Name, r.PostForm.Get("password"))
		}
		if err == nil {
			return server.Redirect(w, r, form.Next)
		}
		var status int
		if status, form.Error = signInRefusal(w, r, err, "That password does not match."); status == 0 {
			return err
		}
		return h.drawLocked(w, r, status, v, form)
	})
}

// whileLocked serves a locked session, and sends any other request on its way to next.
func (h *Handlers) whileLocked(w http.ResponseWriter, r *http.Request, next string, serve func(auth.Viewer, pages.UnlockView) error) error {
	v, locked, err := h.Sessions.ViewerEvenIfLocked(r.Context(), r)
	switch {
	case errors.Is(err, auth.ErrTwoStepNeeded):
		return server.Redirect(w, r, server.WithNext(server.TwoStepPath, next))
	case errors.Is(err, auth.ErrAnonymous):
		return server.Redirect(w, r, server.WithNext("/login", next))
	case err != nil:
		return err
	case !locked:
		return server.Redirect(w, r, next)
	default:
		form, err := h.unlockForm(r.Context(), v, next)
		if err != nil {
			return err
		}
		return serve(v, form)
	}
}

func (h *Handlers) drawLocked(w http.ResponseWriter, r *http.Request, status int, v auth.Viewer, form pages.UnlockView) error {
	view, err := h.Board.Board.View(r.Context(), board.TotalsAudience(v))
	if err != nil {
		return err
	}
	view.Socket, view.Address = server.LockedSocketPath, server.WithNext(server.LockedPath, form.Next)
	return server.Render(w, r, status, pages.Locked(view, form))
}

func (h *Handlers) lockedSocket(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return h.Board.ServeBoard(w, r, func(ctx context.Context) (board.Audience, error) {
		v, locked, err := h.Sessions.ViewerEvenIfLocked(ctx, r)
		if err == nil && !locked {
			err = auth.ErrAnonymous
		}
		return board.TotalsAudience(v), err
	})
}
