package server

import (
	"net/http"

	"callvault/internal/access/auth"
	"callvault/internal/outbound/alert"
)

const metricsPath = "/metrics"

// AlertDeps is what the alert routes need.
type AlertDeps struct {
	Alerts  *alert.Notifier
	Metrics http.Handler
}

func (s *Server) alertRoutes() []route {
	return []route{
		{pattern: "GET /settings/alerts", least: auth.Admin, handle: s.alertsPage},
		{pattern: "POST /settings/alerts", least: auth.Admin, handle: s.changeAlerts, audit: "alerts.change"},
		{pattern: "GET " + metricsPath, least: auth.Metrics, handle: plain(s.Metrics), inOutage: true},
	}
}
