package apptest

import (
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
)

// AnySpelling matches a North American number by its ten national digits, with anything short between them.
func AnySpelling(number string) *regexp.Regexp {
	return regexp.MustCompile(strings.Join(strings.Split(number[len(number)-10:], ""), `(?:%..|[^\w"]){0,3}`))
}

// Traces dumps every table, and the samples that PostgreSQL keeps of them, and returns the rows that match.
func (a *App) Traces(of *regexp.Regexp) []string {
	a.t.Helper()
	ctx := a.t.Context()
	var found []string
	a.must(pgx.BeginFunc(ctx, a.Pool, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "SET LOCAL bytea_output = escape")
		a.must(err)
		column := func(sql string) []string {
			rows, _ := tx.Query(ctx, sql)
			texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
			a.must(err)
			return texts
		}
		tables := column("SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = 'public'")
		for _, table := range append(tables, "(SELECT * FROM pg_stats WHERE schemaname = 'public')") {
			for _, row := range column("SELECT t::text FROM " + table + " t") {
				if at := of.FindStringIndex(row); at != nil {
					found = append(found, table+": "+row[max(at[0]-80, 0):min(at[1]+40, len(row))])
				}
			}
		}
		return nil
	}))
	return found
}

// Requeue has the workers read every finished event again, pruned or not, and waits for them.
func (a *App) Requeue() {
	a.t.Helper()
	_, err := a.Pool.Exec(a.t.Context(), `INSERT INTO pending (event_id, lane, queued_at, ready_at, size)
		SELECT id, 1, received_at, 'epoch', octet_length(body) FROM events ON CONFLICT DO NOTHING`)
	a.must(err)
	a.must(a.Workers().DrainBulk(a.t.Context()))
}
