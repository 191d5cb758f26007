package callbacks

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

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
	q, err := ReadQuery(h.Server, r, v)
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
	case "record":
		outcome := callback.Outcome(r.PostFormValue("outcome"))
		if done = doneClosed; outcome == callback.Retry {
			done = doneNoted
		}
		row, err = h.Callbacks.Record(ctx, who, id, outcome, r.PostFormValue("note"))
		return done, row, err
	case "reopen":
		row, err = h.Callbacks.Reopen(ctx, who, id)
		return doneReopened, row, err
	default:
		return "", row, server.BadParam("do", "give claim, release, record or reopen")
	}
}

// refuse gives the reason. Without scripts it shows the list again, with whatever was typed.
func (h *Handlers) refuse(w http.ResponseWriter, r *http.Request, q Query, id uuid.UUID, row callback.Row, cause error) error {
	notice, status := pages.Notice{Tone: templates.Bad}, server.ProblemOf(cause).Status
	switch {
	case errors.Is(cause, callback.ErrClaimed):
		notice.Text = row.Claim.By + " has already claimed " + q.Caller(row.Case) + ". Do not ring them."
	case errors.Is(cause, callback.ErrSettled):
		notice.Text = q.Caller(row.Case) + " has left the list. " + q.WhyLeft(row.Case, h.Now())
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
		return server.Render(w, r, status, pages.Toast(notice, ""))
	}
	view, err := h.listView(r, q)
	if err != nil {
		return err
	}
	view.Notice = notice
	for i, row := range view.Rows {
		if status == http.StatusBadRequest && slices.Contains(row.Calls, id.String()) {
			view.Rows[i].Draft = pages.Draft{Outcome: r.PostFormValue("outcome"), Note: r.PostFormValue("note")}
		}
	}
	return server.Render(w, r, status, pages.List(view))
}

// actionDone is what an action on the list did. The audit log holds these words.
type actionDone string

const (
	doneClaimed  actionDone = "claimed"
	doneReleased actionDone = "released"
	doneClosed   actionDone = "closed"
	doneNoted    actionDone = "noted"
	doneReopened actionDone = "reopened"
)

// doneNotice goes by how the row now stands, so that it never says what the list does not show.
func (q Query) doneNotice(done actionDone, row callback.Row, now time.Time) pages.Notice {
	notice, caller := pages.Notice{Tone: templates.Good}, q.Caller(row.Case)
	switch waiting := row.State == callback.Waiting; {
	case done == doneClosed && !waiting:
		notice.Text, notice.Undo = "Saved. The call-back to "+caller+" is closed.", row.ID().String()
		if row.State == callback.NotOwed {
			notice.Undo = ""
		}
	case !waiting:
		notice.Tone, notice.Text = templates.Plain, caller+" stays off the list. "+q.WhyLeft(row.Case, now)
	case done == doneClaimed:
		notice.Text = caller + " is yours for " + templates.Span(callback.ClaimLife) + "."
	case done == doneReleased:
		notice.Tone, notice.Text = templates.Plain, "Released. Anyone may claim "+caller+"."
	case done == doneReopened:
		notice.Text = caller + " is back on the list."
	default:
		notice.Text = "Saved. " + caller + " is on the list, to be tried again later."
	}
	return notice
}

// noticeCookie carries an action's result across its redirect. In the address, it would return on every reload.
func noticeCookie(value string, maxAge int) *http.Cookie {
	//nolint:gosec // It holds no secret, and must work over plain http too.
	return &http.Cookie{Name: "callvault_callback_done", Value: value, Path: "/callbacks", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteStrictMode}
}

func leaveNotice(w http.ResponseWriter, done actionDone, callID uuid.UUID) {
	http.SetCookie(w, noticeCookie(string(done)+"."+callID.String(), 30))
}

// takeNotice returns what leaveNotice left, once.
func (h *Handlers) takeNotice(w http.ResponseWriter, r *http.Request, q Query) (notice pages.Notice, err error) {
	spent := noticeCookie("", -1)
	left := r.CookiesNamed(spent.Name)
	if len(left) == 0 {
		return notice, nil
	}
	http.SetCookie(w, spent)
	done, text, _ := strings.Cut(left[0].Value, ".")
	id, _ := uuid.Parse(text) // A damaged one names no call.
	row, err := h.Callbacks.Find(r.Context(), actorOf(q.viewer), id)
	switch {
	case errors.Is(err, callback.ErrNoCase):
		return notice, nil
	case err != nil:
		return notice, err
	}
	return q.doneNotice(actionDone(done), row, h.Now()), nil
}
