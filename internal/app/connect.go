package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/db"
	"callvault/internal/platform/installation"
	"callvault/internal/platform/postgres"
)

// identifyTimeout is as long as a connection gets to be made.
const identifyTimeout = 3 * time.Second

// connectResult is what the last attempt to connect found.
type connectResult struct {
	postgres.Identity
	err error // nil while the database is this folder's, and at this release's schema
}

// connect opens the pools if the database is this folder's, after making it or migrating it as need be.
func (d *Data) connect(ctx context.Context) error {
	defer d.markTried()
	id, err := d.prepareDatabase(ctx)
	if err != nil {
		// What it last was tells a database that was put back from one that was never migrated.
		id = d.lastConnect.Load().Identity
	}
	d.lastConnect.Store(&connectResult{id, err})
	return err
}

// prepareDatabase starts, checks and migrates the database, and ties the data folder to it.
func (d *Data) prepareDatabase(ctx context.Context) (id postgres.Identity, err error) {
	folder, err := d.readFolder()
	if err != nil {
		return id, err
	}
	if err := d.checkPlace(folder); err != nil {
		return id, err
	}
	if err := d.db.start(ctx, !folder.used()); err != nil {
		return id, err
	}
	pool, err := postgres.Open(d.db.directURL(), postgres.PoolConfig{Name: "connect", Size: 1, StatementTimeout: 10 * time.Second})
	if err != nil {
		return id, err
	}
	defer pool.Close()
	if id, err = d.identify(ctx, pool); err != nil {
		return id, err
	}
	found := id.Schema
	if err := d.checkBelongs(ctx, folder, pool, id); err != nil {
		return id, err
	}
	wentBack := !d.servingSince.IsZero() && folder.binding.WentBackAt.After(d.servingSince) && id.Schema < db.Newest()
	if wentBack || id.Schema < d.lastConnect.Load().Schema {
		return id, d.db.problem(installation.Older, nil)
	}
	if id.Schema < db.Newest() {
		if id, err = d.migrate(ctx, pool); err != nil {
			return id, err
		}
	}
	if id.Schema > db.Newest() {
		return id, d.db.problem(installation.Newer, nil)
	}
	// A command that only visits another folder's database leaves its own folder free, until it edits.
	if folder.binding.ID != id.Installation && (folder.used() || found == 0 || d.db.isPrivate() || !d.servingSince.IsZero()) {
		return id, d.bind(folder, id.Installation)
	}
	return id, nil
}

func (d *Data) identify(ctx context.Context, pool *pgxpool.Pool) (postgres.Identity, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	id, err := postgres.Identify(ctx, pool)
	if isMissing(err) && d.Sources.ReadCopy().Exists {
		return id, d.db.problem(installation.Missing, nil)
	}
	if err != nil {
		return id, fmt.Errorf("cannot reach %s; check that PostgreSQL is running and that DATABASE_URL is right: %w", d.config.DatabaseName(), err)
	}
	return id, nil
}

func (d *Data) migrate(ctx context.Context, pool *pgxpool.Pool) (postgres.Identity, error) {
	if err := postgres.Migrate(ctx, d.db.directURL()); err != nil {
		return postgres.Identity{}, err
	}
	return d.identify(ctx, pool)
}

// openPool returns a pool that makes connections only to this folder's database, at this release's schema.
func (d *Data) openPool(c postgres.PoolConfig) (*pgxpool.Pool, error) {
	return d.openPoolAt(d.config.DatabaseURL, c)
}

// openDirectPool is openPool past any pooler, for what needs a session of its own.
func (d *Data) openDirectPool(c postgres.PoolConfig) (*pgxpool.Pool, error) {
	return d.openPoolAt(cmp.Or(d.config.DirectURL, d.config.DatabaseURL), c)
}

// openPoolAt takes an empty URL for the private database, whose address is known only once it runs.
func (d *Data) openPoolAt(url string, c postgres.PoolConfig) (*pgxpool.Pool, error) {
	c.BeforeConnect = func(ctx context.Context, config *pgx.ConnConfig) error {
		select {
		case <-d.tried.Done():
		case <-ctx.Done():
		}
		if err := d.lastConnect.Load().err; err != nil || url != "" {
			return err
		}
		private, err := pgconn.ParseConfig(d.db.url())
		if err == nil {
			config.Host = private.Host
		}
		return err
	}
	c.MetDamage = d.damage.Met
	c.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error { return d.checkUnchanged(ctx, conn) }
	return postgres.Open(cmp.Or(url, privateStandIn), c)
}

// checkUnchanged fails if the database has been replaced or migrated since connect.
func (d *Data) checkUnchanged(ctx context.Context, db postgres.Querier) error {
	ctx, cancel := context.WithTimeout(ctx, identifyTimeout+d.config.Grace)
	defer cancel()
	now, err := postgres.Identify(ctx, db)
	if was := d.lastConnect.Load(); err == nil && (now.Installation != was.Installation || now.Schema != was.Schema) || isMissing(err) {
		return errDatabaseChanged
	}
	return err
}

// Unusable says why the database at hand is not being used, if that is for an operator to put right.
func (d *Data) Unusable() *installation.Error {
	problem, _ := errors.AsType[*installation.Error](d.lastConnect.Load().err)
	return problem
}

func (d *Data) connected() bool { return d.lastConnect.Load().err == nil }
