//go:build linux

package faults

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5"

	"callvault/internal/app"
	"callvault/internal/platform/backup"
	"callvault/internal/platform/localpg"
)

// command is the settings of a command run in a data folder. It reaches the database past the faults.
func (r *rig) command(dataDir string) app.Config {
	c := configure(r.db.primary.url(), dataDir)
	c.Now = r.clock.now
	return c
}

func (r *rig) backUp(dataDir string) string {
	d, err := app.Open(r.t.Context(), r.command(dataDir))
	must(r.t, err)
	file, err := os.CreateTemp(r.shared, "*.zip")
	must(r.t, err)
	_, err = backup.Write(r.t.Context(), d.Pool, file, r.clock.now())
	must(r.t, errors.Join(err, file.Close(), d.Close()))
	r.backups = append(r.backups, file.Name())
	return file.Name()
}

// anyBackup is as often as not the first, which lacks one source and has another's old secret.
func (r *rig) anyBackup() string {
	return r.backups[r.random.IntN(2)*r.random.IntN(len(r.backups))]
}

func (r *rig) tryRestore(c app.Config, path string) error {
	file, err := backup.Open(path)
	must(r.t, err)
	defer func() { must(r.t, file.Close()) }()
	d, _, err := app.Restore(r.t.Context(), c, file, app.RestoreOptions{Replace: true})
	if err != nil {
		return err
	}
	r.restored = true
	return d.Close()
}

// step is one thing that an operator does.
type step struct {
	name string
	do   func()
}

func (r *rig) restoring(name, path string, from *instance) step {
	return step{name, func() { must(r.t, r.tryRestore(r.command(from.dataDir), path)) }}
}

func (r *rig) restarting() step {
	return step{"restart", func() {
		victim, _ := r.either()
		victim.kill()
		victim.start()
	}}
}

// inAnyOrder takes the one step that is needed and about half of the others, with traffic between them.
func (r *rig) inAnyOrder(needed step, others ...step) {
	steps := []step{needed}
	for _, s := range others {
		if r.random.IntN(2) == 0 {
			steps = append(steps, s)
		}
	}
	for _, k := range r.random.Perm(len(steps)) {
		r.t.Log("    ", steps[k].name)
		steps[k].do()
		r.carryOn()
	}
}

// The last backup is taken while the instances spool, since nothing can bring back what only a lost database had.
func (r *rig) loseDatabase() {
	ctx := r.t.Context()
	at, _ := r.either()
	older := r.anyBackup()
	r.db.primary.front.set(cut)
	r.carryOn()
	latest := r.backUp(at.dataDir)
	config, err := pgx.ParseConfig(r.db.primary.url())
	must(r.t, err)
	config.Database = "template1"
	conn, err := pgx.ConnectConfig(ctx, config)
	must(r.t, err)
	for _, statement := range []string{"DROP DATABASE postgres WITH (FORCE)", "CREATE DATABASE postgres TEMPLATE template0"} {
		_, err = conn.Exec(ctx, statement)
		must(r.t, err)
	}
	must(r.t, conn.Close(ctx))
	r.db.primary.pool.Reset()
	r.db.primary.front.set(flowing)
	r.awaitBanner(r.instances...)

	r.inAnyOrder(r.restoring("restore", latest, at),
		r.restoring("restore again", latest, at), r.restoring("restore an older backup", older, at), r.restarting(), r.restarting(),
		step{"adopt", func() {
			d, err := app.Adopt(ctx, r.command(at.dataDir))
			must(r.t, err)
			must(r.t, d.Close())
		}},
		step{"run a command", func() {
			// It works once there is a database, and before that must not make one.
			if d, err := app.Open(ctx, r.command(at.dataDir)); err == nil {
				must(r.t, d.Close())
			}
		}})
	r.countsLost = true
}

func (r *rig) restoreOverLive() {
	at, other := r.either()
	r.inAnyOrder(r.restoring("restore", r.anyBackup(), at),
		r.restoring("restore at the other instance", r.anyBackup(), other), r.restarting(), step{"back up", func() { r.backUp(at.dataDir) }})
}

func (r *rig) forgetVariable() {
	victim, other := r.either()
	victim.kill()
	victim.startWith("DATABASE_URL=")
	r.carryOn()
	r.awaitBanner(victim)
	r.awaitMissed(victim, other)

	unset := r.command(victim.dataDir)
	unset.DatabaseURL = ""
	if _, err := app.Open(r.t.Context(), unset); err == nil || r.tryRestore(unset, r.anyBackup()) == nil || localpg.Exists(victim.dataDir) {
		r.t.Fatal("without DATABASE_URL, a second database was made")
	}
	if r.tryRestore(r.command(filepath.Join(r.shared, "rehearsal")), r.anyBackup()) == nil {
		r.t.Fatal("a rehearsal with DATABASE_URL set replaced the live database")
	}
	victim.kill()
	victim.start()
}

// The statements are what a later release's migration would do, and the instances are the release before it.
func (r *rig) goBackARelease() {
	at, _ := r.either()
	before := r.backUp(at.dataDir)
	r.carryOn()
	r.db.exec(`CREATE TABLE newer (id integer); UPDATE installation SET objects = objects || 'TABLE newer'::text;
		INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)`)
	r.awaitBanner(r.instances...)
	r.inAnyOrder(r.restoring("restore", before, at), r.restoring("restore an older backup", r.anyBackup(), at), r.restarting(), r.restarting())
}
