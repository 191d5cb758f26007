package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// setIndexPlans gives one transaction the planner settings of PoolConfig.KeepPlans, which a pooler drops from a
// session. Compiling is off too, since the cost that rules out a sequential scan would call for it.
const setIndexPlans = `SELECT set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_seqscan', 'off', true),
	set_config('enable_bitmapscan', 'off', true), set_config('jit', 'off', true)`

// IndexPlansTx begins a transaction that plans as PoolConfig.KeepPlans does, whatever its session's settings.
var IndexPlansTx = pgx.TxOptions{BeginQuery: "BEGIN; " + setIndexPlans}

type batchSender interface {
	SendBatch(context.Context, *pgx.Batch) pgx.BatchResults
}

// WithIndexPlans returns a Querier whose Query plans as PoolConfig.KeepPlans does, whatever its session's
// settings, at no cost of a round trip. If q is a transaction, the rest of it plans that way too.
func WithIndexPlans(q Querier) Querier {
	if sender, ok := q.(batchSender); ok {
		return indexPlanner{q, sender}
	}
	return q
}

type indexPlanner struct {
	Querier
	sender batchSender
}

// Query relies on a batch being one transaction.
func (p indexPlanner) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	var batch pgx.Batch
	batch.Queue(setIndexPlans)
	batch.Queue(sql, args...)
	results := p.sender.SendBatch(ctx, &batch)
	_, _ = results.Exec() // Its error is the next statement's too.
	rows, err := results.Query()
	all := &batchRows{Rows: rows, batch: results}
	if err != nil {
		all.Close()
	}
	return all, err
}

// batchRows are a batch's last result. The batch ends with them, and a failure to commit it is their error.
type batchRows struct {
	pgx.Rows
	batch  pgx.BatchResults
	closed bool
	err    error
}

func (r *batchRows) Next() bool {
	more := r.Rows.Next()
	if !more {
		r.Close()
	}
	return more
}

func (r *batchRows) Close() {
	if !r.closed {
		r.Rows.Close()
		r.closed, r.err = true, r.batch.Close()
	}
}

func (r *batchRows) Err() error {
	if err := r.Rows.Err(); err != nil {
		return err
	}
	return r.err
}
