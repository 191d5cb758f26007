package people

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/access/sso"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
)

const ssoPath = string(templates.TabSSO)

var ssoDone = map[string]string{
	"on":        "That worked. These details are now in use, and you sign in with your work account.",
	"discarded": "The new details were discarded.",
	"saved":     "Saved.",
	"rules":     "Saved. It reaches the people who are signed in within a few minutes.",
}

// change serves one of the settings page's forms.
func (h *SSOHandlers) change(done string, act func(*form) error) server.Handler {
	return h.withForm(func(f *form) error {
		if err := act(f); err != nil {
			return h.refuseOnSettings(f, err)
		}
		return f.Finish(ssoPath, done)
	})
}

func (h *SSOHandlers) refuseOnSettings(f *form, err error) error {
	if err := f.refuse(err); err != nil {
		return err
	}
	return h.drawSettings(f)
}

func (h *SSOHandlers) drawSettings(f *form) error {
	if !f.Sent {
		f.Result.Done = ssoDone[f.R.Form.Get("done")]
	}
	inUse, err := orNone(h.SSO.InUse(f.Context()))
	draft, draftErr := orNone(h.SSO.Draft(f.Context()))
	rules, rulesErr := h.SSO.Rules(f.Context(), f.Directory)
	users, usersErr := h.Accounts.Users(f.Context())
	if err := cmp.Or(err, draftErr, rulesErr, usersErr); err != nil {
		return err
	}
	view := pages.SSOView{
		Frame: h.PageFrame(f.Viewer, templates.SectionSettings, "Single sign-on"), Result: f.Result, InUse: providerView(inUse), Draft: providerView(draft),
		RuleValue: f.Typed("value"), Grant: f.grantFields(auth.Viewer{Role: auth.Staff}), CheckEvery: sso.CheckEvery,
	}
	if !f.R.PostForm.Has("role") {
		view.Grant.Role = string(auth.Staff)
	}
	view.Grant.StaffOnly = inUse.Kind == sso.Google
	for _, user := range users {
		if user.Identity != nil {
			view.Connected++
		} else if !user.Invited && !user.GaveUpPassword {
			view.WithPassword++
		}
	}
	for _, rule := range rules {
		view.Rules = append(view.Rules, pages.RuleRow{
			Value: rule.Value, Role: string(rule.Role), Sites: f.sitesOf(rule.Scope), RemoveURL: fmt.Sprintf("%s/rules/%d/remove", ssoPath, rule.ID),
		})
	}
	return f.Render(pages.SSO(view))
}

// orNone takes a provider that is not there for the zero one.
func orNone(p sso.Provider, err error) (sso.Provider, error) {
	if errors.Is(err, sso.ErrOff) {
		return p, nil
	}
	return p, err
}

func providerView(p sso.Provider) pages.ProviderView {
	return pages.ProviderView{
		Kind: string(p.Kind), Name: p.Name, Issuer: p.Issuer, Organisation: p.Organisation, ClientID: p.ClientID, RoleClaim: p.RoleClaim,
		SecretExpires: p.SecretExpires, Required: p.Required, Trouble: p.Trouble,
	}
}

// details guides an admin through one kind of provider, and takes what that gives them.
func (h *SSOHandlers) details(f *form) error {
	kind := sso.Kind(f.R.PathValue("kind"))
	if !slices.Contains([]sso.Kind{sso.Entra, sso.Google, sso.Other}, kind) {
		return server.ErrNotFound
	}
	inUse, err := orNone(h.SSO.InUse(f.Context()))
	draft, draftErr := orNone(h.SSO.Draft(f.Context()))
	if err := cmp.Or(err, draftErr); err != nil {
		return err
	}
	shown := sso.Provider{Kind: kind}
	switch {
	case f.Sent:
		shown = sso.Provider{
			Kind: kind, Name: f.Trimmed("name"), Issuer: f.Trimmed("issuer"), Organisation: f.Trimmed("organisation"),
			ClientID: f.Trimmed("client_id"), RoleClaim: f.Trimmed("role_claim"), SecretExpires: f.Trimmed("secret_expires"),
		}
		saved, err := h.SSO.SaveDraft(f.Context(), shown, f.Trimmed("client_secret"))
		if err == nil {
			server.AuditDetail(f.R, joinDetails(saved.Name, saved.Issuer, saved.Organisation))
			return server.Redirect(f.W, f.R, ssoPath)
		}
		if err := f.refuse(err); err != nil {
			return err
		}
	case draft.Kind == kind:
		shown = draft
	case inUse.Kind == kind:
		shown = inUse
	}
	return f.Render(pages.SSODetails(pages.SSODetailsView{
		Frame: h.PageFrame(f.Viewer, templates.SectionSettings, "Single sign-on"), Result: f.Result, Provider: providerView(shown),
		ReturnURL: h.SSO.ReturnURL(), HasSecret: inUse.Kind == kind, Secure: h.PublicURL.Scheme == "https",
	}))
}

// try has the admin sign in through the draft, which also connects their own account.
func (h *SSOHandlers) try(f *form) error {
	_, isToken := server.BearerToken(f.R)
	if _, err := h.SSO.Draft(f.Context()); isToken || errors.Is(err, sso.ErrOff) {
		return server.Redirect(f.W, f.R, ssoPath)
	}
	proof, err := h.Sessions.ProveSession(f.R)
	if err != nil {
		return err
	}
	return h.leadToProvider(f.W, f.R, sso.Purpose{Next: ssoPath + "?done=on", Connect: &proof, Trial: true})
}

func (h *SSOHandlers) discard(f *form) error { return h.SSO.DiscardDraft(f.Context()) }

func (h *SSOHandlers) require(f *form) error {
	required, err := strconv.ParseBool(f.Value("required"))
	if err != nil {
		return refusal.Invalid("say whether it is required, with true or false")
	}
	server.AuditDetail(f.R, map[bool]string{true: "required", false: "passwords allowed"}[required])
	if _, isToken := server.BearerToken(f.R); isToken && !required {
		return refusal.Invalid("passwords can be allowed again only by an administrator who has signed in, and not by a token")
	}
	return h.SSO.Require(f.Context(), f.Viewer, required)
}

func (h *SSOHandlers) saveRule(f *form) error {
	role, scope, err := f.grant()
	if err == nil {
		err = h.SSO.SaveRule(f.Context(), sso.Rule{Value: f.Trimmed("value"), Role: role, Scope: scope})
	}
	if err == nil {
		server.AuditDetail(f.R, cmp.Or(f.Trimmed("value"), "everyone")+", "+f.describeGrant(role, scope))
	}
	return err
}

func (h *SSOHandlers) removeRule(f *form) error {
	id, err := strconv.ParseInt(f.R.PathValue("id"), 10, 32)
	if err != nil {
		return server.ErrNotFound
	}
	value, err := h.SSO.RemoveRule(f.Context(), int32(id))
	if err == nil {
		server.AuditDetail(f.R, cmp.Or(value, "everyone"))
	}
	return err
}

// turnOff leads straight to a new password, since the admin is signed out and has none.
func (h *SSOHandlers) turnOff(f *form) error {
	if _, isToken := server.BearerToken(f.R); isToken {
		return errNoOwnAccount
	}
	link, err := h.SSO.TurnOff(f.Context(), f.Viewer)
	if err != nil {
		return h.refuseOnSettings(f, err)
	}
	return server.Redirect(f.W, f.R, link.Path())
}
