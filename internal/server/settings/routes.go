// Package settings serves the pages for sites, numbers, sources, alerts and privacy.
package settings

import (
	"context"
	"sync"

	"callvault/internal/access/auth"
	"callvault/internal/access/setupsheet"
	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/privacy"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/digest"
	"callvault/internal/platform/backup/nightly"
	"callvault/internal/platform/table"
	"callvault/internal/practice"
	"callvault/internal/practice/patient"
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
	// RehearsePractice tries a change, and keeps none of it.
	RehearsePractice setupsheet.Edit
	// TrySource asks a source's API, within its rate limit.
	TrySource  func(context.Context, source.Source) error
	Alerts     *alert.Notifier
	Digests    *digest.Mailer
	WorkAlerts *alert.WorkNotifier
	Eraser     *privacy.Eraser
	Callbacks  *callback.Service
	Importer   *importer.Importer
	Reports    *report.Reader
	Patients   patient.Store
	Backups    *nightly.Runner // nil for a server that takes none
	IsDemo     bool

	// erasing is held by the one erasure that may run, because each reads every raw event.
	erasing sync.Mutex
	// uploadingPatients is held by the one list that may be read, because each takes a processor and scratch space.
	uploadingPatients sync.Mutex
}

// Routes is the area's part of the routing table.
// Pages that add something are not under their list's address, where "new" could be a name.
func (h *Handlers) Routes() []server.Route {
	return []server.Route{
		{Pattern: "GET /settings/checklist", MinRole: auth.Admin, Handle: h.checklistPart},
		{Pattern: "POST /settings/checklist/hide", MinRole: auth.Admin, Handle: server.ConfirmedPost(h.WithForm(h.checklistHide)), Audit: "checklist.hide"},

		{Pattern: "GET /settings/sites", MinRole: auth.Manager, Handle: h.show(h.drawSites)},
		{Pattern: "GET /settings/add-site", MinRole: auth.Admin, Handle: h.show(h.siteAddPage)},
		{Pattern: "POST /settings/add-site", MinRole: auth.Admin, Handle: h.WithForm(h.siteAdd), Audit: "site.add"},
		{Pattern: "GET /settings/sites/{site}", MinRole: auth.Manager, Handle: h.show(h.sitePage)},
		{Pattern: "POST /settings/sites/{site}", MinRole: auth.Manager, Handle: h.WithForm(h.siteChange), Audit: "site.change"},
		{Pattern: "POST /settings/sites/{site}/remove", MinRole: auth.Admin, Handle: server.ConfirmedPost(h.WithForm(h.siteRemove)), Audit: "site.remove"},
		{Pattern: "POST /settings/sites/{site}/close", MinRole: auth.Admin, Handle: server.ConfirmedPost(h.WithForm(h.siteClose)), Audit: "site.close"},
		{Pattern: "GET /settings/sites/{site}/merge", MinRole: auth.Admin, Handle: h.show(h.drawMerge)},
		{Pattern: "POST /settings/sites/{site}/merge", MinRole: auth.Admin, Handle: server.ConfirmedPost(h.WithForm(h.siteMerge)), Audit: "site.merge"},
		{Pattern: "GET " + pages.GroupTargetsPath, MinRole: auth.Admin, Handle: h.show(h.drawGroupTargets)},
		{Pattern: "POST " + pages.GroupTargetsPath, MinRole: auth.Admin, Handle: h.WithForm(h.groupTargetsSet), Audit: "site.targets"},
		{Pattern: "POST " + pages.GroupTargetsPath + "/unlock", MinRole: auth.Admin, Handle: h.WithForm(h.groupTargetsUnlock), Audit: "site.targets"},
		{Pattern: "POST /settings/sites/{site}/reopen", MinRole: auth.Admin, Handle: h.WithForm(h.siteReopen), Audit: "site.reopen"},
		{Pattern: "GET /settings/sites/{site}/alerts", MinRole: auth.Manager, Handle: h.show(h.siteAlertsPage)},
		{Pattern: "POST /settings/sites/{site}/alerts", MinRole: auth.Manager, Handle: h.WithForm(h.siteAlertsChange), Audit: "site.alerts"},
		{Pattern: "POST /settings/closures", MinRole: auth.Manager, Handle: h.WithForm(h.closureAdd), Audit: "site.closure.add"},
		{Pattern: "POST /settings/closures/{closure}/remove", MinRole: auth.Manager, Handle: h.WithForm(h.closureRemove), Audit: "site.closure.remove"},
		{Pattern: "GET " + pages.HolidaysPath, MinRole: auth.Admin, Handle: h.show(h.drawHolidays)},
		{Pattern: "POST " + pages.HolidaysPath, MinRole: auth.Admin, Handle: h.WithForm(h.holidaysAdd), Audit: "site.closure.holidays"},

		{Pattern: "GET /settings/regions", MinRole: auth.Admin, Handle: h.show(h.drawRegions)},
		{Pattern: "POST /settings/regions", MinRole: auth.Admin, Handle: h.WithForm(h.regionAdd), Audit: "region.add"},
		{Pattern: "GET /settings/regions/{region}", MinRole: auth.Admin, Handle: h.show(h.drawRegion)},
		{Pattern: "POST /settings/regions/{region}", MinRole: auth.Admin, Handle: h.WithForm(h.regionChange), Audit: "region.change"},
		{Pattern: "POST /settings/regions/{region}/remove", MinRole: auth.Admin, Handle: server.ConfirmedPost(h.WithForm(h.regionRemove)), Audit: "region.remove"},

		{Pattern: "GET " + pages.SpreadsheetPath, MinRole: auth.Admin, Handle: h.show(h.spreadsheetPage)},
		{Pattern: "POST " + pages.SpreadsheetPath, MinRole: auth.Admin, Handle: h.withUpload(h.spreadsheetApply), Stream: true, BodyLimit: spreadsheetLimit, Audit: "site.import"},
		{Pattern: "GET " + pages.SpreadsheetPath + "/preview", MinRole: auth.Admin, Handle: h.show(h.spreadsheetPage)},
		{Pattern: "POST " + pages.SpreadsheetPath + "/preview", MinRole: auth.Admin, Handle: h.withUpload(h.spreadsheetPreview), Stream: true, BodyLimit: spreadsheetLimit, Audit: "site.preview"},
		{Pattern: "GET " + pages.SpreadsheetPath + ".csv", MinRole: auth.Admin, Handle: h.spreadsheetExport("setup.csv", "text/csv; charset=utf-8", setupsheet.Export.WriteCSV), Audit: "site.export"},
		{Pattern: "GET " + pages.SpreadsheetPath + ".xlsx", MinRole: auth.Admin, Handle: h.spreadsheetExport("setup.xlsx", table.WorkbookType, setupsheet.Export.WriteWorkbook), Audit: "site.export"},

		{Pattern: "GET /settings/numbers", MinRole: auth.Admin, Handle: h.show(h.drawNumbers)},
		{Pattern: "POST /settings/numbers", MinRole: auth.Admin, Handle: h.WithForm(h.numbersAdd), Audit: "mapping.add"},
		{Pattern: "POST /settings/numbers/seen", MinRole: auth.Admin, Handle: h.WithForm(h.mapOffers), Audit: "mapping.add"},
		{Pattern: "GET /settings/numbers/{mapping}", MinRole: auth.Admin, Handle: h.show(h.drawMove)},
		{Pattern: "POST /settings/numbers/{mapping}", MinRole: auth.Admin, Handle: h.WithForm(h.numberMove), Audit: "mapping.move"},

		{Pattern: "GET /settings/names", MinRole: auth.Manager, Handle: h.show(h.drawNames)},
		{Pattern: "POST /settings/names", MinRole: auth.Manager, Handle: h.WithForm(h.nameChange), Audit: "name.change"},

		{Pattern: "GET /settings/sources", MinRole: auth.Admin, Handle: h.show(h.drawSources)},
		{Pattern: "GET /settings/add-source/{provider}", MinRole: auth.Admin, Handle: h.show(h.drawSourceAdd)},
		{Pattern: "POST /settings/add-source/{provider}", MinRole: auth.Admin, Handle: h.WithForm(h.sourceAdd), Audit: "source.add"},
		{Pattern: "POST /settings/key-lost", MinRole: auth.Admin, Handle: server.ConfirmedPost(h.WithForm(h.sourcesForget)), Audit: "source.forget"},
		{Pattern: "GET /settings/sources/{source}", MinRole: auth.Admin, Handle: h.show(h.drawSource)},
		{Pattern: "GET /settings/sources/{source}/arrivals", MinRole: auth.Admin, Handle: h.arrivalsPart},
		{Pattern: "POST /settings/sources/{source}/test", MinRole: auth.Admin, Handle: h.WithForm(h.sourceTest), Audit: "source.test"},
		{Pattern: "POST /settings/sources/{source}/credentials", MinRole: auth.Admin, Handle: h.WithForm(h.sourceSetAPI), Audit: "source.change"},
		{Pattern: "POST /settings/sources/{source}/credentials/remove", MinRole: auth.Admin, Handle: server.ConfirmedPost(h.WithForm(h.sourceDropAPI)), Audit: "source.change"},
		{Pattern: "POST /settings/sources/{source}/secrets", MinRole: auth.Admin, Handle: h.WithForm(h.sourceAddSecret), Audit: "source.change"},
		{Pattern: "POST /settings/sources/{source}/secrets/retire", MinRole: auth.Admin, Handle: server.ConfirmedPost(h.WithForm(h.sourceRetireSecret)), Audit: "source.change"},
		{Pattern: "POST /settings/sources/{source}/sites", MinRole: auth.Admin, Handle: h.WithForm(h.sourceSetSites), Audit: "source.change"},
		{Pattern: "POST /settings/sources/{source}/reenter", MinRole: auth.Admin, Handle: h.WithForm(h.sourceReenter), Audit: "source.change"},
		{Pattern: "POST /settings/sources/{source}/remove", MinRole: auth.Admin, Handle: server.ConfirmedPost(h.WithForm(h.sourceRemove)), Audit: "source.remove"},
		{Pattern: "GET /settings/alerts", MinRole: auth.Admin, Handle: h.alertsPage},
		{Pattern: "POST /settings/alerts", MinRole: auth.Admin, Handle: h.WithForm(h.changeAlerts), Audit: "alerts.change"},
		{Pattern: "GET /settings/alerts/microsoft", MinRole: auth.Admin, Handle: h.microsoftMailPage},
		{Pattern: "POST /settings/alerts/microsoft", MinRole: auth.Admin, Handle: h.WithForm(h.changeMicrosoftMail), Audit: "alerts.change"},
		{Pattern: "GET " + patientsPath, MinRole: auth.Admin, Handle: h.WithForm(h.patientsPage)},
		{Pattern: "POST " + patientsPath, MinRole: auth.Admin, Handle: h.withUpload(h.patientsUpload), Stream: true, BodyLimit: patientsLimit, Audit: "patients.import"},
		{Pattern: "POST " + patientsPath + "/clear", MinRole: auth.Admin, Handle: server.ConfirmedPost(h.WithForm(h.patientsClear)), Audit: "patients.clear"},
		{Pattern: "GET " + backupsPath, MinRole: auth.Admin, Handle: h.show(h.drawBackups)},
		{Pattern: "POST " + backupsPath, MinRole: auth.Admin, Handle: h.backupsForm("backups-saved", h.backupsChange), Audit: "backup.change"},
		{Pattern: "POST " + backupsPath + "/now", MinRole: auth.Admin, Handle: h.backupsForm("backup-asked", h.backupAsk), Audit: "backup.ask"},
		{Pattern: "POST " + backupsPath + "/identity", MinRole: auth.Admin, Handle: server.ConfirmedPost(h.backupsForm("identity-made", h.identityRenew)), Audit: "backup.identity"},
		{Pattern: "GET " + pages.SheetPath, MinRole: auth.Admin, Handle: h.withSheet(h.sheetPage), Audit: "backup.sheet"},
		{Pattern: "GET " + pages.SheetPath + ".txt", MinRole: auth.Admin, Handle: h.withSheet(h.sheetDownload), Audit: "backup.sheet"},
		{Pattern: "POST " + pages.SheetPath, MinRole: auth.Admin, Handle: h.backupsForm("sheet-kept", h.sheetConfirm), Audit: "backup.confirm"},
		// A number travels only in the body of a POST.
		{Pattern: "GET " + privacyPath, MinRole: auth.Admin, Handle: h.WithForm(h.privacyPage)},
		{Pattern: "POST " + privacyPath, MinRole: auth.Admin, Handle: h.WithForm(h.retentionChange), Audit: "retention.change"},
		{Pattern: "POST " + privacyPath + "/find", MinRole: auth.Admin, Handle: h.WithForm(h.callerFind), Audit: "caller.find"},
		{Pattern: "POST " + privacyPath + "/erase", MinRole: auth.Admin, Handle: server.Posted(h.callerErase), Audit: "caller.erase", Stream: true},
		{Pattern: "GET " + pages.TestCallsPath, MinRole: auth.Admin, Handle: h.show(h.testCallsPage)},
		{Pattern: "POST " + pages.TestCallsPath + "/mark", MinRole: auth.Admin, Handle: h.markTestCall(true), Audit: "call.test"},
		{Pattern: "POST " + pages.TestCallsPath + "/unmark", MinRole: auth.Admin, Handle: h.markTestCall(false), Audit: "call.untest"},
		{Pattern: "GET " + pages.SimulatedPath, MinRole: auth.Admin, Handle: h.simulatedPage, Stream: true},
		{Pattern: "POST " + pages.SimulatedPath + "/remove", MinRole: auth.Admin, Handle: server.ConfirmedPost(h.simulatedRemove), Stream: true, Audit: "simulate.remove"},
	}
}
