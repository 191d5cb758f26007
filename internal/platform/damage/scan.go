package damage

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"callvault/internal/platform/postgres"
)

// pagesAtOnce keeps each statement short, so that none holds back a vacuum or a migration.
const pagesAtOnce = 512

// relation is a table, the store of its long values, or an index on either.
type relation struct {
	OID     uint32
	Name    string
	Kind    string // as in pg_class
	Table   string
	Catalog bool
	Pages   int64
	Entries string // a query that reads all of an index, if there is one
}

// relations lists those of the given tables, and of PostgreSQL's own if they can be read.
func (s *Session) relations(ctx context.Context, tables []string) ([]relation, error) {
	rows, _ := s.conn.Query(ctx, `
		WITH tables AS (
			SELECT oid, reltoastrelid, relnamespace = 'pg_catalog'::regnamespace AS catalog FROM pg_class
			WHERE relkind = 'r' AND (oid IN (SELECT to_regclass(unnest($1::text[]))) OR ($2 AND relnamespace = 'pg_catalog'::regnamespace))
		), heaps AS (
			SELECT oid, oid AS owner, catalog FROM tables UNION ALL SELECT reltoastrelid, oid, catalog FROM tables WHERE reltoastrelid <> 0
		), parts AS (
			SELECT * FROM heaps UNION ALL SELECT i.indexrelid, h.owner, h.catalog FROM heaps h JOIN pg_index i ON i.indrelid = h.oid AND i.indisvalid
		)
		SELECT c.oid, c.oid::regclass::text, c.relkind::text, p.owner::regclass::text, p.catalog,
			coalesce(pg_relation_size(c.oid), 0) / current_setting('block_size')::int,
			coalesce((SELECT format('SELECT count(*) FROM (SELECT FROM %s WHERE %s ORDER BY %s OFFSET 0) entries', i.indrelid::regclass,
					coalesce(pg_get_expr(i.indpred, i.indrelid), 'true'),
					(SELECT string_agg(pg_get_indexdef(c.oid, k, true) || CASE WHEN i.indoption[k - 1] & 1 = 1 THEN ' DESC' ELSE '' END, ', ' ORDER BY k)
					 FROM generate_series(1, i.indnkeyatts::int) k))
				FROM pg_index i JOIN pg_am a ON a.oid = c.relam WHERE i.indexrelid = c.oid AND i.indrelid = p.owner AND a.amname = 'btree'), '')
		FROM parts p JOIN pg_class c USING (oid) ORDER BY p.catalog, 4, c.relkind DESC, 2`, tables, s.rawPages)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[relation])
	if err != nil {
		return nil, fmt.Errorf("list the tables and indexes: %w", err)
	}
	return found, nil
}

// Reading is the result of reading the database through.
type Reading struct {
	Places []Place
	Pages  int64
}

// scan reads the tables and their indexes. A page that PostgreSQL has in memory
// is read from there, as by any query, so damage under it is found once it leaves.
func (s *Session) scan(ctx context.Context, tables []string) (r Reading, err error) {
	relations, err := s.relations(ctx, tables)
	if err != nil {
		return r, err
	}
	// So that each statement reads the pages or the index that it is meant to.
	if _, err := s.conn.Exec(ctx, "SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off; SET enable_incremental_sort = off"); err != nil {
		return r, err
	}
	defer func() { _, _ = s.conn.Exec(ctx, "RESET ALL") }()
	for _, rel := range relations {
		place, damaged, err := s.scanRelation(ctx, rel)
		if err != nil {
			return r, fmt.Errorf("read %s: %w", rel.Name, err)
		}
		r.Pages += rel.Pages
		if !damaged {
			continue
		}
		// A table and its long values are one place.
		if i := slices.IndexFunc(r.Places, func(p Place) bool { return p.Table == place.Table && p.Index == "" }); i < 0 {
			r.Places = append(r.Places, place)
		} else if place.Index == "" {
			r.Places[i].Pages += place.Pages
		} else if place.Pages > 0 { // A scan of its entries may only have met the table's damage.
			r.Places = append(r.Places, place)
		}
	}
	return r, nil
}

func (s *Session) scanRelation(ctx context.Context, rel relation) (place Place, damaged bool, err error) {
	place = Place{Table: rel.Table, Catalog: rel.Catalog}
	if rel.Kind == "i" {
		place.Index = rel.Name
	}
	byRows := !s.Conclusive() && !rel.Catalog
	bad, err := Bisect(0, rel.Pages-1, pagesAtOnce, func(first, last int64) error {
		switch {
		case byRows && rel.Kind == "r":
			return s.read(ctx, "SELECT sum(octet_length(record_send(t.*))) FROM "+rel.Name+" t WHERE "+onPages(first, last, s.tidRanges))
		case s.rawPages:
			// A vacuum may have shortened it meanwhile.
			return s.read(ctx, fmt.Sprintf(`SELECT pg_temp.read_pages(%[1]d, 'buffer', 'main', %[2]d, least(%[3]d, pages - 1))
				FROM (SELECT pg_relation_size(%[1]d) / current_setting('block_size')::int AS pages) size WHERE pages > %[2]d`, rel.OID, first, last))
		}
		return nil
	})
	if place.Pages = len(bad); err != nil || len(bad) > 0 || !byRows || rel.Entries == "" {
		return place, len(bad) > 0, err
	}
	if err = s.read(ctx, rel.Entries); isUnreadable(err) {
		return place, true, nil
	}
	return place, false, err
}

func (s *Session) read(ctx context.Context, sql string) error {
	_, err := s.conn.Exec(ctx, sql)
	if postgres.ErrorCode(err) == "22023" {
		err = nil // It was shortened between the measuring and the reading, so those pages are gone.
	}
	if s.Pause != nil {
		if err := s.Pause(ctx); err != nil {
			return err
		}
	}
	return err
}
