package damage

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"callvault/db"
	"callvault/internal/platform/postgres"
)

// Session is a connection of its own to the database, for reading and repairing it.
type Session struct {
	// Pause, if set, is called after each few megabytes that are read.
	Pause func(context.Context) error

	conn   *pgx.Conn
	tables []string // Callvault's: the database may hold another program's too

	superuser bool
	readOnly  bool
	checksums bool
	rawPages  bool // any page can be read by its number, an index's included
	tidRanges bool
}

// Connect opens a session, which needs an address with no pooler in between.
// met, which may be nil, is called at each damaged page.
func Connect(ctx context.Context, url string, met func()) (*Session, error) {
	pool, err := postgres.Open(url, postgres.PoolConfig{Name: "damage", Size: 1, MetDamage: met})
	if err != nil {
		return nil, err
	}
	defer pool.Close()
	conn, err := pool.Acquire(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the database; check that PostgreSQL is running and that DATABASE_URL is right: %w", err)
	}
	s := &Session{conn: conn.Hijack(), tables: TableNames()}
	err = s.conn.QueryRow(ctx, `SELECT current_setting('is_superuser')::bool, current_setting('transaction_read_only')::bool,
		current_setting('data_checksums')::bool, `+tidRangesSince).
		Scan(&s.superuser, &s.readOnly, &s.checksums, &s.tidRanges)
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("ask what the database allows: %w", err)
	}
	if s.superuser && !s.readOnly {
		// For this session only, so that the schema depends on no extension. The library may not be installed.
		_, err := s.conn.Exec(ctx, `CREATE FUNCTION pg_temp.read_pages(regclass, text, text, bigint, bigint) RETURNS bigint
			AS '$libdir/pg_prewarm', 'pg_prewarm' LANGUAGE C`)
		s.rawPages = err == nil
	}
	return s, nil
}

// Close ends the session.
func (s *Session) Close() { _ = s.conn.Close(context.Background()) }

// Conclusive reports whether a reading checks every page against a checksum.
// Otherwise it reads every row and index entry, and can miss damage.
func (s *Session) Conclusive() bool { return s.rawPages && s.checksums }

// TableNames lists the tables that this release's migrations make, after the one that counts the
// migrations. A backup locks that one first, so locking in this order waits for it and cannot deadlock.
func TableNames() []string { return append([]string{"goose_db_version"}, db.Tables...) }
