package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/platform/backup"
	"callvault/internal/platform/installation"
	"callvault/internal/platform/postgres"
	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

// RestoreOptions are what an operator has allowed.
type RestoreOptions struct {
	Replace bool // a database that holds data
	// Adopt allows a backup or a database of another installation than the data folder's.
	Adopt bool
	// ForOlderRelease leaves the database as the release that wrote the backup needs it.
	ForOlderRelease bool
}

// ErrNotEmpty means that a restore would have replaced data.
var ErrNotEmpty = errors.New("already holds data, and nothing was changed; add --replace to put the backup in its place, which keeps the webhooks received since")

// Restore fills the database from a backup, and ties the data folder to it. It returns the
// database open and migrated to this release, or nil if it was restored for an older one.
func Restore(ctx context.Context, c Config, from *backup.File, o RestoreOptions) (*Data, backup.Restored, error) {
	// Before any database is made or locked.
	if err := from.Verify(ctx); err != nil {
		return nil, backup.Restored{}, fmt.Errorf("%w; nothing was changed, so try another copy or an earlier backup", err)
	}
	d, err := prepare(c)
	if err != nil {
		return nil, backup.Restored{}, err
	}
	done, err := d.restore(ctx, from, o)
	if err == nil && (!o.ForOlderRelease || !done.Replaced) {
		if err = d.connect(ctx); err == nil {
			err = d.Sources.SaveCopy(ctx, d.Pool)
		}
		// Only this release can give a new database the folder's newer sources, which a second restore then keeps.
		if err == nil && o.ForOlderRelease {
			done, err = d.restore(ctx, from, RestoreOptions{Replace: true, Adopt: true, ForOlderRelease: true})
		}
	}
	if err != nil || o.ForOlderRelease {
		return nil, done, errors.Join(err, d.Close())
	}
	return d, done, nil
}

func (d *Data) restore(ctx context.Context, from *backup.File, o RestoreOptions) (done backup.Restored, err error) {
	folder, err := d.readFolder()
	if err != nil {
		return done, err
	}
	if !o.Adopt {
		if err := d.checkMove(ctx, folder, from); err != nil {
			return done, err
		}
	}
	if err := d.db.checkDirect(ctx); err != nil {
		return done, err
	}
	if err := d.db.start(ctx, true); err != nil {
		return done, fmt.Errorf("%w; if it is beyond repair, rename postgres/ in the data folder and restore again", err)
	}
	if err := postgres.Prepare(ctx, d.db.directURL()); err != nil {
		return done, fmt.Errorf("restore into %s: %w", d.config.DatabaseName(), err)
	}
	pool, err := postgres.Open(d.db.directURL(), postgres.PoolConfig{Name: "restore", Size: 1})
	if err != nil {
		return done, err
	}
	defer pool.Close()
	if o.Replace {
		d.saveReplacedRemovals(ctx, pool, folder)
	}
	if o.ForOlderRelease {
		folder.binding.WentBackAt = time.Now()
		if err := folder.binding.Write(d.config.DataDir); err != nil {
			return done, err
		}
	}
	done, err = from.Restore(ctx, pool, backup.Plan{
		Now: d.config.Now(), ForOlderRelease: o.ForOlderRelease, Replaces: folder.installation(),
		CheckReplaced:     func(q postgres.Querier, db postgres.Identity) error { return d.checkReplaced(ctx, q, db, folder, o) },
		CheckInstallation: func(id uuid.UUID) error { return checkBackup(id, folder, o) },
	})
	if err != nil {
		return done, err
	}
	return done, d.bind(folder, done.Installation)
}

// checkMove refuses a move into the private database, and one out of it that leaves behind webhooks that the backup lacks.
func (d *Data) checkMove(ctx context.Context, folder dataFolder, from *backup.File) (err error) {
	if d.db.isPrivate() {
		return d.checkKind(folder)
	}
	if !folder.binding.Private {
		return nil
	}
	c := d.config
	c.DatabaseURL = ""
	private, unusable := Open(ctx, c)
	if unusable != nil {
		return nil // Nothing can be had from it, which may be the reason for the move.
	}
	defer func() { err = errors.Join(err, private.Close()) }()
	if newest, err := vault.NewestID(ctx, private.Pool); err == nil && newest > from.LastID("events") {
		return fmt.Errorf("%s has events that the backup lacks, so nothing was changed; unset DATABASE_URL to restore there, "+
			"stop the server and take a new backup to move, or add --adopt to leave them behind", c.DatabaseName())
	}
	return nil
}

// checkReplaced lets a restore replace only the data folder's own database. A rehearsal in another folder must not reach the live one.
func (d *Data) checkReplaced(ctx context.Context, q postgres.Querier, db postgres.Identity, folder dataFolder, o RestoreOptions) error {
	ours, err := folder.belongsTo(ctx, q, db)
	if err != nil {
		return fmt.Errorf("read the sources: %w", err)
	}
	// A folder in which a backup was rehearsed has the live database's id, but has never served it.
	if ours && db.Schema > postgres.InstallationSchema && !instance.HasRunIn(d.config.DataDir) {
		servedElsewhere, err := instance.AnyHasServed(ctx, q)
		if err != nil {
			return fmt.Errorf("read the instances: %w", err)
		}
		ours = !servedElsewhere
	}
	// The private database lies in the folder, so it can be no other folder's.
	if !o.Adopt && !d.db.isPrivate() && (!ours || !folder.used() || d.checkKind(folder) != nil) {
		return fmt.Errorf("%s holds data and is not the database of %s, so nothing was changed; to rehearse, unset DATABASE_URL, and to replace that database all the same, add --replace --adopt",
			d.config.DatabaseName(), d.config.DataDir)
	}
	if !o.Replace {
		return fmt.Errorf("%s %w", d.config.DatabaseName(), ErrNotEmpty)
	}
	return nil
}

// checkBackup keeps a wrong file from taking over a folder that has sources, and so may have webhooks.
func checkBackup(id uuid.UUID, folder dataFolder, o RestoreOptions) error {
	ours := slices.Contains([]uuid.UUID{uuid.Nil, id}, folder.installation()) || folder.binding.Owns(id)
	if ours || folder.copy.Empty() || o.Adopt {
		return nil
	}
	return installation.ErrForeignBackup
}
