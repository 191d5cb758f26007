package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/app"
	"callvault/internal/platform/installation"
	"callvault/internal/platform/localpg"
	"callvault/internal/platform/postgres"
)

const (
	databaseTimeout = 10 * time.Second
	needsDatabase   = "This needs the database."
)

// database is as much of the database as could be opened, and what was found on the way.
type database struct {
	reached, schema Finding
	absent          bool             // there is none, as opposed to one that does not answer
	migrated        postgres.Querier // nil unless it has this release's schema
	standing        postgres.Standing

	url     string
	cluster *localpg.Cluster
	pool    *pgxpool.Pool
}

func openDatabase(ctx context.Context, c app.Config) *database {
	db := &database{schema: found("migrations", Skipped, needsDatabase)}
	if err := db.open(ctx, c); err != nil {
		db.reached = found("database", Failed, sentence(err))
	}
	return db
}

func (db *database) open(ctx context.Context, c app.Config) (err error) {
	const pointAtIt = `run this with the CALLVAULT_DATA and DATABASE_URL that the server has, or begin with "callvault serve"`
	if err := checkBelongs(ctx, c, nil); err != nil {
		return err
	}
	url := c.DatabaseURL
	if url == "" {
		if db.absent = !localpg.Exists(c.DataDir); db.absent {
			return fmt.Errorf("there is no database in %s; %s", c.DataDir, pointAtIt)
		}
		if db.cluster, err = localpg.Start(ctx, c.DataDir); err != nil {
			return err
		}
		url, c.DirectURL = db.cluster.URL(), ""
	}
	db.url = url
	if db.pool, err = postgres.Open(url, postgres.PoolConfig{Name: "doctor", Size: 1, StatementTimeout: 30 * time.Second}); err != nil {
		return err
	}
	before, err := db.version(ctx)
	if err != nil {
		return err
	}
	if err := checkBelongs(ctx, c, db.pool); err != nil {
		return err
	}
	if db.absent = before == 0; db.absent {
		return cmp.Or(postgres.CheckMayCreate(ctx, db.pool), errors.New("the database answers but has no Callvault tables; "+pointAtIt))
	}
	db.reached = found("database", OK, "It answers.")
	if err := postgres.Migrate(ctx, cmp.Or(c.DirectURL, url)); err != nil {
		db.schema = found("migrations", Failed, sentence(err))
		return nil
	}
	after, err := db.version(ctx)
	if err != nil {
		return err
	}
	db.schema = found("migrations", OK, fmt.Sprintf("The schema is this release's, %d.", after))
	if after != before {
		db.schema.Text += fmt.Sprintf(" It was %d until now, so restart any server that runs an older release.", before)
	}

	db.migrated = db.pool
	if db.standing, err = postgres.ReadStanding(ctx, db.migrated, c.Now()); err != nil {
		return unreadable(err)
	}
	if db.standing.ReadOnly {
		return errors.New("the database takes no writes; point DATABASE_URL at the primary, or promote this standby")
	}
	db.reached.Text = "PostgreSQL " + db.standing.Version + " answers and is open for writing."
	return nil
}

// checkBelongs leaves any other failure, such as a bad key or folder, to its own check.
func checkBelongs(ctx context.Context, c app.Config, db postgres.Querier) error {
	if problem, ok := errors.AsType[*installation.Error](app.CheckBelongs(ctx, c, db)); ok {
		return problem
	}
	return nil
}

func (db *database) version(ctx context.Context) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	version, err := postgres.SchemaVersion(ctx, db.pool)
	if err != nil {
		return 0, unreadable(err)
	}
	return version, nil
}

func unreadable(err error) error {
	return fmt.Errorf("cannot read the database; check that PostgreSQL is running and that DATABASE_URL is right: %w", err)
}

// lost notes a failure after the database had answered.
func (db *database) lost(err error) {
	db.reached = found("database", Failed, sentence(unreadable(err)))
}

func (db *database) close() error {
	if db.pool != nil {
		db.pool.Close()
	}
	if db.cluster != nil {
		return db.cluster.Close()
	}
	return nil
}
