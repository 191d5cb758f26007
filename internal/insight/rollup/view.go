package rollup

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// View reads the rollups of one kind that were right when it was opened. It is for one answer, and one goroutine.
type View struct {
	q       postgres.Querier
	kind    Kind
	now     time.Time
	changed changes
	bases   bases
	stamp   Stamp
}

// Open reads the marks, which must come before any rollup is read: a mark that
// has gone by then took its rollups with it, and one that has not is seen.
func Open(ctx context.Context, q postgres.Querier, kind Kind, now time.Time) (*View, error) {
	marks, err := insightdb.New(q).RollupMarks(ctx)
	if err != nil {
		return nil, fmt.Errorf("read which calls have changed: %w", err)
	}
	v := &View{q: q, kind: kind, now: now, changed: changesOf(marks), bases: newBases()}
	v.stamp, err = kind.readStamp(ctx, q)
	return v, err
}

// Months visits the sums of whole months within some stretches, and returns what those leave out.
func (v *View) Months(ctx context.Context, wanted []Stretch, visit Visit) (rest []Stretch, err error) {
	return v.read(ctx, true, wanted, visit)
}

// Days is Months for whole days.
func (v *View) Days(ctx context.Context, wanted []Stretch, visit Visit) (rest []Stretch, err error) {
	return v.read(ctx, false, wanted, visit)
}

// Read covers as much of some stretches as it can, with as few rollups as it can. The rest must be counted from the calls.
func (v *View) Read(ctx context.Context, wanted []Stretch, visit Visit) (rest []Stretch, err error) {
	if rest, err = v.Months(ctx, wanted, visit); err != nil {
		return nil, err
	}
	if rest, err = v.Days(ctx, rest, visit); err != nil || len(rest) == 0 {
		return nil, err
	}
	// Times with no calls have no rollups, and may be most of a report, such as the year before the first call.
	var params insightdb.RollupStretchesInUseParams
	params.SiteIds, params.Froms, params.Tos = Columns(rest)
	places, err := insightdb.New(v.q).RollupStretchesInUse(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("find the calls that no stored sum covers: %w", err)
	}
	for i, place := range places {
		rest[i] = rest[place-1]
	}
	return rest[:len(places)], nil
}

// Visit is given the sums of one day or month. With none, they are not fetched.
type Visit func(of Stretch, sums *Decoder)

func (v *View) read(ctx context.Context, monthly bool, wanted []Stretch, visit Visit) (rest []Stretch, err error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	params := insightdb.RollupsWithinParams{
		Kind: v.kind.Name, Monthly: monthly, Now: v.now, WithSums: visit != nil, MarkedFrom: v.changed.span.From, MarkedTo: v.changed.span.To,
	}
	params.SiteIds, params.Froms, params.Tos = Columns(wanted)
	rows, err := insightdb.New(v.q).RollupsWithin(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("read stored sums: %w", err)
	}
	sites, covered := map[int32]*practice.Site{}, map[int32]practice.Periods{}
	for _, s := range wanted {
		sites[s.Site.ID] = s.Site
	}
	for _, row := range rows {
		of := Stretch{Period: practice.Period{From: row.FromAt, To: row.ToAt}, Site: sites[row.SiteID]}
		reach := practice.Period{From: row.ReachFrom, To: row.ReachTo}
		if row.Basis != v.basis(of, reach) || v.changed.touch(row.SiteID, of.Period, reach, row.Callers) {
			continue
		}
		if covered[row.SiteID] = covered[row.SiteID].Plus(of.Period); visit == nil {
			continue
		}
		sums := &Decoder{rest: row.Sums}
		if visit(of, sums); sums.broken {
			return nil, errBroken
		}
	}
	for _, s := range wanted {
		for _, p := range practice.Periods(nil).Plus(s.Period).Minus(covered[s.Site.ID]...) {
			rest = append(rest, Stretch{Period: p, Site: s.Site})
		}
	}
	return rest, nil
}

// basis is what a rollup must have been counted by to be of use.
func (v *View) basis(of Stretch, reach practice.Period) int64 {
	return Hash(v.kind.Version, v.bases.at(of.Site, of.From), v.stamp(reach))
}
