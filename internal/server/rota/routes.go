// Package rota serves the managers' rota. It words what the insight layer's package of the same name works out.
package rota

import (
	"callvault/internal/access/auth"
	"callvault/internal/insight/rota"
	"callvault/internal/server"
	pages "callvault/web/templates/rota"
)

const workbookPath = pages.Path + ".xlsx"

// Handlers serves the area.
type Handlers struct {
	*server.Server
	Planner rota.Planner
}

// Routes is the area's part of the routing table.
func (h *Handlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "GET " + pages.Path, MinRole: auth.Manager, Handle: h.page},
		{Pattern: "GET " + workbookPath, MinRole: auth.Manager, Handle: h.workbook, Audit: "report.export"},
	}
}
