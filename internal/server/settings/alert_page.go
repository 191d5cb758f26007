package settings

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/outbound/alert"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

func (s *Handlers) alertsPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	view, err := s.alertsView(r.Context(), v)
	if err != nil {
		return err
	}
	return server.Render(w, r, http.StatusOK, pages.AlertSettings(view))
}

// alertsView never holds a saved password or address.
func (s *Handlers) alertsView(ctx context.Context, v auth.Viewer) (pages.AlertsView, error) {
	o, err := s.Alerts.Overview(ctx)
	if err != nil {
		return pages.AlertsView{}, err
	}
	directory := s.Practice.Current()
	zone := server.HomeSite(directory, directory.Sites()).Zone
	m, hook := o.Settings.Mail, o.Settings.Webhook
	view := pages.AlertsView{
		Frame: s.PageFrame(v, templates.SectionSettings, "Alerts"), Locked: o.Locked, MetricsURL: s.PublicURL.String() + server.MetricsPath,
		Mail: pages.AlertCard{On: m.Host != "", PasswordSaved: m.Password != "", Failing: o.Failing(alert.ByMail), Form: pages.AlertForm{
			Host: m.Host, Port: strconv.Itoa(cmp.Or(m.Port, 587)), Security: string(m.Security), User: m.User, From: m.From, To: strings.Join(m.To, ", "),
		}},
		Webhook: pages.AlertCard{
			On: hook.URL != "", SavedHost: alert.HostOf(hook.URL), Failing: o.Failing(alert.ByWebhook), Form: pages.AlertForm{Format: string(hook.Format)},
		},
		Heartbeat: pages.AlertCard{On: o.Settings.HeartbeatURL != "", SavedHost: alert.HostOf(o.Settings.HeartbeatURL), Failing: o.Beat.Error != ""},
	}
	switch at := o.Beat.At.In(zone).Format("15:04:05 MST"); {
	case o.Beat.Error != "":
		view.Heartbeat.Note = fmt.Sprintf("The beat at %s failed: %s.", at, o.Beat.Error)
	case !o.Beat.At.IsZero():
		view.Heartbeat.Note = "Last beat at " + at + "."
	case o.Standby && view.Heartbeat.On:
		view.Heartbeat.Note = "Another instance sends the beats."
	}
	for _, d := range o.Deliveries {
		view.Notices = append(view.Notices, noticeRow(d, zone))
	}
	view.Checklist, err = s.OpenChecklist(ctx, v, directory)
	return view, err
}

func noticeRow(d alert.Delivery, zone *time.Location) pages.AlertNotice {
	row := pages.AlertNotice{At: d.Notice.At.In(zone).Format("Mon 2 Jan 15:04"), Title: d.Notice.Title, To: string(d.To)}
	if d.To == alert.ToWebhook {
		row.To = "Webhook"
	}
	switch {
	case d.State == alert.Sent:
		row.State = templates.Badge{Text: "Sent", Tone: templates.Good}
		if d.Attempts > 1 {
			row.Note = fmt.Sprintf("It took %d attempts.", d.Attempts)
		}
	case d.State == alert.Failed:
		row.State, row.Note = templates.Badge{Text: "Not sent", Tone: templates.Bad}, "Given up: "+d.Error+"."
	case d.Error != "":
		row.State = templates.Badge{Text: "Retrying", Tone: templates.Warn}
		row.Note = fmt.Sprintf("The last attempt failed: %s. The next is at %s.", d.Error, d.NextAt.In(zone).Format("15:04:05"))
	default:
		row.State = templates.Badge{Text: "Waiting", Tone: templates.Busy}
	}
	return row
}
