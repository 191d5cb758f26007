// Package ignored serves the most frequent callers, and the marks on those that are not patients.
package ignored

import (
	"context"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
)

// Handlers serves the area.
type Handlers struct {
	*server.Server
	Reports *report.Reader
	// EditPractice makes a change, and tells the open screens of it.
	EditPractice func(context.Context, func(*practice.Editor) error) error
}

// Routes is the area's part of the routing table.
func (h *Handlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "GET " + templates.FrequentCallersPath, MinRole: auth.Manager, Handle: h.WithForm(h.frequentPage), Audit: "number.frequent"},
		{Pattern: "GET " + templates.IgnoredPath, MinRole: auth.Manager, Handle: h.WithForm(h.listPage), Audit: "number.list"},
		{Pattern: "POST " + templates.IgnoredPath, MinRole: auth.Manager, Handle: h.WithForm(h.undo), Audit: "number.unignore"},
		{Pattern: "GET " + templates.IgnorePath, MinRole: auth.Manager, Handle: h.WithForm(h.markPage), Audit: "number.review"},
		{Pattern: "POST " + templates.IgnorePath, MinRole: auth.Manager, Handle: h.WithForm(h.markPage), Audit: "number.ignore"},
	}
}

// spell writes a number as the viewer's first site would dial it.
func spell(f *server.Form, number string) string {
	home := server.HomeSite(f.Directory, f.Directory.InScope(f.Viewer.Scope))
	return format.Number(number, format.PracticeLine(call.Call{SiteID: home.ID}, f.Directory))
}
