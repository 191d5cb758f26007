package people

import (
	"callvault/internal/access/auth"
	"callvault/internal/outbound/alert"
	"callvault/internal/server"
)

// ReviewHandlers serves what a review of access asks for: who sees what, and the rules that they are held to.
type ReviewHandlers struct {
	*Handlers
	Alerts *alert.WorkNotifier
}

// Routes is the review's part of the routing table.
func (h *ReviewHandlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "GET " + reviewPath, MinRole: auth.Admin, Handle: h.withForm(h.reviewPage)},
		{Pattern: "GET " + reviewPath + ".csv", MinRole: auth.Admin, Handle: h.withForm(h.reviewExport), Audit: "access.export"},
		{Pattern: "GET " + twoStepRulePath, MinRole: auth.Admin, Handle: h.withForm(h.twoStepRule)},
		{Pattern: "POST " + twoStepRulePath, MinRole: auth.Admin, Handle: h.withForm(h.twoStepRule), Audit: "totp.require"},
		{Pattern: "GET " + server.TwoStepPath, MinRole: server.Anyone, Handle: h.withForm(h.twoStepSetUp)},
		{Pattern: "POST " + server.TwoStepPath, MinRole: server.Anyone, Handle: h.withForm(h.twoStepSetUp), Audit: "totp.enable"},
		{Pattern: "GET /account/totp/move", MinRole: auth.Staff, Handle: h.ownAccount(h.totpMove)},
		{Pattern: "POST /account/totp/move", MinRole: auth.Staff, Handle: h.ownAccount(h.totpMove), Audit: "totp.move"},

		{Pattern: "GET /settings/tokens/{id}/renew", MinRole: auth.Admin, Handle: h.withForm(h.tokenRenew)},
		{Pattern: "POST /settings/tokens/{id}/renew", MinRole: auth.Admin, Handle: h.withForm(h.tokenRenew), Audit: "token.renew"},

		{Pattern: "GET " + auditPath + ".csv", MinRole: auth.Admin, Handle: h.auditExport, Audit: "audit.export", Stream: true},
		{Pattern: "GET " + auditPath + "/retention", MinRole: auth.Admin, Handle: h.withForm(h.auditRetention)},
		{Pattern: "POST " + auditPath + "/retention", MinRole: auth.Admin, Handle: h.withForm(h.auditRetention), Audit: "audit.retention"},
	}
}
