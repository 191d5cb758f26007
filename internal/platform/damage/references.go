package damage

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// reference is a foreign key from or to a table that is being written afresh.
type reference struct {
	Name, From, To, Definition string
	FromColumns, ToColumns     string
	SetsNull                   bool // when the row that it refers to is deleted
}

// dropReferences takes away the foreign keys, since checking one would read the damaged pages.
func (w *rewriter) dropReferences(ctx context.Context, tables []string) ([]reference, error) {
	rows, _ := w.tx.Query(ctx, `
		SELECT quote_ident(conname), conrelid::regclass::text, confrelid::regclass::text, pg_get_constraintdef(c.oid), k.referring, k.referred, confdeltype = 'n'
		FROM pg_constraint c, LATERAL (
			SELECT string_agg(quote_ident(f.attname), ', ' ORDER BY place) AS referring, string_agg(quote_ident(t.attname), ', ' ORDER BY place) AS referred
			FROM unnest(conkey, confkey) WITH ORDINALITY AS key(from_number, to_number, place)
			JOIN pg_attribute f ON f.attrelid = conrelid AND f.attnum = from_number
			JOIN pg_attribute t ON t.attrelid = confrelid AND t.attnum = to_number
		) k
		WHERE contype = 'f' AND ARRAY[conrelid::regclass::text, confrelid::regclass::text] && $1::text[]`, tables)
	references, err := pgx.CollectRows(rows, pgx.RowToStructByPos[reference])
	for _, r := range references {
		if err == nil {
			_, err = w.tx.Exec(ctx, "ALTER TABLE "+r.From+" DROP CONSTRAINT "+r.Name)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("set the foreign keys aside: %w", err)
	}
	return references, nil
}

// addReferences puts them back, as if the lost rows had been deleted.
func (w *rewriter) addReferences(ctx context.Context, references []reference) error {
	for _, r := range references {
		change := "DELETE FROM " + r.From
		if r.SetsNull {
			change = fmt.Sprintf("UPDATE %s SET (%s) = (SELECT %[2]s FROM %[1]s WHERE false)", r.From, r.FromColumns)
		}
		tag, err := w.tx.Exec(ctx, fmt.Sprintf("%s WHERE (%s) IS NOT NULL AND (%[2]s) NOT IN (SELECT %s FROM %s)", change, r.FromColumns, r.ToColumns, r.To))
		if err == nil {
			_, err = w.tx.Exec(ctx, "ALTER TABLE "+r.From+" ADD CONSTRAINT "+r.Name+" "+r.Definition)
		}
		if err != nil {
			return fmt.Errorf("put back the foreign key %s: %w", r.Name, err)
		}
		if rows := tag.RowsAffected(); rows > 0 && !rules[r.From].replaceable {
			w.note("Gave up what %s of %s said about lost rows of %s.", count(rows, "row"), r.From, r.To)
		}
	}
	return nil
}
