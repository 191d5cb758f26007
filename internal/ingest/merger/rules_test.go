package merger

import (
	"os"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestEveryColumnThatRefersToASiteHasARule(t *testing.T) {
	// Many have no foreign key, so a column counts by its name too.
	rows, err := pgtest.Pool(t).Query(t.Context(), `
		SELECT t.relname || '.' || a.attname,
		       a.attname ~ '(^|_)(site|sites|site_ids?|slugs?)$' AND a.atttypid <> 'boolean'::regtype
		       OR EXISTS (SELECT FROM pg_constraint k WHERE k.conrelid = t.oid AND k.confrelid = 'sites'::regclass AND a.attnum = ANY (k.conkey))
		FROM pg_class t JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped
		WHERE t.relnamespace = current_schema()::regnamespace AND t.relkind IN ('r', 'p', 'm')`)
	if err != nil {
		t.Fatal(err)
	}
	var name string
	var refers bool
	var columns []string
	if _, err := pgx.ForEachRow(rows, []any{&name, &refers}, func() error {
		if columns = append(columns, name); refers && !slices.ContainsFunc(rules, func(r rule) bool { return r.column == name }) {
			t.Errorf("%s refers to a site, and rules.go does not say what a merge does with it", name)
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	for _, r := range rules {
		if !slices.Contains(columns, r.column) {
			t.Errorf("there is a rule for %s, which the schema does not have", r.column)
		}
	}
}
