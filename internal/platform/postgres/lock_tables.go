package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// LockTables locks tables, given as SQL names, until tx ends. A running server takes its locks
// in other orders, so a deadlock is to be expected, and costs only another try.
func LockTables(ctx context.Context, tx pgx.Tx, tables []string, mode string) error {
	if len(tables) == 0 {
		return nil
	}
	for {
		err := pgx.BeginFunc(ctx, tx, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, "SET LOCAL lock_timeout = '2min'; LOCK "+strings.Join(tables, ", ")+" IN "+mode+" MODE")
			return err
		})
		if ErrorCode(err) == "40P01" {
			continue
		}
		if err != nil {
			return fmt.Errorf("lock the tables; let any backup, import or restore finish first: %w", err)
		}
		return nil
	}
}
