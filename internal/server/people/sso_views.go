package people

// This file tells the area's other pages about single sign-on.

import (
	"context"
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
)

// signOn only decides what a page offers, so a database that cannot tell is left for the page's own work to meet.
func (h *Handlers) signOn(ctx context.Context) pages.SignOn {
	ctx, cancel := context.WithTimeout(ctx, server.ViewerTimeout+h.Grace)
	defer cancel()
	p, _ := h.SSO.InUse(ctx)
	return pages.SignOn{Name: p.Name, Required: p.Required}
}

func (h *Handlers) drawLogin(w http.ResponseWriter, r *http.Request, status int, view pages.LoginView) error {
	view.SignOn = h.signOn(r.Context())
	return server.Render(w, r, status, pages.Login(view))
}

func (h *Handlers) unlockForm(ctx context.Context, v auth.Viewer, next string) (pages.UnlockView, error) {
	form := pages.UnlockView{Whose: v.Name, Next: next, After: h.IdleLock}
	connected, err := h.SSO.Connected(ctx, v.UserID)
	if err != nil || !connected {
		return form, err
	}
	p, err := h.SSO.InUse(ctx)
	form.Provider, form.ByCode = p.Name, !p.CanAskAgain()
	return form, err
}

// describeIdentity is for someone who does not, or cannot, sign in with a password.
func describeIdentity(row *pages.PersonRow, user auth.Account, signOn pages.SignOn) {
	switch {
	case user.Identity != nil:
		row.Identity = &pages.IdentityView{Provider: signOn.Name, Label: user.Identity.Label, ByRule: user.Identity.ByRule, TurnedDown: user.Identity.TurnedDown}
		if row.SignIn = (templates.Badge{Text: signOn.Name, Tone: templates.Good}); user.Identity.TurnedDown {
			row.SignIn = templates.Badge{Text: signOn.Name + ", not confirmed", Tone: templates.Warn}
		}
	case user.GaveUpPassword:
		row.SignIn = templates.Badge{Text: "Needs a new link", Tone: templates.Warn}
	default:
		row.SignIn = templates.Badge{Text: "Not connected yet", Tone: templates.Warn}
	}
}
