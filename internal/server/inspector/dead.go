package inspector

import (
	"fmt"
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/server"
	"callvault/internal/vault"
	"callvault/web/templates"
)

// setAsideDead gives up on the dead event that the form names, or else on all of them.
func (h *Handlers) setAsideDead(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	params, err := server.ReadQueryOrForm(r)
	if err != nil {
		return err
	}
	if !params.Has("id") {
		n, err := vault.SetAsideAll(r.Context(), h.DB, 0)
		if err != nil {
			return err
		}
		server.AuditDetail(r, templates.Count(n)+" dead events")
		return server.Redirect(w, r, "/vault?state=dead")
	}
	entry, err := h.describeEvent(r, params.Get("id"))
	if err != nil {
		return err
	}
	if _, err = vault.SetAside(r.Context(), h.DB, []int64{entry.ID}); err != nil {
		return err
	}
	return server.Redirect(w, r, templates.EventPath(entry.ID))
}

// retryDead gives fresh attempts to the dead event that the form names, or else to all of them.
func (h *Handlers) retryDead(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	params, err := server.ReadQueryOrForm(r)
	if err != nil {
		return err
	}
	dead := vault.Replay{DeadOnly: true}
	defer h.Replays.Queued()
	if !params.Has("id") {
		n, err := dead.Queue(r.Context(), h.DB, h.Now())
		server.AuditDetail(r, templates.Count(n)+" dead events")
		if err != nil {
			return err
		}
		return server.Redirect(w, r, fmt.Sprint("/vault?state=dead&retried=", n))
	}
	entry, err := h.describeEvent(r, params.Get("id"))
	if err != nil {
		return err
	}
	queued, err := dead.Requeue(r.Context(), h.DB, []int64{entry.ID}, h.Now())
	if err != nil {
		return err
	}
	return server.Redirect(w, r, fmt.Sprint(templates.EventPath(entry.ID), "?retried=", len(queued)))
}

func retriedWords(n int64) string {
	if n == 0 {
		return "Nothing was dead, so nothing was retried."
	}
	return fmt.Sprintf("Retrying %s. What fails five more times is parked again, in about 15 seconds; reload to see.", templates.CountOf(n, "event"))
}
