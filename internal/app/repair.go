package app

import (
	"context"
	"errors"
	"time"

	"callvault/internal/ingest/replay"
	"callvault/internal/platform/damage"
	"callvault/internal/platform/postgres"
)

// ReportDamage tells admins of any damage that a command's queries met.
func (d *Data) ReportDamage(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_ = d.damage.Report(ctx, d.Pool) // The command's own error says it too.
}

// Repair repairs a damaged database, which may be one that cannot be opened in the usual way.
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
