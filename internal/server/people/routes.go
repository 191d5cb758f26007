// Package people serves signing in, the idle lock, accounts, tokens and the audit log.
package people

import (
	"context"

	"callvault/internal/access/auth"
	"callvault/internal/access/sso"
	"callvault/internal/insight/lookup"
	"callvault/internal/outbound/digest"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/board"
	"callvault/internal/server/settings/setup"
	settingspages "callvault/web/templates/settings"
)

// Handlers serves the area.
type Handlers struct {
	*server.Server
	Welcome setup.Welcome
	Finder  lookup.Finder
	SSO     *sso.Service
	Digests *digest.Mailer
	// Board draws the totals that a locked screen shows.
	Board *board.Handlers
	// OpenChecklist gives the set-up checklist that heads the pages under Settings.
	OpenChecklist func(context.Context, auth.Viewer, *practice.Directory) (settingspages.Checklist, error)
}

// Routes is the area's part of the routing table.
// Every form here posts to the address of its own page. A reply that holds a secret is then
// the only place where it is shown, and still has an address that the idle lock can lead back to.
func (h *Handlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "GET " + codePath, MinRole: server.Anyone, Handle: h.codeForm},
		{Pattern: "POST " + codePath, MinRole: server.Anyone, Handle: server.Posted(h.giveCode), Audit: "session.code"},
		{Pattern: "GET /password/{token}", MinRole: server.Anyone, Handle: h.passwordLink},
		{Pattern: "POST /password/{token}", MinRole: server.Anyone, Handle: h.passwordLink, Audit: "account.link"},

		{Pattern: "GET /account", MinRole: auth.Staff, Handle: h.ownAccount(h.accountPage)},
		{Pattern: "POST /account", MinRole: auth.Staff, Handle: h.ownAccount(h.accountPage), Audit: "account.password"},
		{Pattern: "GET /account/name", MinRole: auth.Staff, Handle: h.ownAccount(h.accountName)},
		{Pattern: "POST /account/name", MinRole: auth.Staff, Handle: h.ownAccount(h.accountName), Audit: "account.name"},
		{Pattern: "GET /account/totp", MinRole: auth.Staff, Handle: h.ownAccount(h.totpOn)},
		{Pattern: "POST /account/totp", MinRole: auth.Staff, Handle: h.ownAccount(h.totpOn), Audit: "totp.enable"},
		{Pattern: "GET /account/totp/off", MinRole: auth.Staff, Handle: h.ownAccount(h.totpOff)},
		{Pattern: "POST /account/totp/off", MinRole: auth.Staff, Handle: h.ownAccount(h.totpOff), Audit: "totp.disable"},
		{Pattern: "GET /account/totp/codes", MinRole: auth.Staff, Handle: h.ownAccount(h.totpCodes)},
		{Pattern: "POST /account/totp/codes", MinRole: auth.Staff, Handle: h.ownAccount(h.totpCodes), Audit: "totp.codes"},
		{Pattern: "GET " + digest.SettingsPath, MinRole: auth.Manager, Handle: h.ownAccount(h.summaryPage)},
		{Pattern: "POST " + digest.SettingsPath, MinRole: auth.Manager, Handle: h.ownAccount(h.summaryPage), Audit: "summary.choose"},
		{Pattern: "GET " + digest.SettingsPath + "/send", MinRole: auth.Manager, Handle: h.ownAccount(h.summarySend)},
		{Pattern: "POST " + digest.SettingsPath + "/send", MinRole: auth.Manager, Handle: h.ownAccount(h.summarySend), Audit: "summary.send"},
		{Pattern: "GET " + digest.SettingsPath + "/preview", MinRole: auth.Manager, Handle: h.ownAccount(h.summaryPreview)},

		{Pattern: "GET /settings/people", MinRole: auth.Manager, Handle: h.withPeople(h.listPage)},
		{Pattern: "POST /settings/people", MinRole: auth.Manager, Handle: h.withPeople(h.listPage), Audit: "user.add"},
		{Pattern: "GET /settings/people/{id}", MinRole: auth.Manager, Handle: h.person(h.personPage)},
		{Pattern: "POST /settings/people/{id}", MinRole: auth.Manager, Handle: h.person(h.personPage), Audit: "user.change"},
		{Pattern: "GET /settings/people/{id}/link", MinRole: auth.Manager, Handle: h.person(h.personLink)},
		{Pattern: "POST /settings/people/{id}/link", MinRole: auth.Manager, Handle: h.person(h.personLink), Audit: "user.link"},
		{Pattern: "GET /settings/people/{id}/totp", MinRole: auth.Admin, Handle: h.person(h.personTOTP)},
		{Pattern: "POST /settings/people/{id}/totp", MinRole: auth.Admin, Handle: h.person(h.personTOTP), Audit: "totp.reset"},
		{Pattern: "GET /settings/people/{id}/remove", MinRole: auth.Manager, Handle: h.person(h.personRemove)},
		{Pattern: "POST /settings/people/{id}/remove", MinRole: auth.Manager, Handle: h.person(h.personRemove), Audit: "user.remove"},

		{Pattern: "GET /settings/tokens", MinRole: auth.Admin, Handle: h.withForm(h.tokensPage)},
		{Pattern: "POST /settings/tokens", MinRole: auth.Admin, Handle: h.withForm(h.tokensPage), Audit: "token.add"},
		{Pattern: "GET /settings/tokens/{id}/remove", MinRole: auth.Admin, Handle: h.withForm(h.tokenRemove)},
		{Pattern: "POST /settings/tokens/{id}/remove", MinRole: auth.Admin, Handle: h.withForm(h.tokenRemove), Audit: "token.remove"},

		{Pattern: "GET /settings/audit", MinRole: auth.Admin, Handle: h.auditPage, Audit: "audit.search"},
		{Pattern: "POST /settings/audit", MinRole: auth.Admin, Handle: server.Posted(h.auditSearch)},
		{Pattern: "GET " + setup.WelcomePath + "{secret}", MinRole: server.Anyone, Handle: h.welcomePage},
		{Pattern: "POST " + setup.WelcomePath + "{secret}", MinRole: server.Anyone, Handle: h.WithForm(h.welcomeAdmin), Audit: "user.first"},
		{Pattern: "GET /login", MinRole: server.Anyone, Handle: h.loginForm},
		{Pattern: "POST /login", MinRole: server.Anyone, Handle: server.Posted(h.login), Audit: "session.signin"},
		{Pattern: "POST /logout", MinRole: server.Anyone, Handle: h.logout, Audit: "session.signout"},
		{Pattern: "GET " + server.LockedPath, MinRole: server.Anyone, Handle: h.lockedPage},
		{Pattern: "GET " + server.LockedSocketPath, MinRole: server.Anyone, Handle: h.lockedSocket, Stream: true},
		// Under /login, where a known browser sends the mark that earns it its own count of failures.
		{Pattern: "POST /login/unlock", MinRole: server.Anyone, Handle: server.Posted(h.unlock), Audit: "session.unlock"},
	}
}
