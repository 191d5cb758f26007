package callbacks

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"callvault/internal/insight/callback"
	"callvault/web/templates"
	pages "callvault/web/templates/callbacks"
)

// callbackDone is what an action on the list did. The audit log holds these words.
type callbackDone string

const (
	doneClaimed  callbackDone = "claimed"
	doneReleased callbackDone = "released"
	doneClosed   callbackDone = "closed"
	doneNoted    callbackDone = "noted"
	doneReopened callbackDone = "reopened"
)

// doneNotice goes by how the row now stands, so that it never says what the list does not show.
func (q callbackQuery) doneNotice(done callbackDone, row callback.Row, now time.Time) pages.CallbackNotice {
	notice, caller := pages.CallbackNotice{Tone: templates.Good}, q.Caller(row.Case)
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

func leaveCallbackNotice(w http.ResponseWriter, done callbackDone, callID uuid.UUID) {
	http.SetCookie(w, noticeCookie(string(done)+"."+callID.String(), 30))
}

// takeCallbackNotice returns what leaveCallbackNotice left, once.
func (s *Handlers) takeCallbackNotice(w http.ResponseWriter, r *http.Request, q callbackQuery) (notice pages.CallbackNotice, err error) {
	spent := noticeCookie("", -1)
	left := r.CookiesNamed(spent.Name)
	if len(left) == 0 {
		return notice, nil
	}
	http.SetCookie(w, spent)
	done, text, _ := strings.Cut(left[0].Value, ".")
	id, _ := uuid.Parse(text) // A damaged one names no call.
	row, err := s.Callbacks.Find(r.Context(), callbackActor(q.viewer), id)
	switch {
	case errors.Is(err, callback.ErrNoCase):
		return notice, nil
	case err != nil:
		return notice, err
	}
	return q.doneNotice(callbackDone(done), row, s.Now()), nil
}
