package people

import (
	"callvault/internal/access/auth"
	"callvault/internal/access/sso"
	"callvault/internal/server"
	pages "callvault/web/templates/people"
)

// SSOHandlers serves single sign-on.
type SSOHandlers struct{ *Handlers }

// Routes is single sign-on's part of the routing table. Only a GET leads to the
// provider, because the content security policy stops a form that is redirected to another site.
func (h *SSOHandlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "GET " + pages.SignOnPath, MinRole: server.Anyone, Handle: h.begin},
		{Pattern: "GET " + pages.UnlockPath, MinRole: server.Anyone, Handle: h.beginUnlock},
		{Pattern: "GET /password/{token}/sso", MinRole: server.Anyone, Handle: h.beginWithLink},
		{Pattern: "GET " + sso.ReturnPath, MinRole: server.Anyone, Handle: h.finish, Audit: "session.sso"},
		{Pattern: "GET " + pages.ConnectPath, MinRole: server.Anyone, Handle: h.withForm(h.connect)},
		{Pattern: "POST " + pages.ConnectPath, MinRole: server.Anyone, Handle: h.withForm(h.connect), Audit: "session.connect"},
		{Pattern: "GET " + enrolPath, MinRole: server.Anyone, Handle: h.withForm(h.enrol)},
		{Pattern: "POST " + enrolPath, MinRole: server.Anyone, Handle: h.withForm(h.enrol), Audit: "totp.enable"},
		{Pattern: "GET " + auth.RescuePath + "{token}", MinRole: server.Anyone, Handle: h.rescue},
		{Pattern: "POST " + auth.RescuePath + "{token}", MinRole: server.Anyone, Handle: h.rescue, Audit: "session.rescue"},

		{Pattern: "GET " + ssoPath, MinRole: auth.Admin, Handle: h.withForm(h.drawSettings)},
		{Pattern: "GET " + ssoPath + "/provider/{kind}", MinRole: auth.Admin, Handle: h.withForm(h.details)},
		{Pattern: "POST " + ssoPath + "/provider/{kind}", MinRole: auth.Admin, Handle: h.withForm(h.details), Audit: "sso.draft"},
		{Pattern: "GET " + ssoPath + "/try", MinRole: auth.Admin, Handle: h.withForm(h.try)},
		{Pattern: "POST " + ssoPath + "/discard", MinRole: auth.Admin, Handle: h.change("discarded", h.discard), Audit: "sso.discard"},
		{Pattern: "POST " + ssoPath + "/require", MinRole: auth.Admin, Handle: h.change("saved", h.require), Audit: "sso.require"},
		{Pattern: "POST " + ssoPath + "/rules", MinRole: auth.Admin, Handle: h.change("rules", h.saveRule), Audit: "sso.rule.add"},
		{Pattern: "POST " + ssoPath + "/rules/{id}/remove", MinRole: auth.Admin, Handle: h.change("rules", h.removeRule), Audit: "sso.rule.remove"},
		{Pattern: "POST " + ssoPath + "/off", MinRole: auth.Admin, Handle: server.ConfirmedPost(h.withForm(h.turnOff)), Audit: "sso.remove"},
	}
}
