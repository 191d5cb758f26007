package localpg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5"

	"callvault/internal/platform/postgres"
)

// connect opens a session that no setting can time out, and in which any two servers write values alike.
func connect(ctx context.Context, url string) (*pgx.Conn, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	config.RuntimeParams = map[string]string{
		"application_name": "callvault upgrade", "statement_timeout": "0", "idle_in_transaction_session_timeout": "0", "jit": "off",
		"timezone": "UTC", "datestyle": "ISO", "intervalstyle": "postgres", "bytea_output": "hex",
	}
	return pgx.ConnectConfig(ctx, config)
}

// CheckRoom fails unless the cluster's disk can take so many more bytes, the
// write-ahead log that they cause, and a spool that fills meanwhile.
func (c *Cluster) CheckRoom(bytes int64) error {
	var stat syscall.Statfs_t
	if err := syscall.Statfs(c.folder.path, &stat); err != nil {
		return fmt.Errorf("measure the disk of %s: %w", c.folder.path, err)
	}
	free, wanted := int64(stat.Bavail*uint64(stat.Bsize)), bytes+min(bytes, 2<<30)+256<<20
	if free < wanted {
		return fmt.Errorf("the disk of %s has %d MiB free and this needs %d MiB; free some space or enlarge the disk", c.folder.path, free>>20, wanted>>20)
	}
	return nil
}

func (c *Cluster) checkRoomForCopy(ctx context.Context, source *pgx.Conn) error {
	var size int64
	if err := source.QueryRow(ctx, "SELECT pg_database_size(current_database())").Scan(&size); err != nil {
		return fmt.Errorf("measure the database: %w", err)
	}
	return c.CheckRoom(size)
}

// writeHold is a transaction that lets everyone read every table, and nobody write.
type writeHold struct {
	tx     pgx.Tx
	tables []string
}

func listTables(ctx context.Context, db postgres.Querier) ([]string, error) {
	rows, _ := db.Query(ctx, `SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
		WHERE schemaname <> 'information_schema' AND schemaname !~ '^pg_' ORDER BY 1`)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

func holdWrites(ctx context.Context, conn *pgx.Conn) (h writeHold, err error) {
	if h.tx, err = conn.Begin(ctx); err != nil {
		return h, err
	}
	if h.tables, err = listTables(ctx, h.tx); err != nil {
		return h, fmt.Errorf("list the tables: %w", err)
	}
	return h, postgres.LockTables(ctx, h.tx, h.tables, "EXCLUSIVE")
}

// check fails if the hold has lapsed, as it does when the server restarts, or does not cover a table made since.
func (h writeHold) check(ctx context.Context) error {
	tables, err := listTables(ctx, h.tx)
	if err != nil {
		return fmt.Errorf("the old server did not stay up during the copy: %w", err)
	}
	if !slices.Equal(tables, h.tables) {
		return errors.New("a table was made during the copy")
	}
	return nil
}

// copyDatabase goes by PostgreSQL's own programs, so it keeps a schema of any release of Callvault as it is.
func copyDatabase(ctx context.Context, binDir, fromURL, toURL string) error {
	read, write, err := os.Pipe()
	if err != nil {
		return err
	}
	dumped := make(chan error, 1)
	go func() {
		dumped <- runClient(ctx, binDir, "pg_dump", nil, write, "--format=custom", "--compress=0", "--dbname", fromURL)
		_ = write.Close()
	}()
	restoreErr := runClient(ctx, binDir, "pg_restore", read, nil, "--exit-on-error", "--no-owner", "--no-privileges", "--dbname", toURL)
	_ = read.Close()
	return errors.Join(<-dumped, restoreErr)
}

// runClient runs as ourselves, since the cluster's account may be unable to reach the socket by its path.
func runClient(ctx context.Context, binDir, program string, input io.Reader, output io.Writer, args ...string) error {
	cmd := exec.CommandContext(ctx, filepath.Join(binDir, program), args...)
	cmd.Env = programEnv()
	var complaints strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, output, &complaints
	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case strings.Contains(complaints.String(), "invalid page"):
		return errors.New("a page of the database is damaged; run `callvault repair` first")
	}
	// The lines after the first may quote a row.
	first, _, _ := strings.Cut(complaints.String(), "\n")
	return fmt.Errorf("%s: %s (%w)", program, first, err)
}

// verifyCopy restarts the candidate with the old cluster's settings, compares every
// table with the held original, and leaves it stopped. It returns the number of rows.
func (c *Cluster) verifyCopy(ctx context.Context, old folder, held writeHold) (total int64, err error) {
	if err := c.stop(ctx); err != nil {
		return 0, err
	}
	if err := copySettings(old, c.folder); err != nil {
		return 0, fmt.Errorf("copy the settings made with ALTER SYSTEM: %w", err)
	}
	if err := c.ensureRunning(ctx); err != nil {
		return 0, err
	}
	conn, err := connect(ctx, c.URL())
	if err != nil {
		return 0, err
	}
	defer func() { _ = conn.Close(context.WithoutCancel(ctx)) }()
	for _, table := range held.tables {
		want, wantErr := summarise(ctx, held.tx, table)
		got, gotErr := summarise(ctx, conn, table)
		if err := errors.Join(wantErr, gotErr); err != nil {
			return 0, fmt.Errorf("compare %s: %w", table, err)
		}
		if got != want {
			return 0, fmt.Errorf("the copy of %s differs from it, with %d rows for %d", table, got.rows, want.rows)
		}
		total += got.rows
	}
	// Reports read from indexes alone only where a vacuum has been.
	if _, err := conn.Exec(ctx, "VACUUM ANALYZE"); err != nil {
		return 0, fmt.Errorf("analyse the copy: %w", err)
	}
	return total, c.stop(ctx)
}

type tableSummary struct {
	rows    int64
	hashSum string
}

// summarise uses the hash that partitioning stores data by, which no version may change.
func summarise(ctx context.Context, db postgres.Querier, table string) (s tableSummary, err error) {
	err = db.QueryRow(ctx, "SELECT count(*), coalesce(sum(hashtextextended(ROW(t.*)::text, 0)), 0)::text FROM "+table+" t").Scan(&s.rows, &s.hashSum)
	return s, err
}

// copySettings follows no link, since under root the files belong to another account.
func copySettings(from, to folder) error {
	const name = "postgresql.auto.conf"
	source, err := os.OpenFile(filepath.Join(from.cluster(), name), os.O_RDONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.OpenFile(filepath.Join(to.cluster(), name), os.O_WRONLY|os.O_TRUNC|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close())
}
