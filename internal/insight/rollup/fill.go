package rollup

// This file finds the calls that no rollup covers, and counts them.

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// Calls that claim to be older are too few, and too far from any report, to be worth a rollup.
var oldest = time.Date(1970, 1, 1, 0, 0, 0, 0, time.UTC)

// fill counts each uncovered month, or part of the present one, that has a call and that `agree` agrees to.
func (k *Keeper) fill(ctx context.Context, sites []practice.Site, agree func(Stretch) bool) error {
	now, bases := k.Now(), newBases()
	for _, kind := range k.Kinds {
		// This view sees no marks, since a rollup that has one is the next sweep's to delete.
		v := &View{q: k.Pool, kind: kind, now: now, bases: bases}
		var err error
		// It is read before anything is counted, so that a change meanwhile makes the rollup useless, and not wrong.
		if v.stamp, err = kind.readStamp(ctx, k.Pool); err != nil {
			return err
		}
		uncovered, err := v.uncovered(ctx, sites)
		for err == nil && len(uncovered) > 0 {
			uncovered, err = k.fillFirsts(ctx, v, uncovered, agree)
		}
		if err != nil {
			return fmt.Errorf("count the %s of reports: %w", kind.Name, err)
		}
	}
	return nil
}

// uncovered returns the past months that have no rollup, and the days of the present month that have none.
func (v *View) uncovered(ctx context.Context, sites []practice.Site) ([]Stretch, error) {
	var past, present []Stretch
	for i := range sites {
		site := &sites[i]
		month := monthOf(site, v.now)
		past = append(past, Stretch{Period: practice.Period{From: monthOf(site, oldest).To, To: month.From}, Site: site})
		present = append(present, Stretch{Period: practice.Period{From: month.From, To: site.Day(v.now).Whole(site.Zone).To}, Site: site})
	}
	days, err := v.Days(ctx, present, nil)
	if err != nil {
		return nil, err
	}
	months, err := v.Months(ctx, past, nil)
	return append(days, months...), err
}

// fillFirsts counts, of each stretch, the month of its first call, and returns what comes after.
func (k *Keeper) fillFirsts(ctx context.Context, v *View, uncovered []Stretch, agree func(Stretch) bool) (later []Stretch, err error) {
	var params insightdb.RollupFirstCallsParams
	params.SiteIds, params.Froms, params.Tos = Columns(uncovered)
	firsts, err := insightdb.New(k.Pool).RollupFirstCalls(ctx, params)
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		s := uncovered[first.Place-1]
		part := Stretch{Period: monthOf(s.Site, first.StartedAt).Within(s.Period), Site: s.Site}
		if agree(part) {
			if err := k.locked(ctx, func(tx pgx.Tx) error { return v.store(ctx, tx, part) }); err != nil {
				return nil, err
			}
		}
		if s.From = part.To; !s.Empty() {
			later = append(later, s)
		}
	}
	return later, nil
}

// store counts each day of a stretch, and the stretch itself if it is a month that is over.
func (v *View) store(ctx context.Context, tx pgx.Tx, s Stretch) error {
	var periods []practice.Period
	for day := s.Site.Day(s.From); day.Start(s.Site.Zone).Before(s.To); day = day.AddDays(1) {
		// A zone may skip a date.
		if whole := day.Whole(s.Site.Zone); !whole.Empty() {
			periods = append(periods, whole)
		}
	}
	days := len(periods)
	if !s.To.After(monthOf(s.Site, v.now).From) {
		periods = append(periods, s.Period)
	}
	rollups, err := v.kind.Count(ctx, tx, s, periods, v.now)
	if err != nil {
		return err
	}
	q := insightdb.New(tx)
	if err := q.RollupsDeleteDuring(ctx, insightdb.RollupsDeleteDuringParams{Kind: v.kind.Name, SiteID: s.Site.ID, FromAt: s.From, ToAt: s.To}); err != nil {
		return err
	}
	for i, r := range rollups {
		row := insightdb.RollupAddParams{
			Kind: v.kind.Name, Monthly: i == days, SiteID: s.Site.ID, FromAt: periods[i].From, ToAt: periods[i].To,
			Basis:     v.basis(Stretch{Period: periods[i], Site: s.Site}, r.Reach),
			ValidFrom: r.Valid.From, ValidUntil: r.Valid.To, ReachFrom: r.Reach.From, ReachTo: r.Reach.To, Sums: r.Sums,
		}
		for _, c := range r.Callers {
			row.Numbers, row.CallIds = append(row.Numbers, c.Number), append(row.CallIds, c.CallID)
		}
		if err := q.RollupAdd(ctx, row); err != nil {
			return err
		}
	}
	return nil
}
