package settings

import (
	"context"
	"errors"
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

// alertTestLimit leaves time to draw the page before the request's own deadline.
const alertTestLimit = 15 * time.Second

var alertTestDone = map[alert.Channel]string{
	alert.ByMail:      "Saved. The mail server took the test. If it does not arrive in a minute, look in the junk folder.",
	alert.ByWebhook:   "Saved. The receiver took the test. Check that it shows in the channel.",
	alert.ByHeartbeat: "Saved. The monitor answered.",
}

// changeAlerts saves, tests or removes one channel, and answers with the page.
func (s *Handlers) changeAlerts(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	if err := server.ParseForm(r); err != nil {
		return err
	}
	channel, action := alert.Channel(r.PostFormValue("channel")), r.PostFormValue("action")
	if alertTestDone[channel] == "" || !slices.Contains([]string{"save", "test", "remove"}, action) {
		return refusal.Invalid("The form names no channel or no action. Reload the page and try again.")
	}
	server.AuditDetail(r, strings.Replace(action, "test", "save and test", 1)+" "+string(channel))
	typed := readAlertForm(r)
	err := s.Alerts.Change(r.Context(), func(settings *alert.Settings) error {
		if action == "remove" {
			settings.Remove(channel)
			return nil
		}
		return applyAlertForm(settings, channel, typed)
	})
	refusedWith, words, invalid := server.FormRefusal(err)
	status, result := http.StatusOK, templates.FormResult{Done: "Saved."}
	switch {
	case invalid:
		status, result = refusedWith, templates.FormResult{Error: "Not saved: " + words + "."}
	case err != nil:
		return err
	case action == "remove":
		result.Done = "Removed."
	case action == "test":
		if status, result, err = s.testAlerts(r.Context(), channel); err != nil {
			return err
		}
	}
	view, err := s.alertsView(r.Context(), v)
	if err != nil {
		return err
	}
	card := map[alert.Channel]*pages.AlertCard{alert.ByMail: &view.Mail, alert.ByWebhook: &view.Webhook, alert.ByHeartbeat: &view.Heartbeat}[channel]
	if card.Result = result; invalid {
		card.Form = typed
	}
	return server.Render(w, r, status, pages.AlertSettings(view))
}

func (s *Handlers) testAlerts(ctx context.Context, channel alert.Channel) (int, templates.FormResult, error) {
	ctx, cancel := context.WithTimeout(ctx, alertTestLimit)
	defer cancel()
	err := s.Alerts.SendTest(ctx, channel)
	switch status, words, refused := server.FormRefusal(err); {
	case errors.Is(err, alert.ErrTooManyTests):
		return status, templates.FormResult{Error: "Saved, but not tested: " + words + "."}, nil
	case refused:
		return http.StatusOK, templates.FormResult{Error: "Saved, but the test failed: " + words + "."}, nil
	default:
		return http.StatusOK, templates.FormResult{Done: alertTestDone[channel]}, err
	}
}

func readAlertForm(r *http.Request) pages.AlertForm {
	field := func(name string) string { return strings.TrimSpace(r.PostFormValue(name)) }
	return pages.AlertForm{
		Host: field("host"), Port: field("port"), Security: field("security"), User: field("user"), Password: r.PostFormValue("password"),
		From: field("from"), To: field("to"), URL: field("url"), Format: field("format"),
	}
}

func applyAlertForm(settings *alert.Settings, channel alert.Channel, f pages.AlertForm) error {
	switch channel {
	case alert.ByMail:
		port, _ := strconv.Atoi(f.Port) // Zero is refused with the same words as any other bad port.
		return settings.SetMail(alert.Mail{
			Server: mail.Server{Host: f.Host, Port: port, Security: mail.Security(f.Security), User: f.User, Password: f.Password, From: f.From},
			To:     strings.FieldsFunc(f.To, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }),
		})
	case alert.ByWebhook:
		return settings.SetWebhook(alert.Webhook{URL: f.URL, Format: alert.Format(f.Format)})
	default:
		return settings.SetHeartbeat(f.URL)
	}
}
