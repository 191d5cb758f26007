package app

import (
	"context"
	"net"
	"path/filepath"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/platform/backup"
	"callvault/internal/platform/backup/nightly"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/secret"
	"callvault/internal/server"
)

// BackupStore returns the nightly backups' settings and identity.
func (d *Data) BackupStore() nightly.Store {
	return nightly.Store{
		Pool: d.Pool, Keyring: d.Sources.Keyring, Now: d.config.Now,
		MakeKey: func(ctx context.Context) (secret.Key, error) { return d.Sources.KeyForSealing(ctx, d.Pool) },
	}
}

// KeepSecrets gives a restored installation what its recovery sheet holds, and reports whether it put the key back.
func (d *Data) KeepSecrets(ctx context.Context, given backup.Secrets) (keyPutBack bool, err error) {
	if given.Key != "" {
		if keyPutBack, err = d.Sources.Keyring.PutBack(ctx, d.Pool, given.Key); err != nil {
			return false, err
		}
	}
	return keyPutBack, d.BackupStore().AfterRestore(ctx, given.Identities)
}

// newBackups returns nil for a server that takes none.
func (a *App) newBackups() *nightly.Runner {
	if !a.config.NightlyBackups {
		return nil
	}
	store := a.BackupStore()
	store.Now = func() time.Time {
		now, _ := a.clock.Corrected(a.config.Now)
		return now
	}
	return &nightly.Runner{
		Store: store, Instance: a.reporter.ID, StartedAt: store.Now(), Zone: a.homeZone, DatabaseFolder: a.databaseFolder, Log: a.config.Log,
		Installation: func() uuid.UUID { return a.lastConnect.Load().Installation },
		Reserve:      func() int64 { return a.Trust.Current().DiskWanted() },
		Connect: func(size int32) (*pgxpool.Pool, error) {
			return a.openDirectPool(postgres.PoolConfig{Name: "backup", Size: size})
		},
	}
}

func (a *App) homeZone() *time.Location {
	directory := a.sites.Current()
	return server.HomeSite(directory, directory.Sites()).Zone
}

// databaseFolder is empty for a database on another machine.
func (a *App) databaseFolder(ctx context.Context) string {
	if a.db.isPrivate() {
		return filepath.Join(a.config.DataDir, "postgres")
	}
	if host := a.Pool.Config().ConnConfig.Host; filepath.IsAbs(host) || host == "localhost" || net.ParseIP(host).IsLoopback() {
		return nightly.ServerFolder(ctx, a.Pool)
	}
	return ""
}
