package status

import (
	"net/http"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/insight/trust"
	"callvault/internal/server"
	"callvault/internal/vault/instance"
	"callvault/web/templates"
	pages "callvault/web/templates/status"
)

func (s *Handlers) instanceViews(v trust.Verdict) (views []pages.InstanceView) {
	for _, i := range v.Instances {
		condition := strings.TrimPrefix(i.Condition(), "is ")
		view := pages.InstanceView{
			ID: i.ID, Where: i.Folder + " on " + i.Host, This: i.ID == s.Trust.Self.ID,
			Condition: strings.ToUpper(condition[:1]) + condition[1:] + ". Last report " + templates.Span(max(i.Age, 0)) + " ago.",
			Badge:     templates.Badge{Text: "Running", Tone: templates.Good},
		}
		switch {
		case !i.Running:
			view.Badge, view.CanRetire = templates.Badge{Text: "Not running", Tone: templates.Bad}, !view.This
			view.RetireNote = "Do this only if it will never start again. " + instance.RetiredNote
		case !i.Well():
			view.Badge, view.ClockLeapt = templates.Badge{Text: "In trouble", Tone: templates.Bad}, i.ClockLeap != 0
		}
		views = append(views, view)
	}
	return views
}

func (s *Handlers) instanceRetire(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	_, err := instance.Retire(r.Context(), s.DB, r.PathValue("instance"))
	return backToInstances(w, r, err)
}

func (s *Handlers) instanceConfirmClock(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return backToInstances(w, r, instance.ConfirmClock(r.Context(), s.DB, r.PathValue("instance")))
}

func backToInstances(w http.ResponseWriter, r *http.Request, err error) error {
	if err != nil {
		return err
	}
	server.AuditDetail(r, "instance "+r.PathValue("instance"))
	http.Redirect(w, r, "/status#instances", http.StatusSeeOther)
	return nil
}
