package settings

import (
	"context"
	"net/http"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/mail"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

func (h *Handlers) microsoftMailPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	view, err := h.microsoftMailView(r.Context(), v)
	if err != nil {
		return err
	}
	return server.Render(w, r, http.StatusOK, pages.MicrosoftMail(view))
}

// microsoftMailView never holds the saved secret.
func (h *Handlers) microsoftMailView(ctx context.Context, v auth.Viewer) (pages.MicrosoftMailView, error) {
	o, err := h.Alerts.Overview(ctx)
	m := o.Settings.Mail
	return pages.MicrosoftMailView{
		Frame: h.PageFrame(v, templates.SectionSettings, "Send e-mail through Microsoft 365"), On: m.UsesMicrosoft(),
		Form: pages.MicrosoftMailForm{Tenant: m.Microsoft.Tenant, Client: m.Microsoft.Client, Expires: m.Microsoft.Expires, From: m.From, To: strings.Join(m.To, ", ")},
	}, err
}

func (h *Handlers) changeMicrosoftMail(f *server.Form) error {
	server.AuditDetail(f.R, "test and save mail through Microsoft 365")
	field := func(name string) string { return strings.TrimSpace(f.Value(name)) }
	typed := pages.MicrosoftMailForm{
		Tenant: field("tenant"), Client: field("client"), Secret: field("secret"), Expires: field("expires"), From: field("from"), To: field("to"),
	}
	view, err := h.microsoftMailView(f.Context(), f.Viewer) // It also brings the saved secret up to date.
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(f.Context(), alertTestLimit)
	defer cancel()
	err = h.Alerts.SwitchMail(ctx, alert.Mail{
		Server: mail.Server{From: typed.From, Microsoft: mail.MicrosoftApp{Tenant: typed.Tenant, Client: typed.Client, Secret: typed.Secret, Expires: typed.Expires}},
		To:     splitAddresses(typed.To),
	})
	if f.Refuse("Not saved", err) {
		view.Form, view.Result = typed, f.Result
		return f.Render(pages.MicrosoftMail(view))
	} else if err != nil {
		return err
	}
	view.On, view.Form, view.Form.Secret = true, typed, ""
	view.Result.Done = "Saved. Microsoft 365 took the test, and all e-mail now goes this way. If it does not arrive in a minute, look in the junk folder, and in the sending mailbox for a bounce."
	return f.Render(pages.MicrosoftMail(view))
}
