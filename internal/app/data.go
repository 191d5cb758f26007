package app

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/privacy"
	"callvault/internal/ingest/source"
	"callvault/internal/platform/damage"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/secret"
	"callvault/internal/practice"
	"callvault/internal/vault"
)

// Data is the migrated database, open for a command. It works whether or not a server is running.
type Data struct {
	Public   *url.URL // where providers reach the server
	Pool     *pgxpool.Pool
	Sources  source.Registry
	Accounts *auth.Accounts

	config Config
	db     *database
	erased *privacy.Guard
	damage damage.Watch
	// servingSince is zero in a command.
	servingSince time.Time
	lastConnect  atomic.Pointer[connectResult]
	// tried is done once the first attempt to connect is over.
	tried     context.Context
	markTried context.CancelFunc
}

// Open connects to the data folder's database, starting the private one if need be, and
// migrates it. It makes a new database only for a folder that never had one.
func Open(ctx context.Context, c Config) (*Data, error) { return openBy(ctx, c, (*Data).connect) }

func openBy(ctx context.Context, c Config, connect func(*Data, context.Context) error) (*Data, error) {
	d, err := prepare(c)
	if err != nil {
		return nil, err
	}
	if err := connect(d, ctx); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// prepare does all that needs no answer from the database.
func prepare(c Config) (d *Data, err error) {
	c.Log = privacy.Masked(c.Log)
	if c.DatabaseURL == "" {
		c.DirectURL = "" // Left over in the environment, it would lead past the private database to another.
	}
	d = &Data{config: c, db: &database{config: c}}
	d.lastConnect.Store(&connectResult{err: errors.New("the database has not answered since Callvault started")})
	d.tried, d.markTried = context.WithCancel(context.Background())
	if d.Public, err = c.Public(); err != nil {
		return nil, err
	}
	d.Sources = source.Registry{Providers: c.Providers, Keyring: secret.Keyring{Given: c.Key, DataDir: c.DataDir}}
	d.erased = &privacy.Guard{Keyring: d.Sources.Keyring, Log: c.Log, Now: c.Now}
	if c.Key != "" {
		if _, err := d.Sources.Keyring.Key(); err != nil {
			return nil, err
		}
	}
	if d.Pool, err = d.openPool(postgres.PoolConfig{Name: "command", Size: 4}); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	d.Accounts = auth.NewAccounts(d.Pool, c.Now)
	return d, nil
}

// Close lets go of the database. The private one stops when its last user does.
func (d *Data) Close() error {
	if d.Pool != nil {
		d.Pool.Close()
	}
	return d.db.close()
}

// Directory reads the sites and their mappings.
func (d *Data) Directory(ctx context.Context) (*practice.Directory, error) {
	return practice.Load(ctx, d.Pool)
}

// Edit changes sites, mappings or sources, and returns once the calls that it moves have moved.
func (d *Data) Edit(ctx context.Context, change func(*practice.Editor) error) error {
	if err := practice.Edit(ctx, d.Pool, change); err != nil {
		return err
	}
	if err := d.bindAndCopySources(ctx); err != nil {
		d.config.Log.Warn("the change was made, but a file was not written", "error", err)
	}
	return d.Workers().DrainRefolds(ctx)
}

// Rehearse tries a change of the practice, and keeps none of it.
func (d *Data) Rehearse(ctx context.Context, change func(*practice.Editor) error) error {
	return practice.Rehearse(ctx, d.Pool, change)
}

// bindAndCopySources ends a mere visit to the database: a folder that holds its sources belongs to it.
func (d *Data) bindAndCopySources(ctx context.Context) error {
	folder, err := d.readFolder()
	if err == nil && !folder.binding.Bound() {
		err = d.bind(folder, d.lastConnect.Load().Installation)
	}
	if err != nil {
		return err
	}
	return d.Sources.SaveCopy(ctx, d.Pool)
}

// Spool returns the data folder's spool.
func (d *Data) Spool() *vault.Spool {
	return vault.NewSpool(filepath.Join(d.config.DataDir, "spool"), d.config.SpoolLimit)
}
