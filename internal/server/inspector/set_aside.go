package inspector

import (
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/server"
	"callvault/internal/vault"
	"callvault/web/templates"
)

// setAsideDead gives up on the dead event that the form names, or else on all of them.
func (s *Handlers) setAsideDead(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	params, err := server.ReadQueryOrForm(r)
	if err != nil {
		return err
	}
	if !params.Has("id") {
		n, err := vault.SetAsideAll(r.Context(), s.DB, 0)
		if err != nil {
			return err
		}
		server.AuditDetail(r, templates.Count(n)+" dead events")
		http.Redirect(w, r, "/vault?state=dead", http.StatusSeeOther)
		return nil
	}
	entry, err := s.describeEvent(r, params.Get("id"))
	if err != nil {
		return err
	}
	if _, err = vault.SetAside(r.Context(), s.DB, []int64{entry.ID}); err != nil {
		return err
	}
	http.Redirect(w, r, templates.EventPath(entry.ID), http.StatusSeeOther)
	return nil
}

func eventBadge(e vault.Entry) templates.Badge {
	if e.SetAside {
		return templates.Badge{Text: "Set aside", Tone: templates.Plain}
	}
	return eventStateBadges[e.State]
}
