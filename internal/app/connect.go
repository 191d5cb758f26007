package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/db"
	"callvault/internal/ingest/source"
	"callvault/internal/platform/installation"
	"callvault/internal/platform/localpg"
	"callvault/internal/platform/postgres"
)

// identifyTimeout is as long as a connection gets to be made.
const identifyTimeout = 3 * time.Second

// standing is what the last attempt to connect found.
type standing struct {
	postgres.Identity
	err error // nil while the database is this folder's, and at this release's schema
}

// dataFolder is what the data folder says of its installation.
type dataFolder struct {
	tie  installation.Binding
	copy source.Copy
}

func (d *Data) readFolder() (dataFolder, error) {
	tie, err := installation.Read(d.config.DataDir)
	f := dataFolder{tie, d.Sources.ReadCopy()}
	// The package starts the service, and so makes a private database, before anyone can set DATABASE_URL.
	if tie.Private && !d.db.isPrivate() && f.copy.Empty() {
		return dataFolder{}, err
	}
	return f, err
}

// used reports whether the folder has ever had a database. If so, it is never given a new one unasked.
func (f dataFolder) used() bool { return f.tie.Bound() || f.copy.Exists }

func (f dataFolder) installation() uuid.UUID {
	if f.tie.Bound() {
		return f.tie.ID
	}
	return f.copy.Installation()
}

// belongsTo reports whether a database that has tables is the folder's. A folder with nothing to tell by joins any.
func (f dataFolder) belongsTo(ctx context.Context, q postgres.Querier, db postgres.Identity) (bool, error) {
	if id := f.installation(); id != uuid.Nil && db.Installation != uuid.Nil {
		return id == db.Installation || slices.Contains(db.Replaced, id), nil
	}
	if f.copy.Empty() {
		return true, nil
	}
	return f.copy.SharesASource(ctx, q)
}

// checkKind refuses a missing or a stray DATABASE_URL. The id cannot: a copy of the database has the same.
func (d *Data) checkKind(f dataFolder) error {
	switch {
	case !f.tie.Bound() || f.tie.Private == d.db.isPrivate():
		return nil
	case f.tie.Private:
		return d.db.trouble(installation.Misnamed, nil)
	default:
		return d.db.trouble(installation.Unnamed, nil)
	}
}

// checkPlace refuses what is wrong before any database is asked.
func (d *Data) checkPlace(f dataFolder) error {
	if err := d.checkKind(f); err != nil || !d.db.isPrivate() || !f.used() || localpg.Exists(d.config.DataDir) {
		return err
	}
	if f.tie.Bound() {
		return d.db.trouble(installation.Missing, nil)
	}
	return d.db.trouble(installation.Unsure, nil)
}

// checkBelongs refuses a database that is not the folder's.
func (d *Data) checkBelongs(ctx context.Context, f dataFolder, q postgres.Querier, id postgres.Identity) error {
	if id.Schema == 0 && f.used() {
		return d.db.trouble(installation.Empty, nil)
	}
	ours, err := f.belongsTo(ctx, q, id)
	if err != nil {
		return fmt.Errorf("read the sources: %w", err)
	}
	if !ours {
		return d.db.trouble(installation.Foreign, nil)
	}
	return nil
}

// connect opens the pools if the database is this folder's, after making it or migrating it as need be.
func (d *Data) connect(ctx context.Context) error {
	defer d.markTried()
	id, err := d.meet(ctx)
	if err != nil {
		// What it last was tells a database that was put back from one that was never migrated.
		id = d.standing.Load().Identity
	}
	d.standing.Store(&standing{id, err})
	return err
}

func (d *Data) meet(ctx context.Context) (id postgres.Identity, err error) {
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
	wentBack := !d.servingSince.IsZero() && folder.tie.WentBackAt.After(d.servingSince) && id.Schema < db.Newest()
	if wentBack || id.Schema < d.standing.Load().Schema {
		return id, d.db.trouble(installation.Older, nil)
	}
	if id.Schema < db.Newest() {
		if id, err = d.migrate(ctx, pool); err != nil {
			return id, err
		}
	}
	if id.Schema > db.Newest() {
		return id, d.db.trouble(installation.Newer, nil)
	}
	// A command that only visits another folder's database leaves its own folder free.
	if folder.tie.ID != id.Installation && (folder.used() || found == 0 || d.db.isPrivate() || !d.servingSince.IsZero()) {
		return id, d.tie(folder, id.Installation)
	}
	return id, nil
}

func (d *Data) identify(ctx context.Context, pool *pgxpool.Pool) (postgres.Identity, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	id, err := postgres.Identify(ctx, pool)
	if isMissing(err) && d.Sources.ReadCopy().Exists {
		return id, d.db.trouble(installation.Missing, nil)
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

func (d *Data) tie(f dataFolder, id uuid.UUID, others ...uuid.UUID) error {
	return f.tie.MovedTo(id, d.db.isPrivate(), append(others, f.copy.Installation())...).Write(d.config.DataDir)
}

// saveCopy keeps the sources in the data folder, which from then on belongs to this database.
func (d *Data) saveCopy(ctx context.Context, q postgres.Querier) error {
	folder, err := d.readFolder()
	if id := d.standing.Load().Installation; err == nil && !folder.tie.Bound() && id != uuid.Nil {
		err = d.tie(folder, id)
	}
	if err != nil {
		return err
	}
	return d.Sources.SaveCopy(ctx, q)
}

// openPool returns a pool that makes connections only to this folder's database, at this release's schema.
func (d *Data) openPool(c postgres.PoolConfig) (*pgxpool.Pool, error) {
	return d.openPoolAt(d.config.DatabaseURL, c)
}

// openPoolAt takes an empty URL for the private database, whose address is known only once it runs.
func (d *Data) openPoolAt(url string, c postgres.PoolConfig) (*pgxpool.Pool, error) {
	c.BeforeConnect = func(ctx context.Context, config *pgx.ConnConfig) error {
		select {
		case <-d.tried.Done():
		case <-ctx.Done():
		}
		if err := d.standing.Load().err; err != nil || url != "" {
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
	ctx, cancel := context.WithTimeout(ctx, identifyTimeout)
	defer cancel()
	now, err := postgres.Identify(ctx, db)
	if was := d.standing.Load(); err == nil && (now.Installation != was.Installation || now.Schema != was.Schema) || isMissing(err) {
		return errDatabaseChanged
	}
	return err
}

// Unusable says why the database at hand is not being used, if that is for an operator to put right.
func (d *Data) Unusable() *installation.Error {
	trouble, _ := errors.AsType[*installation.Error](d.standing.Load().err)
	return trouble
}
