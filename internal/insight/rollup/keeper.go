package rollup

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

const (
	marksPerSweep = 5000

	// With more marks than this in one turn, ingest needs the processor more, and counting is put off.
	marksWhenBusy = 200
	putOffMost    = time.Minute
	// surveyEvery finds the rollups that time or a change of hours has ended, which leave no mark.
	surveyEvery = 10 * time.Second
	// A turn counts for about turnLength, and the next waits restFactor times as long as it took.
	turnLength = 500 * time.Millisecond
	restFactor = 2
)

// Keeper keeps the rollups current. Any number may share a database, each on one goroutine.
type Keeper struct {
	Pool  *pgxpool.Pool
	Kinds []Kind
	Now   func() time.Time

	// These pace it by the machine's own clock, and decide no figure.
	surveyedAt, restUntil time.Time
	behind                bool
}

// Turn does a little of what there is to do. A server calls it every second or so.
func (k *Keeper) Turn(ctx context.Context, sites []practice.Site) error {
	changed, err := k.sweep(ctx)
	if err != nil {
		return err
	}
	k.behind = k.behind || changed.marks > 0
	began := time.Now()
	switch since := began.Sub(k.surveyedAt); {
	case began.Before(k.restUntil), !k.behind && since < surveyEvery, changed.marks > marksWhenBusy && since < putOffMost:
		return nil
	}
	counted := 0
	k.behind = false
	err = k.fill(ctx, sites, func(s Stretch) bool {
		// What has only just changed is likely to again.
		if changed.bySite[s.Site.ID].Overlaps(s.Period) || counted > 0 && time.Since(began) > turnLength {
			k.behind = true
			return false
		}
		counted++
		return true
	})
	k.surveyedAt, k.restUntil = began, time.Now().Add(restFactor*time.Since(began))
	return err
}

// CatchUp does all that there is to do.
func (k *Keeper) CatchUp(ctx context.Context, sites []practice.Site) error {
	for {
		changed, err := k.sweep(ctx)
		if err != nil {
			return err
		}
		if changed.marks < marksPerSweep {
			return k.fill(ctx, sites, func(Stretch) bool { return true })
		}
	}
}

// Forget throws every rollup away, so that all are counted again.
func (k *Keeper) Forget(ctx context.Context) error {
	if err := k.locked(ctx, func(tx pgx.Tx) error { return insightdb.New(tx).RollupsDeleteAll(ctx) }); err != nil {
		return fmt.Errorf("delete the stored sums: %w", err)
	}
	return nil
}

// locked keeps a sweep from coming between a count and the storing of it. A change that
// the count did not see then still has its mark, and the next sweep takes the rollup.
func (k *Keeper) locked(ctx context.Context, work func(pgx.Tx) error) error {
	// Each statement must see what was committed while it waited for the lock.
	return pgx.BeginTxFunc(ctx, k.Pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if err := insightdb.New(tx).RollupLock(ctx); err != nil {
			return err
		}
		return work(tx)
	})
}

// sweep deletes some marks, and with them the rollups that they touch.
func (k *Keeper) sweep(ctx context.Context) (changed changes, err error) {
	marked, err := insightdb.New(k.Pool).RollupMarksExist(ctx)
	if err == nil && marked {
		err = k.locked(ctx, func(tx pgx.Tx) error {
			marks, err := insightdb.New(tx).RollupMarksTake(ctx, marksPerSweep)
			if err != nil {
				return err
			}
			changed = changesOf(marks)
			return deleteTouched(ctx, insightdb.New(tx), changed)
		})
	}
	if err != nil {
		return changed, fmt.Errorf("delete the sums of calls that have changed: %w", err)
	}
	return changed, nil
}

func deleteTouched(ctx context.Context, q *insightdb.Queries, changed changes) error {
	rows, err := q.RollupsReaching(ctx, insightdb.RollupsReachingParams{FromAt: changed.span.From, ToAt: changed.span.To})
	if err != nil {
		return err
	}
	var stale insightdb.RollupsDeleteParams
	for _, r := range rows {
		if changed.touch(r.SiteID, practice.Period{From: r.FromAt, To: r.ToAt}, practice.Period{From: r.ReachFrom, To: r.ReachTo}, r.Callers) {
			stale.Kinds, stale.Monthlies = append(stale.Kinds, r.Kind), append(stale.Monthlies, r.Monthly)
			stale.SiteIds, stale.Froms = append(stale.SiteIds, r.SiteID), append(stale.Froms, r.FromAt)
		}
	}
	if len(stale.Kinds) == 0 {
		return nil
	}
	return q.RollupsDelete(ctx, stale)
}
