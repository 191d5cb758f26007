// Package postgres opens connection pools, migrates the schema and reads PostgreSQL's
// errors. Queries are not here: sqlc generates a package of them for each layer.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/platform/platformdb"
)

// Querier is a pool, a connection or a transaction. A function that takes one
// runs its statements there, so its caller decides what they commit with.
type Querier interface{ platformdb.DBTX }

// Beginner is a Querier that can begin a transaction. Inside one, that is a savepoint.
type Beginner interface {
	Querier
	Begin(context.Context) (pgx.Tx, error)
}

// PoolConfig sizes one pool. Each kind of work has its own, so that slow pages
// cannot take the connections that webhooks need.
type PoolConfig struct {
	Name             string // shown in pg_stat_activity
	Size             int32
	StatementTimeout time.Duration
	// Derived is for work whose results can be made again from the vault. Its
	// commits do not wait for the disk: a crash undoes them whole, and the
	// events they finished are pending again.
	Derived bool
	// KeepPlans is for the few short statements that every event passes through. They
	// are planned once, since planning takes longer than running them, and by
	// index, since a plan made for an empty table would outlive its emptiness.
	KeepPlans bool
	// Either hook, if set, refuses a connection by returning an error.
	BeforeConnect func(context.Context, *pgx.ConnConfig) error
	AfterConnect  func(context.Context, *pgx.Conn) error
	// MetDamage, if set, is called whenever a statement fails on a damaged table or index.
	MetDamage func()
}

// Open returns a pool without connecting, so it succeeds while the database is down.
func Open(url string, c PoolConfig) (*pgxpool.Pool, error) {
	cfg, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx's own message quotes the address, which may hold a password.
		return nil, errors.New("DATABASE_URL is not a PostgreSQL address; write it as postgres://user:password@host/database")
	}
	cfg.MaxConns = c.Size
	// pgx waits on a frozen server for minutes unless it is told otherwise.
	cfg.PingTimeout = time.Second
	if cfg.ConnConfig.ConnectTimeout == 0 {
		cfg.ConnConfig.ConnectTimeout = 3 * time.Second
	}
	followPrimary(&cfg.ConnConfig.Config)
	reportDamage(&cfg.ConnConfig.Config, c.MetDamage)
	cfg.BeforeConnect = c.BeforeConnect
	cfg.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		if sendUUIDsAsBytes(conn.TypeMap()); c.AfterConnect == nil {
			return nil
		}
		return c.AfterConnect(ctx, conn)
	}
	params := cfg.ConnConfig.RuntimeParams
	params["application_name"] = "callvault " + c.Name
	params["statement_timeout"] = strconv.FormatInt(c.StatementTimeout.Milliseconds(), 10)
	// One forgotten transaction would stop the cleanup of the work queue.
	params["idle_in_transaction_session_timeout"] = "10000"
	// Compiling costs more than it saves on queries as short as ours.
	params["jit"] = "off"
	if c.KeepPlans {
		params["plan_cache_mode"], params["enable_seqscan"] = "force_generic_plan", "off"
		// A bitmap scan neither stops at a LIMIT nor marks the index entries of finished
		// rows, so each claim would read every event since the queue's last vacuum.
		params["enable_bitmapscan"] = "off"
	}
	// A server may be set to answer before its disk or its standby has the commit.
	params["synchronous_commit"] = "on"
	if c.Derived {
		params["synchronous_commit"] = "off"
	}
	pool, err := pgxpool.NewWithConfig(context.Background(), cfg)
	if err != nil {
		return nil, fmt.Errorf("open the %s pool: %w", c.Name, err)
	}
	return pool, nil
}

// followPrimary makes an address with several hosts mean whichever of them takes writes now.
func followPrimary(c *pgconn.Config) {
	otherHost := func(f *pgconn.FallbackConfig) bool { return f.Host != c.Host || f.Port != c.Port }
	if c.ValidateConnect == nil && slices.ContainsFunc(c.Fallbacks, otherHost) {
		c.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	// That is checked only on connecting, so a connection that turns out to be read-only is dropped.
	stays := c.OnPgError
	c.OnPgError = func(conn *pgconn.PgConn, err *pgconn.PgError) bool { return err.Code != "25006" && stays(conn, err) }
}

// OrZero reads a nullable time.
func OrZero(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return *t
}

// ErrorCode is the SQLSTATE with which PostgreSQL answered, or "" for any other error.
func ErrorCode(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}

// IsUniqueViolation reports whether err says that a row with that key exists.
func IsUniqueViolation(err error) bool { return ErrorCode(err) == "23505" }

// IsDataFault reports whether PostgreSQL refused the data itself, as opposed to
// being away, busy, full or read-only. Only then is an event to blame.
func IsDataFault(err error) bool {
	classes := []string{"21", "22", "23", "54", "P0"} // cardinality, data, integrity, program limit, raised
	code := ErrorCode(err)
	return code != "" && slices.Contains(classes, code[:2])
}
