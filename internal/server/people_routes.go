package server

import "callvault/internal/access/auth"

// PeopleDeps is what the people routes need.
type PeopleDeps struct {
	TOTPKeys auth.Keys
}

// Every form here posts to the address of its own page. A reply that holds a secret is then
// the only place where it is shown, and still has an address that the idle lock can lead back to.
func (s *Server) peopleRoutes() []route {
	return []route{
		{pattern: "GET " + codePath, least: anyone, handle: s.codeForm},
		{pattern: "POST " + codePath, least: anyone, handle: s.giveCode, audit: "session.code"},
		{pattern: "GET /password/{token}", least: anyone, handle: s.passwordLink},
		{pattern: "POST /password/{token}", least: anyone, handle: s.passwordLink, audit: "account.link"},

		{pattern: "GET /account", least: auth.Staff, handle: s.ownAccount(s.accountPage)},
		{pattern: "POST /account", least: auth.Staff, handle: s.ownAccount(s.accountPage), audit: "account.password"},
		{pattern: "GET /account/totp", least: auth.Staff, handle: s.ownAccount(s.totpOn)},
		{pattern: "POST /account/totp", least: auth.Staff, handle: s.ownAccount(s.totpOn), audit: "totp.enable"},
		{pattern: "GET /account/totp/off", least: auth.Staff, handle: s.ownAccount(s.totpOff)},
		{pattern: "POST /account/totp/off", least: auth.Staff, handle: s.ownAccount(s.totpOff), audit: "totp.disable"},
		{pattern: "GET /account/totp/codes", least: auth.Staff, handle: s.ownAccount(s.totpCodes)},
		{pattern: "POST /account/totp/codes", least: auth.Staff, handle: s.ownAccount(s.totpCodes), audit: "totp.codes"},

		{pattern: "GET /settings/people", least: auth.Admin, handle: s.peoplePage},
		{pattern: "POST /settings/people", least: auth.Admin, handle: s.peoplePage, audit: "user.add"},
		{pattern: "GET /settings/people/{id}", least: auth.Admin, handle: s.person(s.personPage)},
		{pattern: "POST /settings/people/{id}", least: auth.Admin, handle: s.person(s.personPage), audit: "user.change"},
		{pattern: "GET /settings/people/{id}/link", least: auth.Admin, handle: s.person(s.personLink)},
		{pattern: "POST /settings/people/{id}/link", least: auth.Admin, handle: s.person(s.personLink), audit: "user.link"},
		{pattern: "GET /settings/people/{id}/totp", least: auth.Admin, handle: s.person(s.personTOTP)},
		{pattern: "POST /settings/people/{id}/totp", least: auth.Admin, handle: s.person(s.personTOTP), audit: "totp.reset"},
		{pattern: "GET /settings/people/{id}/remove", least: auth.Admin, handle: s.person(s.personRemove)},
		{pattern: "POST /settings/people/{id}/remove", least: auth.Admin, handle: s.person(s.personRemove), audit: "user.remove"},

		{pattern: "GET /settings/tokens", least: auth.Admin, handle: s.tokensPage},
		{pattern: "POST /settings/tokens", least: auth.Admin, handle: s.tokensPage, audit: "token.add"},
		{pattern: "GET /settings/tokens/{id}/remove", least: auth.Admin, handle: s.tokenRemove},
		{pattern: "POST /settings/tokens/{id}/remove", least: auth.Admin, handle: s.tokenRemove, audit: "token.remove"},

		{pattern: "GET /settings/audit", least: auth.Admin, handle: s.auditPage, audit: "audit.search"},
		{pattern: "POST /settings/audit", least: auth.Admin, handle: s.auditSearch},
	}
}
