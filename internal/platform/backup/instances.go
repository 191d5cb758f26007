package backup

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// instanceReports is the rows of the instances table, as JSON.
type instanceReports string

// hasInstances is false for a database or a backup from before instances reported.
func hasInstances(ctx context.Context, tx pgx.Tx) (exists bool, err error) {
	err = tx.QueryRow(ctx, "SELECT to_regclass('instances') IS NOT NULL").Scan(&exists)
	return exists, err
}

// readInstanceReports reads the reports that a restore is about to replace.
func readInstanceReports(ctx context.Context, tx pgx.Tx) (instanceReports, error) {
	reports := "[]"
	exists, err := hasInstances(ctx, tx)
	if exists {
		err = tx.QueryRow(ctx, "SELECT coalesce(json_agg(i), '[]')::text FROM instances i WHERE restored_at IS NULL").Scan(&reports)
	}
	if err != nil {
		return "", fmt.Errorf("read the instances' reports: %w", err)
	}
	return instanceReports(reports), nil
}

// putBack ends a restore with these reports, which are newer than the backup's: one may be of
// an instance that has died with webhooks in its spool. An instance that only the backup
// knows is waited for briefly, in case it is still running.
func (r instanceReports) putBack(ctx context.Context, tx pgx.Tx) error {
	exists, err := hasInstances(ctx, tx)
	if exists {
		const newer = "json_populate_recordset(NULL::instances, $1::text::json)"
		batch := &pgx.Batch{}
		batch.Queue("DELETE FROM instances WHERE restored_at IS NOT NULL OR id IN (SELECT id FROM "+newer+")", string(r))
		batch.Queue("UPDATE instances SET restored_at = clock_timestamp()")
		batch.Queue("INSERT INTO instances SELECT * FROM "+newer, string(r))
		err = tx.SendBatch(ctx, batch).Close()
	}
	if err != nil {
		return fmt.Errorf("carry the instances' reports over: %w", err)
	}
	return nil
}
