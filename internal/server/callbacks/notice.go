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

// actionDone is what an action on the list did. The audit log holds these words.
type actionDone string

const (
	doneClaimed  actionDone = "claimed"
	doneReleased actionDone = "released"
	doneClosed   actionDone = "closed"
	doneNoted    actionDone = "noted"
	doneTried    actionDone = "tried"
	doneHanded   actionDone = "handed-over"
	doneReopened actionDone = "reopened"
)

// doneNotice goes by how the row now stands, so that it never says what the list does not show.
func (q Query) doneNotice(done actionDone, row callback.Row, now time.Time) pages.Notice {
	notice, caller := pages.Notice{Tone: templates.Good}, q.Caller(row.Case)
	switch waiting := row.State == callback.Waiting; {
	case row.State == callback.Moved && len(row.Notes) > 0 && row.Notes[0].To.SiteID != 0:
		notice.Text = caller + " is now on the list at " + q.Directory.Site(row.Notes[0].To.SiteID).Name + "."
	case row.State == callback.Moved:
		notice.Tone, notice.Text = templates.Plain, caller+" was handed to another site, which sees any note that you saved."
	case done == doneTried && row.Outcome == callback.NoAnswer && row.ClosedBy == q.viewer.Name:
		notice.Text, notice.Undo = "Saved. That was the last try, so the call-back to "+caller+" is closed.", row.ID().String()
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
	case done == doneHanded && row.HandedTo == q.viewer.Name:
		notice.Text = caller + " is now yours to ring."
	case done == doneHanded && row.HandedTo != "":
		notice.Text = caller + " is now for " + q.people.Of(row.HandedTo) + " to ring."
	case done == doneHanded:
		notice.Text = caller + " is now on the list at " + q.Directory.Site(row.SiteID).Name + "."
	case !row.PutOffUntil.IsZero():
		notice.Text = "Saved. " + caller + " is under Later, and comes back at " + spellOnSiteClock(row.PutOffUntil, now, q.Directory.Site(row.SiteID)) + "."
	case done == doneTried:
		notice.Tone, notice.Text = templates.Plain, "Saved. "+caller+" has rung again, so they stay on the list."
	default:
		notice.Text = "Saved. " + caller + " stays on the list."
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
