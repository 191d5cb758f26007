// Package status serves the status page, its API and the metrics.
package status

import (
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/report"
	"callvault/internal/platform/backup/nightly"
	"callvault/internal/server"
)

// Handlers serves the area.
type Handlers struct {
	*server.Server
	Reports *report.Reader
	Sources *source.Cache
	Metrics http.Handler
	Backups *nightly.Runner // nil for a server that takes none
}

// Routes is the area's part of the routing table.
func (h *Handlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "POST /status/instances/{instance}/retire", MinRole: auth.Admin, Handle: server.ConfirmedPost(h.instanceRetire), Audit: "instance.retire"},
		{Pattern: "POST /status/instances/{instance}/confirm-clock", MinRole: auth.Admin, Handle: server.ConfirmedPost(h.instanceConfirmClock), Audit: "clock.confirm"},
		{Pattern: "GET /status", MinRole: auth.Admin, Handle: h.page, InOutage: true},
		{Pattern: "POST /status/sweep", MinRole: auth.Admin, Handle: server.Posted(h.sweepNow), Audit: "reconcile.run"},
		{Pattern: "GET /api/v1/status", MinRole: auth.Admin, Handle: h.apiStatus, InOutage: true},
		{Pattern: "GET " + server.MetricsPath, MinRole: auth.Metrics, Handle: server.Plain(h.Metrics), InOutage: true},
	}
}
