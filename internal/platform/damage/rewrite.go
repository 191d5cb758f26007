package damage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"callvault/internal/platform/platformdb"
)

// rewriter writes damaged tables afresh, inside one transaction. It copies the
// readable rows out and back, which unlike zero_damaged_pages can be undone
// until the commit, and needs no superuser.
type rewriter struct {
	*Session
	Repaired
	tx      pgx.Tx
	options Repair

	lostEvents lostEvents
}

func (w *rewriter) run(ctx context.Context, tables []string) error {
	references, err := w.dropReferences(ctx, tables)
	if err != nil {
		return err
	}
	for _, table := range tables {
		if err := w.rewriteTable(ctx, table); err != nil {
			return fmt.Errorf("write %s afresh: %w", table, err)
		}
	}
	// Only now can every table be read.
	if err := w.addReferences(ctx, references); err != nil {
		return err
	}
	if err := w.accountForLostEvents(ctx); err != nil {
		return fmt.Errorf("account for the lost events: %w", err)
	}
	for _, table := range tables {
		if _, err := w.tx.Exec(ctx, rules[table].fixup+"; ANALYZE "+table); err != nil {
			return fmt.Errorf("put right what depends on %s: %w", table, err)
		}
	}
	if _, err := w.tx.Exec(ctx, forgetRollups); err != nil {
		return fmt.Errorf("have the reports' sums counted again: %w", err)
	}
	if slices.Contains(tables, "installation") && w.options.Installation != uuid.Nil {
		if _, err := w.tx.Exec(ctx, "INSERT INTO installation (id) VALUES ($1) ON CONFLICT (only_row) DO UPDATE SET id = $1", w.options.Installation); err != nil {
			return fmt.Errorf("put the installation's id back: %w", err)
		}
	}
	// So that running instances read the sites and sources again.
	if _, err := w.tx.Exec(ctx, "UPDATE settings SET revision = revision + 1"); err != nil {
		return err
	}
	if slices.ContainsFunc(tables, func(table string) bool { return rules[table].replay }) {
		// Part of the transaction, so that a server carries on with the replay if the command is stopped.
		w.ReplayID, err = platformdb.New(w.tx).DamageReplayAdd(ctx, w.options.Now)
	}
	return err
}

// tableCopy is a table on its way into the temporary table "kept".
type tableCopy struct {
	table, columns string

	lostPages    int64
	lostRows     int64 // on pages that could be read, for a long value that could not
	doubtfulRows int64 // read from a page in spite of its checksum
}

// keep is the statement that copies rows, but for its condition.
func (c *tableCopy) keep() string {
	return fmt.Sprintf("INSERT INTO kept (%s) SELECT %[1]s FROM %s WHERE ", c.columns, c.table)
}

func (w *rewriter) rewriteTable(ctx context.Context, table string) error {
	c := &tableCopy{table: table}
	err := w.tx.QueryRow(ctx, `SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute
		WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''`, table).Scan(&c.columns)
	if err != nil {
		return err
	}
	// With the table's constraints, so that a row which breaks them is refused while it can still be left out.
	like := table + " INCLUDING GENERATED"
	if w.salvages(table) {
		like += " INCLUDING CONSTRAINTS INCLUDING INDEXES"
	}
	if _, err := w.tx.Exec(ctx, "CREATE TEMPORARY TABLE kept (LIKE "+like+")"); err != nil {
		return err
	}
	_, left, err := walk(ctx, w.tx, table, c.keep(), w.tidRanges)
	if err != nil {
		return err
	}
	for _, page := range left.pages {
		if err := w.salvagePage(ctx, c, page); err != nil {
			return err
		}
	}
	c.lostRows = int64(len(left.rows))
	if rules[table].vital && c.lostPages+c.lostRows > 0 {
		return beyondRepair("rows that Callvault needs cannot be read")
	}
	if table == "events" {
		if err := w.findLostEvents(ctx, c, left.rows); err != nil {
			return err
		}
	}
	w.Notes = append(w.Notes, c.describe())
	_, err = w.tx.Exec(ctx, fmt.Sprintf(`RESET enable_seqscan; ALTER TABLE %[1]s DISABLE TRIGGER USER; TRUNCATE %[1]s;
		INSERT INTO %[1]s (%[2]s) OVERRIDING SYSTEM VALUE SELECT %[2]s FROM kept;
		ALTER TABLE %[1]s ENABLE TRIGGER USER; DROP TABLE kept`, table, c.columns))
	return err
}

func (w *rewriter) salvages(table string) bool {
	return w.superuser && !rules[table].exact && !rules[table].replaceable
}

// salvagePage reads a page in spite of its checksum, where that is allowed. One
// page may hold every site or every source, and most of a page is usually sound.
func (w *rewriter) salvagePage(ctx context.Context, c *tableCopy, page string) error {
	if !w.salvages(c.table) {
		c.lostPages++
		return nil
	}
	if _, err := w.tx.Exec(ctx, "SET LOCAL ignore_checksum_failure = on"); err != nil {
		return err
	}
	rows, err := try(ctx, w.tx, c.keep()+page)
	if _, refused := errors.AsType[*pgconn.PgError](err); refused {
		c.lostPages++
	} else if err != nil {
		return err
	}
	c.doubtfulRows += rows
	_, err = w.tx.Exec(ctx, "SET LOCAL ignore_checksum_failure = off")
	return err
}

func (c *tableCopy) describe() string {
	sentences := []string{"Wrote the table " + c.table + " afresh."}
	if c.lostPages > 0 {
		sentences = append(sentences, "Gave up "+count(c.lostPages, "page")+".")
	}
	if c.lostRows > 0 {
		sentences = append(sentences, "Gave up "+count(c.lostRows, "row")+" with a long value that was damaged.")
	}
	if c.doubtfulRows > 0 {
		sentences = append(sentences, "Kept "+count(c.doubtfulRows, "row")+" from a damaged page, so one may be missing or hold a wrong value.")
	}
	if len(sentences) == 1 {
		return sentences[0] + " No row was on a damaged page."
	}
	return strings.TrimSpace(strings.Join(append(sentences, rules[c.table].advice), " "))
}
