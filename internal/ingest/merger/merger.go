// Package merger merges one site into another.
//
// A short edit sends everything new, and everything that is folded again, to the new site. The history then
// follows in batches, beside the workers and not in their way. A second short edit takes the old site off the lists.
package merger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/practice"
)

const (
	// batchCalls bounds how long a worker can wait for a call that is being moved.
	batchCalls = 1000
	// heldPause is the wait for calls that a worker has in hand.
	heldPause = 50 * time.Millisecond
	// stragglersFor outlasts any request or upload that read the sites before the merge, and writes after it.
	stragglersFor = time.Hour
)

// Begin merges a site into another, as part of an edit. Merger.Finish moves the history afterwards.
func Begin(ctx context.Context, e *practice.Editor, oldSlug, intoSlug string, now time.Time) (practice.Merge, error) {
	old, into, err := e.Before.CheckMerge(oldSlug, intoSlug)
	if err != nil {
		return practice.Merge{}, err
	}
	m, err := e.BeginMerge(ctx, old, into, now)
	if err != nil {
		return m, err
	}
	return m, apply(ctx, e.Tx(), m, now, atStart)
}

// Merger moves the history of merged sites. Any number may work at once.
type Merger struct {
	Pool *pgxpool.Pool
	Now  func() time.Time
	// Changed, if set, is told when calls have moved.
	Changed func()
}

// FinishAll finishes the merges that a page began, or that a command was stopped in.
func (g Merger) FinishAll(ctx context.Context) error {
	return g.each(ctx, func(m practice.Merge) error {
		if !m.FinishedAt.IsZero() {
			return nil
		}
		return g.Finish(ctx, m)
	})
}

// MoveStragglers moves whatever was written under a site just after it was merged.
func (g Merger) MoveStragglers(ctx context.Context) error {
	return g.each(ctx, func(m practice.Merge) error {
		if g.Now().Sub(m.FinishedAt) > stragglersFor {
			return nil
		}
		return apply(ctx, g.Pool, m, g.Now(), withFirstCalls, afterCalls)
	})
}

func (g Merger) each(ctx context.Context, do func(practice.Merge) error) error {
	merges, err := practice.ReadMerges(ctx, g.Pool)
	if err != nil {
		return err
	}
	for _, m := range merges {
		if err := do(m); err != nil {
			return err
		}
	}
	return nil
}

// Finish moves a merged site's history, and then takes the site off the lists.
func (g Merger) Finish(ctx context.Context, m practice.Merge) error {
	if err := g.moveCalls(ctx, m); err != nil {
		return err
	}
	if err := apply(ctx, g.Pool, m, g.Now(), withFirstCalls, afterCalls); err != nil {
		return err
	}
	return practice.Edit(ctx, g.Pool, func(e *practice.Editor) error {
		if !slices.ContainsFunc(e.Before.AllSites(), func(s practice.Site) bool { return s.ID == m.SiteID }) {
			return nil // Another has finished it.
		}
		if err := apply(ctx, e.Tx(), m, g.Now(), atStart, atEnd); err != nil {
			return err
		}
		if err := e.FinishMerge(ctx, m, g.Now()); err != nil {
			return err
		}
		// Whoever saw the old site only through its region does not see the new one.
		return auth.EndClaimsOutsideRegions(ctx, e.Tx())
	})
}

// moveCalls needs no lock against the workers: the edit that began the merge waited for those
// that had the old mapping, and no other writes a call under the old site.
func (g Merger) moveCalls(ctx context.Context, m practice.Merge) error {
	batch := ingestdb.MergeMoveCallsParams{SiteID: m.SiteID, IntoSiteID: m.IntoID, MergedAt: m.At, MaxCalls: batchCalls}
	for along := []stage{withFirstCalls}; ; along = nil {
		var moved int64
		var left bool
		err := pgx.BeginFunc(ctx, g.Pool, func(tx pgx.Tx) (err error) {
			if err := apply(ctx, tx, m, g.Now(), along...); err != nil {
				return err
			}
			if moved, err = ingestdb.New(tx).MergeMoveCalls(ctx, batch); err != nil {
				return err
			}
			left, err = ingestdb.New(tx).MergeCallsLeft(ctx, m.SiteID)
			return err
		})
		if err != nil {
			return fmt.Errorf("move a merged site's calls: %w", err)
		}
		if g.Changed != nil && moved > 0 {
			g.Changed()
		}
		if !left {
			return nil
		}
		if moved == 0 {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(heldPause):
			}
		}
	}
}
