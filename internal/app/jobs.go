package app

import (
	"context"
	"time"

	"callvault/internal/access/sso"
	"callvault/internal/ingest/layout"
	"callvault/internal/ingest/reconcile"
	"callvault/internal/ingest/staffstore"
	"callvault/internal/insight/trust"
	"callvault/internal/outbound/digest"
	"callvault/internal/vault"
)

// jobs is the one list of what a server does in the background, in the order of starting.
func (a *App) jobs(p parts) map[stage][]job {
	const second, minute, hour = time.Second, time.Minute, time.Hour
	c := a.config
	return map[stage][]job{
		beforeVerdict: {
			{name: "tell other instances of stored events", wokenBy: "a stored event", loop: p.storedRelay.Run},
			{name: "tell other instances of changed calls", wokenBy: "a changed call", loop: p.changedRelay.Run},
			{name: "commit webhooks and drain the spool", wokenBy: "a webhook", loop: a.committer.Run},
			{name: "turn events into calls", wokenBy: "a stored event", loop: func(ctx context.Context) { p.workers.Run(ctx, c.Workers) }},
			{name: "look for PostgreSQL's programs", every: 5 * second, limit: minute, run: a.checkPrograms, off: !a.db.isPrivate()},
			{name: "report damage", every: second, limit: 5 * second, run: func(ctx context.Context) error { return a.damage.Report(ctx, a.watch) }},
			{name: "read the database for damage", every: 2 * second, limit: 7 * 24 * hour, oneInstance: true, run: a.damageScanner()},
			{name: "sample the backlog", every: second, limit: 5 * second, run: a.backlogSampler()},
			{name: "read the public URL's certificate", every: minute, limit: minute, run: a.checkCertificate, off: !a.watchesCertificate()},
			// Each instance tells of its own troubles, and one of them of the rest.
			{name: "send alerts", every: second, limit: minute, run: a.Alerts.Tick},
			{name: "send the heartbeat", every: second, limit: minute, oneInstance: true, run: a.Alerts.Heartbeat},
			{name: "hand alerts over", wokenBy: "the shutdown", loop: a.handOverAlerts},
		},
		afterVerdict: {
			{name: "check trust", wokenBy: "its own timer", loop: a.Trust.Run},
			{name: "account for custody", every: second, limit: second, run: a.noteCustody},
			{name: "record incidents", every: second, limit: 5 * second, oneInstance: true, run: a.recordIncidents},
			{name: "prune refusals", every: hour, limit: minute, run: a.pruner(24*hour, trust.PruneRefusals)},
			{name: "count deliveries", every: second, limit: 5 * second, run: func(ctx context.Context) error { return a.meter.Flush(ctx, a.watch) }},
			{name: "count events", every: minute, limit: minute, run: func(ctx context.Context) error { return vault.AdvanceCount(ctx, a.watch) }},
			{name: "prune statistics", every: hour, limit: minute, run: a.pruner(countsKept, vault.PruneStatistics)},
			{name: "prune the history of staff states", every: hour, limit: minute, oneInstance: true, run: a.pruner(staffstore.Kept, staffstore.Prune)},
			{name: "prune the audit log", every: hour, limit: 10 * minute, run: a.pruneAudit},
			{name: "prune sweeps", every: hour, limit: minute, run: a.pruner(countsKept, reconcile.PruneSweeps)},
			{name: "delete files that were never imported", every: minute, limit: minute, run: func(ctx context.Context) error { return layout.PruneDrafts(ctx, a.pages, c.Now()) }},
			{name: "learn the usual week", every: 2 * second, limit: hour, run: a.learnUsualWeek},
			{name: "copy the sources", every: second / 4, limit: 5 * second, run: a.sourceCopier()},
			{name: "reconcile", wokenBy: "its own timer", oneInstance: true, loop: a.reconcile},
			{name: "wake the live pages", wokenBy: "a changed call", loop: func(ctx context.Context) { p.changed.FanOut(ctx, p.boardChanged, p.listChanged) }},
			{name: "prune raw events", every: 2 * second, limit: 24 * hour, oneInstance: true, run: a.eventPruner()},
			{name: "copy erasures and removals", every: second, limit: minute, run: a.copyRemovals},
			{name: "delete spool files that may hold erased callers", every: second, limit: minute, run: a.removeSetAside},
			{name: "finish erasures", every: second, limit: 24 * hour, oneInstance: true, run: a.erasureFinisher(p.eraser)},
			{name: "refresh the board", wokenBy: "a changed call", loop: func(ctx context.Context) { p.board.Run(ctx, p.boardChanged) }},
			{name: "refresh the call-back list", wokenBy: "a changed call", loop: p.refreshCallbacks},
			{name: "close sites on their day", every: second, limit: minute, run: a.siteCloser(p)},
			{name: "move merged sites' history", every: second, limit: 24 * hour, run: a.merger(p).FinishAll},
			{name: "move what came late to merged sites", every: minute, limit: minute, run: a.merger(p).MoveStragglers},
			{name: "send alerts for the work", every: 5 * second, limit: 2 * minute, oneInstance: true, run: p.workAlerts.Tick},
			{name: "send summaries by e-mail", every: 30 * second, limit: hour, run: a.sendDigests},
			{name: "forget old summaries by e-mail", every: hour, limit: minute, run: a.pruner(digest.Kept, digest.Prune)},
			{name: "keep the sums of reports", every: second, limit: 10 * minute, oneInstance: true, run: a.rollupKeeper()},
			{name: "replay", every: second, limit: hour, run: p.replays.Work, off: c.Workers == 0},
			{name: "forget old replays", every: hour, limit: minute, run: func(ctx context.Context) error { return p.replays.Prune(ctx, a.pruneNow()) }},
			{name: "note when events were received", every: 10 * second, limit: hour, run: func(ctx context.Context) error { return vault.NoteSpans(ctx, a.pages) }},
			{name: "check people with the identity provider", every: second, limit: sso.CheckEvery, run: a.SSO.CheckDue},
			{name: "forget former admins", every: 5 * second, limit: 5 * second, run: a.Pages.ForgetFormerAdmins},
			{name: "renew the certificate", wokenBy: "its own timer", loop: func(ctx context.Context) { a.certificates.Run(ctx, c.Sleep) }, off: !c.HTTPS.On()},
		},
		afterListening: {
			{name: "stay connected to the database", wokenBy: "its own timer", loop: a.stayConnected},
		},
		afterConnecting: {
			{name: "report to the other instances", every: second / 4, limit: 5 * second, run: a.report},
			{name: "save the clock's reading", every: second, limit: 5 * second, run: func(context.Context) error { return a.clock.Save() }},
			{name: "take the nightly backup", every: 2 * second, limit: 12 * hour, oneInstance: true, run: a.Backups.Tick, off: !c.NightlyBackups},
			{name: "copy the backups' identity", every: 10 * second, limit: minute, run: a.Backups.CopyIdentity, off: !c.NightlyBackups},
			{name: "forget times in the future", every: 3 * second, limit: 5 * second, run: a.forgetFuture},
		},
		afterProof: {
			{name: "test the way in", wokenBy: "its own timer", loop: a.runSelfTests},
		},
	}
}
