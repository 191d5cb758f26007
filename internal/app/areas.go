package app

import (
	"context"

	"callvault/internal/access/auth"
	"callvault/internal/insight/caller"
	"callvault/internal/insight/lookup"
	"callvault/internal/insight/report"
	"callvault/internal/insight/rota"
	"callvault/internal/insight/staffing"
	"callvault/internal/platform/secret"
	"callvault/internal/server"
	"callvault/internal/server/board"
	"callvault/internal/server/calls"
	"callvault/internal/server/ignored"
	"callvault/internal/server/imports"
	"callvault/internal/server/inspector"
	"callvault/internal/server/people"
	"callvault/internal/server/reports"
	rotapages "callvault/internal/server/rota"
	"callvault/internal/server/settings"
	"callvault/internal/server/status"
)

// mountAreas is the one list of the server's areas, with what each is given.
func (a *App) mountAreas(p parts) {
	core, reader := a.Pages, report.NewReader(a.pages, a.config.Now)
	finder := lookup.Finder{DB: core.DB, Reports: reader, Practice: &a.sites}
	callers := caller.Reader{Reports: reader, Callbacks: p.callbacks.Callbacks, Now: a.config.Now}
	importer := a.Importer()
	importer.Stored = p.wakeWorkers

	boardArea := &board.Handlers{Server: core, Board: p.board, Hub: a.hub, Reports: reader, Staff: staffing.NewReader(a.pages, a.sites.Current, a.config.Now), Demo: a.config.Demo}
	callsArea := &calls.Handlers{Server: core, Reports: reader, Finder: finder, Voicemails: a.newVoicemails(reader)}
	settingsArea := &settings.Handlers{
		Server: core, Sources: &a.sources, SourceRegistry: a.Sources, TrySource: a.Reconciling.Try,
		Alerts: a.Alerts, Digests: a.Digests, WorkAlerts: p.workAlerts, Eraser: p.eraser, Patients: a.Patients(), Importer: importer, Reports: reader, Callbacks: p.callbacks.Callbacks, IsDemo: a.config.Demo != nil,
		EditPractice: a.editPractice(p), RehearsePractice: a.rehearsePractice, Backups: a.Backups,
	}
	peopleArea := &people.Handlers{Server: core, Welcome: a.welcome(), Digests: a.Digests, Finder: finder, SSO: a.SSO, Board: boardArea, OpenChecklist: settingsArea.OpenChecklist}
	for _, area := range []interface{ Routes() []server.Route }{
		boardArea,
		callsArea,
		&calls.VoicemailHandlers{Handlers: callsArea, Rows: p.callbacks.Callbacks},
		&calls.CallerHandlers{Handlers: callsArea, Providers: a.config.Providers, Callers: callers},
		p.callbacks,
		&reports.Handlers{Server: core, Reports: reader, Callbacks: p.callbacks.Callbacks},
		&rotapages.Handlers{Server: core, Planner: rota.Planner{Reports: reader, Now: a.config.Now}},
		&ignored.Handlers{Server: core, Reports: reader, EditPractice: settingsArea.EditPractice},
		&status.Handlers{Server: core, Reports: reader, Sources: &a.sources, Metrics: p.metrics, Backups: a.Backups},
		&inspector.Handlers{Server: core, Replays: p.replays, Finder: finder},
		imports.New(core, importer),
		peopleArea,
		&people.SSOHandlers{Handlers: peopleArea},
		&people.ReviewHandlers{Handlers: peopleArea, Alerts: p.workAlerts},
		settingsArea,
	} {
		core.Mount(area.Routes())
	}
}

func (a *App) totpKeys() auth.Keys {
	return auth.Keys{
		Keyring: a.Sources.Keyring,
		Make:    func(ctx context.Context) (secret.Key, error) { return a.Sources.KeyForSealing(ctx, a.pages) },
	}
}
