package audit

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
)

// Retention is for how many years a line is kept.
type Retention int32

// The default is as long as HIPAA has a practice keep its required records.
const (
	UsualRetention Retention = 6
	Forever        Retention = 0
)

// Retentions lists those that an admin may choose.
var Retentions = []Retention{1, 2, 3, UsualRetention, 7, 10, Forever}

const (
	pruneBatch = 5000
	// witnessDays is how soon after the cut-off the log must have a line for anything before it to go.
	witnessDays = 90
)

// String completes "kept for".
func (r Retention) String() string {
	switch r {
	case Forever:
		return "ever"
	case 1:
		return "1 year"
	default:
		return fmt.Sprintf("%d years", int32(r))
	}
}

// ReadRetention returns the one in force.
func ReadRetention(ctx context.Context, q postgres.Querier) (Retention, error) {
	years, err := accessdb.New(q).AuditYearsGet(ctx, int32(UsualRetention))
	if err != nil {
		return 0, fmt.Errorf("read the audit log's retention: %w", err)
	}
	return Retention(years), nil
}

// SetRetention counts from the next pruning.
func SetRetention(ctx context.Context, q postgres.Querier, r Retention) error {
	if !slices.Contains(Retentions, r) {
		return refusal.Invalid("choose one of the periods in the list")
	}
	if err := accessdb.New(q).AuditYearsSet(ctx, int32(r)); err != nil {
		return fmt.Errorf("save the audit log's retention: %w", err)
	}
	return nil
}

// Prune deletes the whole days that have outlived the retention by now, and records that it did.
//
// The caller takes off any leap of the clock that it knows of. The log's own order guards against the rest: a line
// goes only if it was written before the first line from just after the cut-off. So a line that a wrong clock dated
// 1970 stays as long as its neighbours, and a clock that is decades ahead finds no such line and deletes nothing.
func Prune(ctx context.Context, db postgres.Beginner, now time.Time) error {
	retention, err := ReadRetention(ctx, db)
	if err != nil || retention == Forever {
		return err
	}
	// A day is added, since 29 February less a year is 1 March.
	before := now.UTC().AddDate(-int(retention), 0, -1).Truncate(24 * time.Hour)
	batch := accessdb.AuditPruneParams{Before: before, WitnessBefore: before.AddDate(0, 0, witnessDays), Most: pruneBatch}
	for deleted := int64(pruneBatch); deleted == pruneBatch; {
		err := pgx.BeginFunc(ctx, db, func(tx pgx.Tx) (err error) {
			if deleted, err = accessdb.New(tx).AuditPrune(ctx, batch); err != nil || deleted == 0 {
				return err
			}
			_, err = Write(ctx, tx, Entry{
				At: now, Via: Schedule, Action: "audit.prune", Outcome: Done,
				Detail: fmt.Sprintf("lines from before %s: %d", before.Format(time.DateOnly), deleted),
			})
			return err
		})
		if err != nil {
			return fmt.Errorf("prune the audit log: %w", err)
		}
	}
	return nil
}
