// Package settings serves the pages for sites, numbers, sources, alerts and privacy.
package settings

import (
	"context"
	"sync"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/privacy"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/callback"
	"callvault/internal/outbound/alert"
	"callvault/internal/practice"
	"callvault/internal/server"
	pages "callvault/web/templates/settings"
)

// Handlers serves the area.
type Handlers struct {
	*server.Server
	Sources        *source.Cache
	SourceRegistry source.Registry
	// EditPractice returns once this instance goes by the change.
	EditPractice func(context.Context, func(*practice.Editor) error) error
	// TrySource asks a source's API, within its rate limit.
	TrySource func(context.Context, source.Source) error
	Alerts    *alert.Notifier
	Eraser    *privacy.Eraser
	Callbacks *callback.Service
	Importer  *importer.Importer
	IsDemo    bool

	// erasing is held by the one erasure that may run, because each reads every raw event.
	erasing sync.Mutex
}

// Routes is the area's part of the routing table.
// Pages that add something are not under their list's address, where "new" could be a name.
func (s *Handlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "GET /settings/checklist", MinRole: auth.Admin, Handle: s.checklistPart},
		{Pattern: "POST /settings/checklist/hide", MinRole: auth.Admin, Handle: server.ConfirmedPost(s.checklistHide), Audit: "checklist.hide"},

		{Pattern: "GET /settings/sites", MinRole: auth.Manager, Handle: s.sitesSettings},
		{Pattern: "GET /settings/add-site", MinRole: auth.Admin, Handle: s.siteAddPage},
		{Pattern: "POST /settings/add-site", MinRole: auth.Admin, Handle: server.Posted(s.siteAdd), Audit: "site.add"},
		{Pattern: "GET /settings/sites/{site}", MinRole: auth.Manager, Handle: s.siteSettings},
		{Pattern: "POST /settings/sites/{site}", MinRole: auth.Manager, Handle: server.Posted(s.siteChange), Audit: "site.change"},
		{Pattern: "POST /settings/sites/{site}/remove", MinRole: auth.Admin, Handle: server.ConfirmedPost(s.siteRemove), Audit: "site.remove"},
		{Pattern: "POST /settings/sites/{site}/reopen", MinRole: auth.Admin, Handle: server.Posted(s.siteReopen), Audit: "site.reopen"},
		{Pattern: "POST /settings/closures", MinRole: auth.Manager, Handle: server.Posted(s.closureAdd), Audit: "site.closure.add"},
		{Pattern: "POST /settings/closures/{closure}/remove", MinRole: auth.Manager, Handle: server.Posted(s.closureRemove), Audit: "site.closure.remove"},

		{Pattern: "GET /settings/numbers", MinRole: auth.Admin, Handle: s.numbersSettings},
		{Pattern: "POST /settings/numbers", MinRole: auth.Admin, Handle: server.Posted(s.numbersAdd), Audit: "mapping.add"},
		{Pattern: "POST /settings/numbers/seen", MinRole: auth.Admin, Handle: server.Posted(s.numbersTake), Audit: "mapping.add"},
		{Pattern: "GET /settings/numbers/{mapping}", MinRole: auth.Admin, Handle: s.numberMovePage},
		{Pattern: "POST /settings/numbers/{mapping}", MinRole: auth.Admin, Handle: server.Posted(s.numberMove), Audit: "mapping.move"},

		{Pattern: "GET /settings/sources", MinRole: auth.Admin, Handle: s.sourcesSettings},
		{Pattern: "GET /settings/add-source/{provider}", MinRole: auth.Admin, Handle: s.sourceAddPage},
		{Pattern: "POST /settings/add-source/{provider}", MinRole: auth.Admin, Handle: server.Posted(s.sourceAdd), Audit: "source.add"},
		{Pattern: "POST /settings/key-lost", MinRole: auth.Admin, Handle: server.ConfirmedPost(s.sourcesForget), Audit: "source.forget"},
		{Pattern: "GET /settings/sources/{source}", MinRole: auth.Admin, Handle: s.sourceSettings},
		{Pattern: "GET /settings/sources/{source}/arrivals", MinRole: auth.Admin, Handle: s.arrivalsPart},
		{Pattern: "POST /settings/sources/{source}/test", MinRole: auth.Admin, Handle: server.Posted(s.sourceTest), Audit: "source.test"},
		{Pattern: "POST /settings/sources/{source}/credentials", MinRole: auth.Admin, Handle: server.Posted(s.sourceSetAPI), Audit: "source.change"},
		{Pattern: "POST /settings/sources/{source}/credentials/remove", MinRole: auth.Admin, Handle: server.ConfirmedPost(s.sourceDropAPI), Audit: "source.change"},
		{Pattern: "POST /settings/sources/{source}/secrets", MinRole: auth.Admin, Handle: server.Posted(s.sourceAddSecret), Audit: "source.change"},
		{Pattern: "POST /settings/sources/{source}/secrets/retire", MinRole: auth.Admin, Handle: server.ConfirmedPost(s.sourceRetireSecret), Audit: "source.change"},
		{Pattern: "POST /settings/sources/{source}/sites", MinRole: auth.Admin, Handle: server.Posted(s.sourceSetSites), Audit: "source.change"},
		{Pattern: "POST /settings/sources/{source}/reenter", MinRole: auth.Admin, Handle: server.Posted(s.sourceReenter), Audit: "source.change"},
		{Pattern: "POST /settings/sources/{source}/remove", MinRole: auth.Admin, Handle: server.ConfirmedPost(s.sourceRemove), Audit: "source.remove"},
		{Pattern: "GET /settings/alerts", MinRole: auth.Admin, Handle: s.alertsPage},
		{Pattern: "POST /settings/alerts", MinRole: auth.Admin, Handle: s.changeAlerts, Audit: "alerts.change"},
		// A number travels only in the body of a POST.
		{Pattern: "GET " + privacyPath, MinRole: auth.Admin, Handle: s.privacyPage},
		{Pattern: "POST " + privacyPath, MinRole: auth.Admin, Handle: s.retentionChange, Audit: "retention.change"},
		{Pattern: "POST " + privacyPath + "/find", MinRole: auth.Admin, Handle: s.callerFind, Audit: "caller.find"},
		{Pattern: "POST " + privacyPath + "/erase", MinRole: auth.Admin, Handle: s.callerErase, Audit: "caller.erase", Stream: true},
		{Pattern: "GET " + pages.TestCallsPath, MinRole: auth.Admin, Handle: s.testCallsPage},
		{Pattern: "POST " + pages.TestCallsPath + "/mark", MinRole: auth.Admin, Handle: server.Posted(s.testCallMark), Audit: "call.test"},
		{Pattern: "POST " + pages.TestCallsPath + "/unmark", MinRole: auth.Admin, Handle: server.Posted(s.testCallUnmark), Audit: "call.untest"},
		{Pattern: "GET " + pages.SimulatedPath, MinRole: auth.Admin, Handle: s.simulatedPage, Stream: true},
		{Pattern: "POST " + pages.SimulatedPath + "/remove", MinRole: auth.Admin, Handle: server.ConfirmedPost(s.simulatedRemove), Stream: true, Audit: "simulate.remove"},
	}
}
