package callbacks

import (
	"errors"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/callbacks"
)

func callbackActor(v auth.Viewer) callback.Actor {
	return callback.Actor{Name: v.Name, Scope: v.Scope, Manager: v.Role.AtLeast(auth.Manager)}
}

// callbackAction takes every form on the list.
func (s *Handlers) callbackAction(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := ReadQuery(s.Server, r, v)
	if err != nil {
		return err
	}
	if err := r.ParseForm(); err != nil {
		return refusal.Invalid("The form is damaged or too large. Reload the list and try again.")
	}
	id, err := uuid.Parse(r.PostFormValue("call"))
	if err != nil {
		return server.BadParam("call", "give the id of one of the caller's attempts")
	}
	server.AuditDetail(r, "call "+id.String())
	done, row, err := s.actOnCallback(r, v, id)
	if err != nil {
		return s.refuseCallback(w, r, q, id, row, err)
	}
	server.AuditDetail(r, string(done)+", call "+id.String())
	s.Changed()

	if r.Header.Get(server.NoticeOnlyHeader) != "" {
		return server.Render(w, r, http.StatusOK, pages.CallbackToast(q.doneNotice(done, row, s.Now()), q.url("/callbacks", q.Page)))
	}
	leaveCallbackNotice(w, done, id)
	http.Redirect(w, r, q.url("/callbacks", q.Page)+"#callback-"+row.ID().String(), http.StatusSeeOther)
	return nil
}

func (s *Handlers) actOnCallback(r *http.Request, v auth.Viewer, id uuid.UUID) (done callbackDone, row callback.Row, err error) {
	ctx, who := r.Context(), callbackActor(v)
	switch r.PostFormValue("do") {
	case "claim":
		row, err = s.Callbacks.Claim(ctx, who, id)
		return doneClaimed, row, err
	case "release":
		row, err = s.Callbacks.Release(ctx, who, id)
		return doneReleased, row, err
	case "record":
		outcome := callback.Outcome(r.PostFormValue("outcome"))
		if done = doneClosed; outcome == callback.Retry {
			done = doneNoted
		}
		row, err = s.Callbacks.Record(ctx, who, id, outcome, r.PostFormValue("note"))
		return done, row, err
	case "reopen":
		row, err = s.Callbacks.Reopen(ctx, who, id)
		return doneReopened, row, err
	default:
		return "", row, server.BadParam("do", "give claim, release, record or reopen")
	}
}

// refuseCallback gives the reason. Without scripts it shows the list again, with whatever was typed.
func (s *Handlers) refuseCallback(w http.ResponseWriter, r *http.Request, q callbackQuery, id uuid.UUID, row callback.Row, cause error) error {
	notice, status := pages.CallbackNotice{Tone: templates.Bad}, server.ProblemOf(cause).Status
	switch {
	case errors.Is(cause, callback.ErrClaimed):
		notice.Text = row.Claim.By + " has already claimed " + q.Caller(row.Case) + ". Do not ring them."
	case errors.Is(cause, callback.ErrSettled):
		notice.Text = q.Caller(row.Case) + " has left the list. " + q.WhyLeft(row.Case, s.Now())
	case errors.Is(cause, callback.ErrNotYours):
		notice.Text = "Someone else closed the call-back to " + q.Caller(row.Case) + ". A manager can reopen it."
	case errors.Is(cause, callback.ErrNoCase):
		notice.Text = "That call is not on your list, so nothing was saved."
	case errors.Is(cause, callback.ErrBadOutcome), errors.Is(cause, callback.ErrBadNote):
		notice.Text = "Not saved: " + cause.Error() + "."
		q.keep = append(q.keep, id)
	default:
		return cause
	}
	if r.Header.Get(server.NoticeOnlyHeader) != "" {
		return server.Render(w, r, status, pages.CallbackToast(notice, ""))
	}
	view, err := s.callbacksView(r, q)
	if err != nil {
		return err
	}
	view.Notice = notice
	for i, row := range view.Rows {
		if status == http.StatusBadRequest && slices.Contains(row.Calls, id.String()) {
			view.Rows[i].Draft = pages.CallbackDraft{Outcome: r.PostFormValue("outcome"), Note: r.PostFormValue("note")}
		}
	}
	return server.Render(w, r, status, pages.Callbacks(view))
}
