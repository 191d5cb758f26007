package report

// This file finds each day's first and last call, by which imported days are judged.

import (
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/insight/insightdb"
	"callvault/internal/insight/rollup"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

var spansKind = rollup.Kind{Name: "spans", Version: 1, Count: countSpans}

func countSpans(ctx context.Context, q postgres.Querier, of rollup.Stretch, periods []practice.Period, _ time.Time) ([]rollup.Rollup, error) {
	days, err := readSpans(ctx, q, []rollup.Stretch{of})
	rollups := make([]rollup.Rollup, len(periods))
	for i, p := range periods {
		own := slices.DeleteFunc(slices.Clone(days), func(day insightdb.CoverageDaysRow) bool { return instant(day.FirstAt).Within(p).Empty() })
		var e rollup.Encoder
		e.Int(int64(len(own)))
		for _, day := range own {
			e.Int(day.FirstAt.UnixMicro())
			e.Int(day.LastAt.UnixMicro())
		}
		rollups[i] = rollup.Rollup{Sums: e, Valid: rollup.Always, Reach: p}
	}
	return rollups, err
}

func readSpans(ctx context.Context, q postgres.Querier, stretches []rollup.Stretch) ([]insightdb.CoverageDaysRow, error) {
	var days []rollup.Stretch
	for _, s := range stretches {
		for date := s.Site.Day(s.From); date.Start(s.Site.Zone).Before(s.To); date = date.AddDays(1) {
			days = append(days, rollup.Stretch{Period: date.Whole(s.Site.Zone).Within(s.Period), Site: s.Site})
		}
	}
	var params insightdb.CoverageDaysParams
	params.SiteIds, params.Froms, params.Tos = rollup.Columns(days)
	rows, err := insightdb.New(q).CoverageDays(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("find imported days: %w", err)
	}
	return rows, nil
}

// callSpans visits each day of some stretches that has a call, with the start of its first and of its last.
func (r *Reader) callSpans(ctx context.Context, wanted []rollup.Stretch, visit func(*practice.Site, practice.Period)) error {
	sites := map[int32]*practice.Site{}
	for _, s := range wanted {
		sites[s.Site.ID] = s.Site
	}
	// The board asks about parts of today, for which the marks are not worth reading.
	if slices.ContainsFunc(wanted, func(s rollup.Stretch) bool { return s.To.Sub(s.From) > 48*time.Hour }) {
		view, err := rollup.Open(ctx, r.q, spansKind, r.now())
		if err != nil {
			return err
		}
		if wanted, err = view.Read(ctx, wanted, func(of rollup.Stretch, d *rollup.Decoder) {
			for range d.Len() {
				visit(of.Site, practice.Period{From: time.UnixMicro(d.Int()), To: time.UnixMicro(d.Int())})
			}
		}); err != nil {
			return err
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	days, err := readSpans(ctx, r.q, wanted)
	for _, day := range days {
		visit(sites[day.SiteID], practice.Period{From: day.FirstAt, To: day.LastAt})
	}
	return err
}
