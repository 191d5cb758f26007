package callbacks

import (
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/callbacks"
)

func actorOf(v auth.Viewer) callback.Actor {
	return callback.Actor{Name: v.Name, Scope: v.Scope, Manager: v.Role.AtLeast(auth.Manager)}
}

// act takes every form on the list.
func (h *Handlers) act(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := h.readListQuery(r, v)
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
	done, row, err := h.apply(r, v, id)
	if err != nil {
		return h.refuse(w, r, q, id, row, err)
	}
	server.AuditDetail(r, string(done)+", call "+id.String())
	h.Changed()

	if r.Header.Get(server.NoticeOnlyHeader) != "" {
		return server.Render(w, r, http.StatusOK, pages.Toast(q.doneNotice(done, row, h.Now()), q.url("/callbacks", q.Page)))
	}
	leaveNotice(w, done, id)
	return server.Redirect(w, r, q.url("/callbacks", q.Page)+"#callback-"+row.ID().String())
}

func (h *Handlers) apply(r *http.Request, v auth.Viewer, id uuid.UUID) (done actionDone, row callback.Row, err error) {
	ctx, who := r.Context(), actorOf(v)
	switch r.PostFormValue("do") {
	case "claim":
		row, err = h.Callbacks.Claim(ctx, who, id)
		return doneClaimed, row, err
	case "release":
		row, err = h.Callbacks.Release(ctx, who, id)
		return doneReleased, row, err
	case "take":
		row, err = h.Callbacks.HandOver(ctx, who, id, callback.Recipient{Person: who.Name}, "")
		return doneHanded, row, err
	case "give_back":
		row, err = h.Callbacks.GiveBack(ctx, who, id)
		return doneReleased, row, err
	case "record":
		return h.record(r, who, id)
	case "reopen":
		row, err = h.Callbacks.Reopen(ctx, who, id)
		return doneReopened, row, err
	default:
		return "", row, server.BadParam("do", "give claim, release, take, give_back, record or reopen")
	}
}

func draftOf(r *http.Request) pages.Draft {
	field := r.PostFormValue
	return pages.Draft{Outcome: field("outcome"), Note: field("note"), Pause: field("pause"), Clock: field("clock"), To: field("to")}
}

func (h *Handlers) record(r *http.Request, who callback.Actor, id uuid.UUID) (done actionDone, row callback.Row, err error) {
	ctx, form := r.Context(), draftOf(r)
	switch outcome := callback.Outcome(form.Outcome); outcome {
	case callback.Retry:
		row, err = h.Callbacks.PutOff(ctx, who, id, callback.When{Pause: callback.Pause(form.Pause), Clock: form.Clock}, form.Note)
		return doneNoted, row, err
	case callback.HandedOver:
		row, err = h.Callbacks.HandOver(ctx, who, id, parseRecipient(form.To), form.Note)
		return doneHanded, row, err
	case callback.NoAnswer:
		shown, _ := strconv.Atoi(r.PostFormValue("attempts")) // Zero stands for not known.
		row, err = h.Callbacks.RecordNoAnswer(ctx, who, id, form.Note, shown)
		return doneTried, row, err
	default:
		row, err = h.Callbacks.Record(ctx, who, id, outcome, form.Note)
		return doneClosed, row, err
	}
}

// refuse gives the reason. Without scripts it shows the list again, with whatever was typed.
func (h *Handlers) refuse(w http.ResponseWriter, r *http.Request, q Query, id uuid.UUID, row callback.Row, cause error) error {
	notice, status := pages.Notice{Tone: templates.Bad}, server.ProblemOf(cause).Status
	switch {
	case errors.Is(cause, callback.ErrClaimed):
		notice.Text = q.people.Of(row.Claim.By) + " has already claimed " + q.Caller(row.Case) + ". Do not ring them."
	case errors.Is(cause, callback.ErrHandedOver):
		notice.Text = q.Caller(row.Case) + " was handed to " + q.people.Of(row.HandedTo) + ". Choose “Take over” if you are to ring them instead."
	case errors.Is(cause, callback.ErrSettled):
		notice.Text = q.Caller(row.Case) + " has left the list. " + q.WhyLeft(row.Case, h.Now())
	case errors.Is(cause, callback.ErrNotYours):
		notice.Text = "Someone else closed the call-back to " + q.Caller(row.Case) + ". A manager can reopen it."
	case errors.Is(cause, callback.ErrNoCase):
		notice.Text = "That call is not on your list, so nothing was saved."
	case status == http.StatusBadRequest && r.PostFormValue("do") == "record", errors.Is(cause, callback.ErrBadRecipient):
		notice.Text = "Not saved: " + cause.Error() + "."
		q.keep = append(q.keep, id)
	default:
		return cause
	}
	if r.Header.Get(server.NoticeOnlyHeader) != "" {
		return server.Render(w, r, status, pages.Toast(notice, ""))
	}
	view, err := h.listView(r, q)
	if err != nil {
		return err
	}
	view.Notice = notice
	for i, row := range view.Rows {
		if status == http.StatusBadRequest && slices.Contains(row.Calls, id.String()) {
			view.Rows[i].Draft = draftOf(r)
		}
	}
	return server.Render(w, r, status, pages.List(view))
}
