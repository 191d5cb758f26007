package app

import (
	"context"
	"net/http"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/access/removal"
	"callvault/internal/access/sso"
	"callvault/internal/ingest/privacy"
	"callvault/internal/ingest/replay"
	"callvault/internal/ingest/worker"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/insight/staffing"
	"callvault/internal/insight/trust"
	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/mail"
	"callvault/internal/outbound/metrics"
	"callvault/internal/platform/clock"
	"callvault/internal/platform/https"
	"callvault/internal/platform/live"
	"callvault/internal/platform/wake"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/board"
	"callvault/internal/server/callbacks"
	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

// parts is what the areas' handlers and the background jobs use, besides the App's own fields.
type parts struct {
	workers    *worker.Workers
	board      *board.Board
	callbacks  *callbacks.Handlers
	workAlerts *alert.WorkNotifier
	replays    *replay.Runner
	eraser     *privacy.Eraser
	metrics    http.Handler

	storedRelay, changedRelay          *wake.Relay
	changed, boardChanged, listChanged wake.Signal
	wakeWorkers                        func()
}

// wire builds the server and everything behind it, and starts nothing.
func (a *App) wire() parts {
	c, stored := a.config, wake.NewSignal()
	p := parts{changed: wake.NewSignal(), boardChanged: wake.NewSignal(), listChanged: wake.NewSignal()}
	p.storedRelay = wake.NewRelay(a.watch, a.direct, "callvault_stored", stored)
	p.changedRelay = wake.NewRelay(a.watch, a.direct, "callvault_changed", p.changed)

	// With workers of its own, an instance has no need to wake the others.
	p.wakeWorkers = stored.Raise
	wakeOwnWorkers := stored.Raise
	if c.Workers == 0 {
		p.wakeWorkers, wakeOwnWorkers = p.storedRelay.Raise, nil
	}
	a.committer = vault.NewCommitter(a.ingest, a.Spool(), a.Sources, p.wakeWorkers, c.Log)
	a.committer.Grace = c.Grace
	a.selfTest = vault.NewSelfTest(a.committer, wakeOwnWorkers, c.Clock.Uptime)
	p.workers = &worker.Workers{
		SelfTest: a.selfTest,
		Pool:     a.work, Providers: c.Providers, Practice: &a.sites, Erased: a.erased, Stored: stored, Changed: p.changedRelay.Raise, Now: c.Now, Log: c.Log,
	}
	a.wireTrust(p.changed.Raise)
	a.Backups = a.newBackups()
	p.metrics = a.wireAlerts()
	a.wireReconciler(p)

	a.removalSyncer, p.eraser = a.removals(), a.Eraser()
	refold := p.eraser.Refold
	p.eraser.Refold = func(ctx context.Context) error {
		defer p.changedRelay.Raise()
		return refold(ctx)
	}
	// On the pages' pool, so that a replay takes no connection that a live event needs.
	p.replays = &replay.Runner{Workers: a.workersOn(a.pages), Queued: p.wakeWorkers}

	connections, _ := https.ShareFiles(c.OpenFiles)
	a.Pages = server.New(server.Deps{
		Log: c.Log, Now: c.Now, PublicURL: a.Public, IdleLock: c.IdleLock, Grace: c.Grace,
		Accounts: auth.NewAccounts(a.pages, c.Now), TOTPKeys: a.totpKeys(), DB: a.pages, Practice: &a.sites, Trust: a.Trust,
		Hooks: vault.NewEndpoint(vault.Endpoint{
			PublicURL: a.Public.String(), Sources: &a.sources, Committer: a.committer, Meter: &a.meter, Now: c.Now,
			SelfTest: a.selfTest, OwnAccounts: a.ownAccounts(), Connections: connections,
		}),
		Ready: a.ready, Unusable: a.Unusable, LacksMailbox: a.sources.LacksMailbox,
		CheckRemovals: func(ctx context.Context) (removal.Restored, error) { return a.removalSyncer.Check(ctx, a.pages) },
	})
	a.SSO = &sso.Service{Pool: a.pages, Sessions: a.Pages.Sessions, Accounts: a.Pages.Accounts, Keys: a.totpKeys(), Origin: a.Pages.PublicOrigin(), Transport: c.SSOTransport, Now: c.Now}
	p.callbacks = a.newCallbacks(p.listChanged, p.changedRelay.Raise)
	p.board = a.newBoard(p.callbacks.Callbacks)
	p.workAlerts = a.Alerts.ForWork(alert.WorkDeps{
		Live: report.NewReader(a.pages, c.Now).Live, Staff: staffing.NewReader(a.pages, a.sites.Current, c.Now).Sites,
		Callbacks: p.callbacks.Callbacks.DueLists, Users: a.Pages.Accounts.Users,
	})
	a.Digests = a.newDigests(p.callbacks.Callbacks)
	a.mountAreas(p)
	return p
}

func (a *App) wireTrust(changed func()) {
	c := a.config
	a.reporter = instance.NewReporter(a.watch, c.DataDir, string(a.holder))
	a.clock = clock.NewLeapDetector(c.Clock, c.DataDir)
	a.programsErr.Store(new(error))
	a.Trust = &trust.Monitor{
		DB: a.watch, Practice: &a.sites, Sources: &a.sources, Limits: c.Limits, DataDir: c.DataDir, Custody: a.committer.Custody,
		Self:    &trust.Self{ID: a.reporter.ID, Proof: a.selfTest.Proof, Clock: c.Clock, Leaps: a.clock, StartedAt: c.Clock.Uptime()},
		Storage: a.readStorage,
		// This way the first webhook on a quiet line does not wait to find out, and the spool gets tried.
		DatabaseLost: a.committer.Divert,
		Changed:      changed, Now: c.Now, Log: c.Log, Grace: c.Grace,
	}
	if a.watchesCertificate() {
		a.Trust.ExpectCertificate()
	}
}

// newCustodyLog begins this run in the instance's account of its custody.
func (a *App) newCustodyLog() *trust.CustodyLog {
	return trust.NewCustodyLog(a.config.DataDir, trust.Intake{
		Instance: a.reporter.ID, Custody: a.committer.Custody, Refusals: a.meter.Refusals, Proof: a.selfTest.Proof,
		Now: func() time.Time {
			now, _ := a.clock.Corrected(a.config.Now)
			return now
		},
	})
}

// wireAlerts also returns the handler of the metrics, which count the alerts.
func (a *App) wireAlerts() http.Handler {
	c, q := a.config, a.watch
	counts := metrics.NewCounts(a.sources.Current)
	a.meter.Answered = counts.Answered

	a.Alerts = alert.New(alert.Deps{
		DB: q, Pool: a.pages, Sources: a.Sources, Verdict: a.Trust.Current, Directory: a.sites.Current,
		Attempted: counts.Attempted, PublicURL: a.Public.String(), Now: c.Now, Log: c.Log,
		Mail: &mail.Sender{PublicURL: a.Public.String(), Microsoft: c.MicrosoftMail, Now: c.Now},
	})
	a.Trust.Mail = a.Alerts.MailReasons
	return metrics.Handler(metrics.Collector{
		DB: q, Verdict: a.Trust.Current, Custody: a.committer.Custody, Proof: a.selfTest.Proof, Ready: a.ready, Directory: a.sites.Current, Now: c.Now, Grace: c.Grace,
	}, counts)
}

func (a *App) wireReconciler(p parts) {
	r := a.Reconciler()
	r.Practice, r.Sources, r.Holder, r.Stored, r.AwaitWorkers = &a.sites, &a.sources, a.holder, p.wakeWorkers, p.workers.DrainBulk
	r.Custody = a.committer.Custody
	if a.config.Workers == 0 {
		r.AwaitWorkers = func(context.Context) error { return nil }
	}
	a.Reconciling = r
}

func (a *App) newBoard(callbacks *callback.Service) *board.Board {
	c := a.config
	_, sockets := https.ShareFiles(c.OpenFiles)
	a.hub = live.NewHub(live.Options{PublicURL: a.Public.String(), Now: c.Now, MaxSockets: sockets})
	deps := board.Deps{
		Staff: staffing.NewReader(a.watch, a.sites.Current, c.Now).Sites, Owed: callbacks.Owed,
		Calls: report.NewReader(a.watch, c.Now), Verdict: a.Trust.Current, Beat: a.hub.Beat, Now: c.Now, Log: c.Log, Grace: c.Grace,
		Sites: func() []practice.Site { return a.sites.Current().OnBoard() }, Directory: a.sites.Current,
	}
	if c.Demo != nil {
		deps.FeedCut = c.Demo.FeedCut
	}
	return board.New(deps)
}

// newCallbacks makes a list that follows the changed signal. announce raises that signal on every instance.
func (a *App) newCallbacks(changed wake.Signal, announce func()) *callbacks.Handlers {
	c := a.config
	hub := live.NewHub(live.Options{PublicURL: a.Public.String(), Now: c.Now})
	watcher := &callback.Watcher{
		Service: callback.NewService(a.watch, c.Now), Changed: changed, Beat: hub.Beat, Log: c.Log,
		Sites: func() []practice.Site { return a.sites.Current().InScope(practice.Scope{All: true}) },
	}
	// Claims and notes cannot be made again from the vault, so they use a pool whose commits are durable.
	return &callbacks.Handlers{Server: a.Pages, Callbacks: watcher.Service.On(a.pages), Watcher: watcher, Hub: hub, Changed: announce}
}

func (a *App) ownAccounts() *vault.OwnAccounts {
	return &vault.OwnAccounts{DB: a.pages, Grace: a.config.Grace, Configured: func(sourceID int32) []string {
		for _, s := range a.sources.Current() {
			if s.ID == sourceID {
				return strings.FieldsFunc(s.Credentials.API.Account, func(r rune) bool { return r == ',' || r == ' ' })
			}
		}
		return nil
	}}
}
