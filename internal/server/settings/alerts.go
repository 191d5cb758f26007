package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"callvault/internal/access/auth"
	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/mail"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

func (h *Handlers) alertsPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	view, err := h.alertsView(r.Context(), v)
	if err != nil {
		return err
	}
	return server.Render(w, r, http.StatusOK, pages.Alerts(view))
}

// alertsView never holds a saved password or address.
func (h *Handlers) alertsView(ctx context.Context, v auth.Viewer) (pages.AlertsView, error) {
	o, err := h.Alerts.Overview(ctx)
	if err != nil {
		return pages.AlertsView{}, err
	}
	directory := h.Practice.Current()
	zone := server.HomeSite(directory, directory.Sites()).Zone
	m, hook := o.Settings.Mail, o.Settings.Webhook
	view := pages.AlertsView{
		Frame: h.PageFrame(v, templates.SectionSettings, "Alerts"), Locked: o.Locked, MetricsURL: h.PublicURL.String() + server.MetricsPath,
		Mail: pages.AlertCard{On: m.IsSet(), PasswordSaved: m.Password != "", Failing: o.Failing(alert.ByMail), Form: pages.AlertForm{
			Host: m.Host, Port: strconv.Itoa(cmp.Or(m.Port, 587)), Security: string(m.Security), User: m.User, From: m.From, To: strings.Join(m.To, ", "),
		}},
		Webhook: pages.AlertCard{
			On: hook.URL != "", SavedHost: alert.HostOf(hook.URL), Failing: o.Failing(alert.ByWebhook), Form: pages.AlertForm{Format: string(hook.Format)},
		},
		Heartbeat: pages.AlertCard{On: o.Settings.HeartbeatURL != "", SavedHost: alert.HostOf(o.Settings.HeartbeatURL), Failing: o.Beat.Error != ""},
	}
	if day, ok := m.Microsoft.Expiry(); ok {
		view.Microsoft = "E-mail goes through Microsoft 365, from " + m.From + ". Its secret expires on " + day.Format("2 January 2006") + "."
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
	if view.Summaries, err = h.summaryMails(ctx); err != nil {
		return view, err
	}
	view.Checklist, err = h.OpenChecklist(ctx, v, directory)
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

// alertTestLimit leaves time to draw the page before the request's own deadline.
const alertTestLimit = 15 * time.Second

var alertTestDone = map[alert.Channel]string{
	alert.ByMail:      "Saved. The mail server took the test. If it does not arrive in a minute, look in the junk folder.",
	alert.ByWebhook:   "Saved. The receiver took the test. Check that it shows in the channel.",
	alert.ByHeartbeat: "Saved. The monitor answered.",
}

// changeAlerts saves, tests or removes one channel, and answers with the page.
func (h *Handlers) changeAlerts(f *server.Form) error {
	channel, action := alert.Channel(f.Value("channel")), f.Value("action")
	if alertTestDone[channel] == "" || !slices.Contains([]string{"save", "test", "remove"}, action) {
		return refusal.Invalid("The form names no channel or no action. Reload the page and try again.")
	}
	server.AuditDetail(f.R, strings.Replace(action, "test", "save and test", 1)+" "+string(channel))
	typed := readAlertForm(f)
	err := h.Alerts.Change(f.Context(), func(settings *alert.Settings) error {
		if action == "remove" {
			settings.Remove(channel)
			return nil
		}
		return applyAlertForm(settings, channel, typed)
	})
	f.Result.Done = "Saved."
	invalid := f.Refuse("Not saved", err)
	switch {
	case invalid: // The form says why.
	case err != nil:
		return err
	case action == "remove":
		f.Result.Done = "Removed."
	case action == "test":
		send := func(ctx context.Context) error { return h.Alerts.SendTest(ctx, channel) }
		if f.Status, f.Result, err = testAlerts(f.Context(), send, alertTestDone[channel]); err != nil {
			return err
		}
	}
	view, err := h.alertsView(f.Context(), f.Viewer)
	if err != nil {
		return err
	}
	card := map[alert.Channel]*pages.AlertCard{alert.ByMail: &view.Mail, alert.ByWebhook: &view.Webhook, alert.ByHeartbeat: &view.Heartbeat}[channel]
	if card.Result = f.Result; invalid {
		card.Form = typed
	}
	return f.Render(pages.Alerts(view))
}

func testAlerts(ctx context.Context, send func(context.Context) error, done string) (int, templates.FormResult, error) {
	ctx, cancel := context.WithTimeout(ctx, alertTestLimit)
	defer cancel()
	err := send(ctx)
	switch status, words, refused := server.FormRefusal(err); {
	case errors.Is(err, alert.ErrTooManyTests):
		return status, templates.FormResult{Error: "Saved, but not tested: " + words + "."}, nil
	case refused:
		return http.StatusOK, templates.FormResult{Error: "Saved, but the test failed: " + words + "."}, nil
	default:
		return http.StatusOK, templates.FormResult{Done: done}, err
	}
}

func readAlertForm(f *server.Form) pages.AlertForm {
	field := func(name string) string { return strings.TrimSpace(f.Value(name)) }
	return pages.AlertForm{
		Host: field("host"), Port: field("port"), Security: field("security"), User: field("user"), Password: f.Value("password"),
		From: field("from"), To: field("to"), URL: field("url"), Format: field("format"),
	}
}

func applyAlertForm(settings *alert.Settings, channel alert.Channel, f pages.AlertForm) error {
	switch channel {
	case alert.ByMail:
		if settings.Mail.UsesMicrosoft() && f.Host == "" {
			return settings.SetMail(alert.Mail{Server: settings.Mail.Server, To: splitAddresses(f.To)})
		}
		port, _ := strconv.Atoi(f.Port) // Zero is refused with the same words as any other bad port.
		return settings.SetMail(alert.Mail{
			Server: mail.Server{Host: f.Host, Port: port, Security: mail.Security(f.Security), User: f.User, Password: f.Password, From: f.From},
			To:     splitAddresses(f.To),
		})
	case alert.ByWebhook:
		return settings.SetWebhook(alert.Webhook{URL: f.URL, Format: alert.Format(f.Format)})
	default:
		return settings.SetHeartbeat(f.URL)
	}
}

func splitAddresses(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
}
