package server

import (
	"errors"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"callvault/internal/auth"
	"callvault/internal/callback"
	"callvault/web/templates"
)

// doneNotices is keyed by the `done` of the page that an action leads to.
var doneNotices = map[string]templates.CallbackNotice{
	"claimed":  {Tone: templates.Good, Text: "It is yours for " + templates.Span(callback.ClaimLife) + "."},
	"released": {Tone: templates.Plain, Text: "Released. Anyone may claim it."},
	"closed":   {Tone: templates.Good, Text: "Saved, and the call-back is closed."},
	"noted":    {Tone: templates.Good, Text: "Saved, to be tried again later."},
	"reopened": {Tone: templates.Good, Text: "It is back on the list."},
	"settled":  {Tone: templates.Plain, Text: "It stays off the list, because the caller has been reached or the call is too old."},
}

func doneNotice(done, callID string) templates.CallbackNotice {
	notice := doneNotices[done]
	if id, err := uuid.Parse(callID); err == nil && done == "closed" {
		notice.Undo = id.String()
	}
	return notice
}

// callbackAction takes every form on the list.
func (s *Server) callbackAction(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := s.readCallbackQuery(r, v)
	if err != nil {
		return err
	}
	if err := r.ParseForm(); err != nil {
		return badRequest("The form is damaged or too large. Reload the list and try again.")
	}
	id, err := uuid.Parse(r.PostFormValue("call"))
	if err != nil {
		return badParam("call", "give the id of one of the caller's attempts")
	}
	auditDetail(r, "call "+id.String())
	done, err := s.actOnCallback(r, v, id)
	if err != nil {
		return s.refuseCallback(w, r, q, id, err)
	}
	auditDetail(r, done+", call "+id.String())
	s.CallbacksChanged()

	next := q.values(q.page)
	next.Set("done", done)
	next.Set("call", id.String())
	http.Redirect(w, r, "/callbacks?"+next.Encode()+"#callback-"+id.String(), http.StatusSeeOther)
	return nil
}

func (s *Server) actOnCallback(r *http.Request, v auth.Viewer, id uuid.UUID) (done string, err error) {
	who := callback.Actor{Name: v.Name, Scope: v.Scope, Manager: v.Role.AtLeast(auth.Manager)}
	switch r.PostFormValue("do") {
	case "claim":
		return "claimed", s.Callbacks.Claim(r.Context(), who, id)
	case "release":
		return "released", s.Callbacks.Release(r.Context(), who, id)
	case "record":
		outcome := callback.Outcome(r.PostFormValue("outcome"))
		if done = "closed"; outcome == callback.Retry {
			done = "noted"
		}
		return done, s.Callbacks.Record(r.Context(), who, id, outcome, r.PostFormValue("note"))
	case "reopen":
		back, err := s.Callbacks.Reopen(r.Context(), who, id)
		if back {
			return "reopened", err
		}
		return "settled", err
	default:
		return "", badParam("do", "give claim, release, record or reopen")
	}
}

// refuseCallback shows the list again with the reason, and with whatever was typed.
func (s *Server) refuseCallback(w http.ResponseWriter, r *http.Request, q callbackQuery, id uuid.UUID, cause error) error {
	var text string
	status := http.StatusConflict
	switch claimed, isClaimed := errors.AsType[callback.ClaimedError](cause); {
	case isClaimed:
		text = claimed.By + " has already claimed that caller. Do not ring them."
	case errors.Is(cause, callback.ErrSettled):
		text = "That caller has left the list. There is no need to ring them."
	case errors.Is(cause, callback.ErrNotYours):
		status, text = http.StatusForbidden, "Someone else closed that call-back. A manager can reopen it."
	case errors.Is(cause, callback.ErrNoCase):
		status, text = http.StatusNotFound, "That call is not on your list, so nothing was saved."
	case errors.Is(cause, callback.ErrBadOutcome), errors.Is(cause, callback.ErrBadNote):
		status, text = http.StatusBadRequest, "Not saved: "+cause.Error()+"."
	default:
		return cause
	}
	view, err := s.callbacksView(r, q)
	if err != nil {
		return err
	}
	view.Notice = templates.CallbackNotice{Text: text, Tone: templates.Bad}
	for i, row := range view.Rows {
		if status == http.StatusBadRequest && slices.Contains(row.Calls, id.String()) {
			view.Rows[i].Draft = templates.CallbackDraft{Outcome: r.PostFormValue("outcome"), Note: r.PostFormValue("note")}
		}
	}
	return render(w, r, status, templates.Callbacks(view))
}
