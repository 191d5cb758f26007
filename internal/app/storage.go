package app

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"callvault/internal/ingest/replay"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/damage"
	"callvault/internal/platform/postgres"
)

// firstReadingAfter keeps the reading for damage out of the way of a start, which has a spool to drain and sweeps to make.
const firstReadingAfter = time.Minute

// watchStorage looks for damaged pages, and for the loss of the private database's programs.
func (a *App) watchStorage() {
	q, began := a.watch, a.config.Now()
	var programs atomic.Pointer[trust.Storage]
	programs.Store(&trust.Storage{})
	a.Trust.Storage = func(ctx context.Context) trust.Storage {
		return trust.Storage{Damage: a.damage.State(ctx, q), Programs: programs.Load().Programs}
	}
	if a.db.isPrivate() {
		a.every(5*time.Second, time.Minute, "look for PostgreSQL's programs", func(ctx context.Context) error {
			cluster := a.db.privateCluster()
			if cluster == nil {
				return nil
			}
			err := cluster.CheckPrograms(ctx)
			programs.Store(&trust.Storage{Programs: err})
			return err
		})
	}
	a.every(time.Second, 5*time.Second, "report damage", func(ctx context.Context) error { return a.damage.Report(ctx, q) })
	a.every(2*time.Second, 7*24*time.Hour, "read the database for damage", func(ctx context.Context) error {
		if a.config.Now().Sub(began) < firstReadingAfter && !a.damage.State(ctx, q).Found {
			return nil
		}
		return a.damage.CheckIfDue(ctx, q, a.db.directURL())
	})
}

// ReportDamage tells admins of any damage that a command's queries met.
func (d *Data) ReportDamage(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_ = d.damage.Report(ctx, d.Queries) // The command's own error says it too.
}

// Repair mends a damaged database, which may be one that cannot be opened in the usual way.
func Repair(ctx context.Context, c Config, acceptLoss bool) (done damage.Repaired, err error) {
	if err := CheckExists(ctx, c); err != nil && !postgres.IsDamage(err) {
		return done, err
	}
	d, err := prepare(c)
	if err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	if err := d.connect(ctx); err != nil && !postgres.IsDamage(err) {
		return done, err
	}
	session, err := damage.Connect(ctx, d.db.directURL(), nil)
	if err != nil {
		return done, err
	}
	defer session.Close()
	folder, err := d.readFolder()
	if err != nil {
		return done, err
	}
	repair := damage.Repair{AcceptLoss: acceptLoss, Installation: folder.installation(), Now: c.Now()}
	if cluster := d.db.privateCluster(); cluster != nil {
		repair.CheckRoom = cluster.CheckRoom
	}
	return session.Repair(ctx, repair)
}

// FinishRepair makes the calls again that a repair left to the workers. A running server shares the work.
func (d *Data) FinishRepair(ctx context.Context, done damage.Repaired, progress func(replay.Run)) error {
	if err := d.Workers().DrainRefolds(ctx); err != nil || done.ReplayID == 0 {
		return err
	}
	return d.WithReplays(func(runner *replay.Runner) error {
		run, err := runner.Get(ctx, done.ReplayID)
		if err == nil {
			_, err = runner.Finish(ctx, run, progress)
		}
		return err
	})
}
