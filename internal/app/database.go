package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"

	"callvault/internal/platform/installation"
	"callvault/internal/platform/localpg"
	"callvault/internal/platform/postgres"
)

// privateStandIn lets pools be made before the private database has an address.
const privateStandIn = "postgres://callvault@/callvault?host=/nonexistent&port=5432&sslmode=disable"

// database is the way to PostgreSQL: an address, or a share in the private one,
// which may be missing, or be replaced while a server runs.
type database struct {
	config Config

	mu      sync.Mutex
	cluster *localpg.Cluster
	joined  fs.FileInfo // the cluster's folder, as it was then
	private atomic.Pointer[string]
}

func (db *database) isPrivate() bool { return db.config.DatabaseURL == "" }

func (db *database) url() string {
	if url := db.private.Load(); url != nil {
		return *url
	}
	return cmp.Or(db.config.DatabaseURL, privateStandIn)
}

func (db *database) directURL() string { return cmp.Or(db.config.DirectURL, db.url()) }

// checkDirect keeps a command that writes through the direct address from doing so to another database than it names.
func (db *database) checkDirect(ctx context.Context) error {
	if db.config.DirectURL == "" {
		return nil
	}
	var prints [2]string
	for i, url := range []string{db.url(), db.directURL()} {
		pool, err := postgres.Open(url, postgres.PoolConfig{Name: "command", Size: 1})
		if err != nil {
			return err
		}
		_, prints[i], err = postgres.Describe(ctx, pool)
		if pool.Close(); err != nil {
			return fmt.Errorf("cannot reach %s; check that PostgreSQL is running and that both of its addresses are right: %w", db.config.DatabaseName(), err)
		}
	}
	if prints[0] != prints[1] {
		return errors.New("CALLVAULT_DIRECT_DATABASE_URL leads to another database than DATABASE_URL, so nothing was changed; correct or unset it")
	}
	return nil
}

// DatabaseName says which database the settings mean, without its password.
func (c Config) DatabaseName() string {
	if c.DatabaseURL == "" {
		return "the private database in " + c.DataDir
	}
	address, err := pgconn.ParseConfig(c.DatabaseURL)
	if err != nil {
		return "the database that DATABASE_URL names"
	}
	return fmt.Sprintf("the database %q at %s, port %d, that DATABASE_URL names", cmp.Or(address.Database, address.User), address.Host, address.Port)
}

func (db *database) problem(t installation.Problem, cause error) error {
	return &installation.Error{Problem: t, Database: db.config.DatabaseName(), Cause: cause}
}

// start makes sure that the private database is running. It makes a new one only if told to.
func (db *database) start(ctx context.Context, create bool) (err error) {
	if !db.isPrivate() {
		return nil
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	folder := filepath.Join(db.config.DataDir, "postgres")
	exists := localpg.Exists(db.config.DataDir)
	if now, err := os.Stat(folder); db.cluster != nil && (!exists || err != nil || !os.SameFile(db.joined, now)) {
		_ = db.cluster.Close() // It has been moved aside, with the locks that we held.
		db.cluster = nil
		if exists {
			return errDatabaseChanged
		}
	}
	if !exists && !create {
		return db.problem(installation.Missing, nil)
	}
	if db.cluster == nil {
		if db.cluster, err = localpg.Join(ctx, db.config.DataDir); err != nil {
			return db.problem(installation.Unstarting, err)
		}
		db.joined, _ = os.Stat(folder)
		db.private.Store(new(db.cluster.URL()))
	}
	if err := db.cluster.Ensure(ctx); err != nil {
		return db.problem(installation.Unstarting, err)
	}
	return nil
}

// privateCluster is nil with DATABASE_URL, and while the private database cannot be joined.
func (db *database) privateCluster() *localpg.Cluster {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.cluster
}

// close lets go of the private database, which stops when its last user does.
func (db *database) close() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.cluster == nil {
		return nil
	}
	return db.cluster.Close()
}

var errDatabaseChanged = errors.New("the database is no longer the one that Callvault was using")

// isMissing reports whether the server answered that it has no database of that name.
func isMissing(err error) bool { return postgres.ErrorCode(err) == "3D000" }
