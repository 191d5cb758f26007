package status

import (
	"fmt"
	"net/http"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/disk"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/internal/vault/instance"
	"callvault/web/templates"
	pages "callvault/web/templates/status"
)

func (h *Handlers) instanceViews(v trust.Verdict) (views []pages.InstanceView) {
	for _, i := range v.Instances {
		condition := strings.TrimPrefix(i.Condition(), "is ")
		view := pages.InstanceView{
			ID: i.ID, Where: i.Folder + " on " + i.Host, This: i.ID == h.Trust.Self.ID,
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

func (h *Handlers) instanceRetire(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	_, err := instance.Retire(r.Context(), h.DB, r.PathValue("instance"))
	return backToInstances(w, r, err)
}

func (h *Handlers) instanceConfirmClock(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	return backToInstances(w, r, instance.ConfirmClock(r.Context(), h.DB, r.PathValue("instance")))
}

func backToInstances(w http.ResponseWriter, r *http.Request, err error) error {
	if err != nil {
		return err
	}
	server.AuditDetail(r, "instance "+r.PathValue("instance"))
	return server.Redirect(w, r, "/status#instances")
}

func (w wording) machine(v trust.Verdict) []templates.Figure {
	space := templates.Figure{Label: "Free disk", Note: "For the data folder; noted below " + disk.Size(v.DiskWanted())}
	if free := v.Machine.FreeBytes; free != nil {
		space.Value = disk.Size(*free)
	}
	clock := templates.Figure{Label: "Clock", Note: "Compared with the database's; noted beyond " + templates.Span(trust.ClockTolerance)}
	if ahead := v.Machine.ClockAhead; ahead != nil {
		clock.Value = strings.NewReplacer("in step with", "In step", " of", "").Replace(trust.Offset(*ahead))
	}
	certificate := templates.Figure{Label: "Certificate"}
	switch c := v.Machine.Certificate; {
	case c != nil && c.DaysLeft(w.now) < 0:
		certificate.Value, certificate.Note = "Expired", "On "+w.minute(c.ExpiresAt)
	case c != nil:
		certificate.Value = fmt.Sprintf("%d days", c.DaysLeft(w.now))
		certificate.Note = "Until " + format.Day(c.ExpiresAt.In(w.now.Location()), w.now) + "; noted under " + templates.Span(trust.CertificateNotice)
	case strings.HasPrefix(w.publicURL, "https:"):
		certificate.Note = "This server has not been able to reach its own public URL"
	default:
		certificate.Note = "The public URL is not https"
	}
	return []templates.Figure{space, clock, certificate}
}
