package damage

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// tidRangesSince is the first version of PostgreSQL that can scan a range of a table's pages.
const tidRangesSince = "current_setting('server_version_num')::int >= 140000"

// onPages is the condition for a table's rows on a range of its pages. With enable_seqscan off, it reads no other page.
func onPages(first, last int64, tidRanges bool) string {
	if tidRanges {
		return fmt.Sprintf("ctid BETWEEN '(%d,0)' AND '(%d,65535)'", first, last)
	}
	const mostRows = 291 // on a page of 8 KiB
	return fmt.Sprintf("ctid = ANY (ARRAY(SELECT format('(%%s,%%s)', p, r)::tid FROM generate_series(%d, %d) p, generate_series(1, %d) r))", first, last, mostRows)
}

// try runs a statement whose failure must not end the transaction.
func try(ctx context.Context, tx pgx.Tx, sql string) (rows int64, err error) {
	err = pgx.BeginFunc(ctx, tx, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, sql)
		rows = tag.RowsAffected()
		return err
	})
	return rows, err
}

// unread is what a walk could not read, as conditions on the table's rows.
type unread struct {
	pages []string
	rows  []string // on sound pages, with a long value that is damaged
}

// ReadPast runs a statement on every part of a table that can be read, using none of
// its indexes, and returns how many rows that affected. The statement must end in a
// WHERE clause on the table, to which a condition is added. It leaves enable_seqscan off in tx.
func ReadPast(ctx context.Context, tx pgx.Tx, table, statement string) (rows int64, err error) {
	var tidRanges bool
	if err := tx.QueryRow(ctx, "SELECT "+tidRangesSince).Scan(&tidRanges); err != nil {
		return 0, err
	}
	rows, _, err = walk(ctx, tx, table, statement+" AND ", tidRanges)
	return rows, err
}

// walk is ReadPast for a statement that lacks only its last condition.
func walk(ctx context.Context, tx pgx.Tx, table, statement string, tidRanges bool) (rows int64, left unread, err error) {
	var pages int64
	if err := tx.QueryRow(ctx, "SELECT pg_relation_size($1::text::regclass) / current_setting('block_size')::int", table).Scan(&pages); err != nil {
		return 0, left, err
	}
	if _, err := tx.Exec(ctx, "SET LOCAL enable_seqscan = off"); err != nil {
		return 0, left, err
	}
	read := func(condition string) error {
		n, err := try(ctx, tx, statement+condition)
		rows += n
		return err
	}
	bad, err := Bisect(0, pages-1, pagesAtOnce, func(first, last int64) error { return read(onPages(first, last, tidRanges)) })
	if err != nil {
		return 0, left, err
	}
	for _, number := range bad {
		page := onPages(number, number, tidRanges)
		var rowIDs []string
		err := pgx.BeginFunc(ctx, tx, func(tx pgx.Tx) error {
			return tx.QueryRow(ctx, "SELECT ARRAY(SELECT ctid::text FROM "+table+" WHERE "+page+")").Scan(&rowIDs)
		})
		if isUnreadable(err) {
			left.pages = append(left.pages, page)
		} else if err != nil {
			return 0, left, err
		}
		for _, id := range rowIDs {
			row := "ctid = '" + id + "'"
			if err := read(row); isUnreadable(err) {
				left.rows = append(left.rows, row)
			} else if err != nil {
				return 0, left, err
			}
		}
	}
	return rows, left, nil
}
