package backup

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"callvault/db"
)

// named picks the names of one kind from a list such as db.Objects gives.
func named(kind string, objects []string) []string {
	var names []string
	for _, object := range objects {
		if name, ok := strings.CutPrefix(object, kind+" "); ok {
			names = append(names, name)
		}
	}
	return names
}

// tablesIn lists those of the tables that the database has.
func tablesIn(ctx context.Context, tx pgx.Tx, tables []string) ([]string, error) {
	rows, _ := tx.Query(ctx, `SELECT name FROM unnest($1::text[]) WITH ORDINALITY AS t(name, place)
		WHERE to_regclass(name) IS NOT NULL ORDER BY place`, tables)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

func drop(ctx context.Context, tx pgx.Tx, objects []string) error {
	script := []string{"DELETE FROM goose_db_version WHERE version_id > 0"}
	for _, kind := range []string{"VIEW", "TABLE", "FUNCTION", "TYPE"} {
		for _, name := range named(kind, objects) {
			script = append(script, "DROP "+kind+" IF EXISTS "+pgx.Identifier{name}.Sanitize()+" CASCADE")
		}
	}
	_, err := tx.Exec(ctx, strings.Join(script, ";\n"))
	return err
}

// migrate applies the migrations after one version and up to another. goose cannot
// do it inside our transaction, and outside it a damaged backup would cost the data.
func migrate(ctx context.Context, tx pgx.Tx, after, upTo int64) error {
	for _, m := range db.Schema {
		if m.Version <= after || m.Version > upTo {
			continue
		}
		_, err := tx.Exec(ctx, m.SQL)
		if err == nil {
			_, err = tx.Exec(ctx, "INSERT INTO goose_db_version (version_id, is_applied) VALUES ($1, true)", m.Version)
		}
		if err != nil {
			return fmt.Errorf("apply migration %d: %w", m.Version, err)
		}
	}
	return nil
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
