package backup

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"

	"callvault/db"
)

// schema is this release's migrations, oldest first. What they create is ours:
// a new table cannot be forgotten, and another program's are left alone.
type schema []migration

type migration struct {
	version int64
	sql     string
}

func readSchema() (schema, error) {
	files, err := fs.Glob(db.Migrations, "migrations/*.sql")
	if err != nil {
		return nil, fmt.Errorf("list the migrations: %w", err)
	}
	s := make(schema, len(files))
	for i, file := range files {
		text, err := fs.ReadFile(db.Migrations, file)
		if err == nil {
			s[i].version, err = goose.NumericComponent(path.Base(file))
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", file, err)
		}
		s[i].sql, _, _ = strings.Cut(string(text), "-- +goose Down")
	}
	return s, nil
}

func (s schema) newest() int64 { return s[len(s)-1].version }

var creation = regexp.MustCompile(`(?m)^CREATE (?:UNLOGGED |OR REPLACE )?(TABLE|FUNCTION|VIEW|TYPE) (\w+)`)

// objects lists the names of one kind that the migrations create, in order.
func (s schema) objects(kind string) []string {
	var names []string
	for _, m := range s {
		for _, match := range creation.FindAllStringSubmatch(m.sql, -1) {
			if match[1] == kind && !slices.Contains(names, match[2]) {
				names = append(names, match[2])
			}
		}
	}
	return names
}

// tablesIn lists those of our tables that the database has.
func (s schema) tablesIn(ctx context.Context, tx pgx.Tx) ([]string, error) {
	rows, _ := tx.Query(ctx, `SELECT name FROM unnest($1::text[]) WITH ORDINALITY AS t(name, place)
		WHERE to_regclass(name) IS NOT NULL ORDER BY place`, s.objects("TABLE"))
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// rewind leaves empty tables as an older release had them. goose cannot do it
// inside our transaction, and outside it a damaged backup would cost the data.
func (s schema) rewind(ctx context.Context, tx pgx.Tx, version int64) error {
	var script []string
	for _, kind := range []string{"VIEW", "TABLE", "FUNCTION", "TYPE"} {
		for _, name := range s.objects(kind) {
			script = append(script, "DROP "+kind+" IF EXISTS "+name+" CASCADE")
		}
	}
	for _, m := range s {
		if m.version <= version {
			script = append(script, m.sql)
		}
	}
	script = append(script, "DELETE FROM goose_db_version WHERE version_id > "+strconv.FormatInt(version, 10))
	_, err := tx.Exec(ctx, strings.Join(script, "\n;\n"))
	return err
}

func schemaVersion(ctx context.Context, tx pgx.Tx) (version int64, err error) {
	err = tx.QueryRow(ctx, "SELECT max(version_id) FROM goose_db_version").Scan(&version)
	return version, err
}

// counters returns the last id that each of a table's counted columns gave out.
func counters(ctx context.Context, tx pgx.Tx, table string) (map[string]int64, error) {
	rows, _ := tx.Query(ctx, `SELECT attname::text, coalesce(pg_sequence_last_value(pg_get_serial_sequence($1, attname)::regclass), 0)
		FROM pg_attribute WHERE attrelid = $1::text::regclass
		AND CASE WHEN attnum > 0 AND NOT attisdropped THEN pg_get_serial_sequence($1, attname) IS NOT NULL END`, table)
	found := map[string]int64{}
	var column string
	var last int64
	_, err := pgx.ForEachRow(rows, []any{&column, &last}, func() error {
		found[column] = last
		return nil
	})
	return found, err
}
