package app

import (
	"context"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/platform/wake"
	"callvault/internal/vault"
)

// firstScanAfter keeps the reading for damage out of the way of a start, which has a spool to drain and sweeps to make.
const firstScanAfter = time.Minute

func (a *App) damageScanner() func(context.Context) error {
	began := a.config.Now()
	return func(ctx context.Context) error {
		if a.config.Now().Sub(began) < firstScanAfter && !a.damage.State(ctx, a.watch).Found {
			return nil
		}
		return a.damage.CheckIfDue(ctx, a.watch, a.db.directURL())
	}
}

func (a *App) readStorage(ctx context.Context) trust.Storage {
	storage := trust.Storage{Damage: a.damage.State(ctx, a.watch), Programs: *a.programsErr.Load()}
	if a.config.NightlyBackups {
		storage.Backups, storage.Zone = a.backupWatch.Status(ctx, a.watch), a.homeZone()
	}
	return storage
}

// checkPrograms notices the loss of the private database's programs, and puts an update of them into use.
func (a *App) checkPrograms(ctx context.Context) error {
	cluster := a.db.privateCluster()
	if cluster == nil {
		return nil
	}
	unusable := cluster.CheckPrograms(ctx)
	if a.programsErr.Store(&unusable); unusable != nil {
		return unusable
	}
	restarted, err := cluster.RestartIfUpdated(ctx)
	if restarted {
		a.config.Log.Info("restarted the private database, since PostgreSQL was updated")
	}
	return err
}

func (a *App) watchesCertificate() bool {
	return a.config.WatchCertificate && a.Public.Scheme == "https"
}

func (a *App) checkCertificate(ctx context.Context) error {
	return a.Trust.LookAtCertificate(ctx, a.Public, nil)
}

func (a *App) backlogSampler() func(context.Context) error {
	var sampler vault.BacklogSampler
	return func(ctx context.Context) error {
		v := a.Trust.Current()
		if v.CannotRead {
			return nil // No sample says unknown, where a zero would say healthy.
		}
		return sampler.Note(ctx, a.watch, v.Backlog, v.At)
	}
}

func (a *App) noteCustody(context.Context) error {
	a.custodyLog.Note()
	return nil
}

func (a *App) recordIncidents(ctx context.Context) error {
	v := a.Trust.Current()
	if v.CannotRead {
		return nil // Recording would end incidents that may well go on.
	}
	return trust.Recorder{DB: a.watch, Holder: a.holder, Custody: a.custodyLog}.Record(ctx, v.WithoutProvisional())
}

func (a *App) learnUsualWeek(ctx context.Context) error {
	began := time.Now()
	err := a.Trust.Learn(ctx, a.pages)
	// A small practice learns from an import within seconds, and a large one spends little on it.
	wake.Pause(ctx, min(200*time.Since(began), 30*time.Minute))
	return err
}

func (a *App) forgetFuture(ctx context.Context) error {
	// The time is read first, so that the verdict is not older than it.
	now, v := a.config.Now(), a.Trust.Current()
	if a.clock.Read().Leap != 0 {
		return nil
	}
	return trust.ForgetFuture(ctx, a.watch, v, now)
}

func (a *App) sourceCopier() func(context.Context) error {
	var copied int64
	return func(ctx context.Context) error {
		revision := a.sources.Revision()
		if revision == copied {
			return nil
		}
		err := a.Sources.SaveCopy(ctx, a.watch)
		if err == nil {
			copied = revision
		}
		return err
	}
}

func (a *App) reconcile(ctx context.Context) {
	if a.config.ReconcileByHand {
		<-ctx.Done()
		a.Reconciling.Close()
		return
	}
	a.Reconciling.Run(ctx)
}

func (a *App) handOverAlerts(ctx context.Context) {
	<-ctx.Done()
	if err := a.Alerts.Leave(context.WithoutCancel(ctx)); err != nil {
		a.config.Log.Warn("could not hand alerts over to another instance", "error", err)
	}
}

func (p parts) refreshCallbacks(ctx context.Context) {
	p.callbacks.Watcher.Run(ctx)
	p.callbacks.Hub.Close()
}
