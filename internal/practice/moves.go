package practice

import (
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice/practicedb"
)

var _ call.MoveHistory = (*Directory)(nil)

// MovedFrom implements call.MoveHistory. It goes by the very site that is named, so a later merge moves no row to a third.
func (d *Directory) MovedFrom(p, named call.Place, at, importedAt time.Time) bool {
	return slices.ContainsFunc(d.moves[p], func(m practicedb.MappingMove) bool {
		return m.SiteID == d.givenSiteOf(named, at) && !at.Before(m.Since) && !importedAt.After(m.ImportedBy)
	})
}

func loadMoves(ctx context.Context, q postgres.Querier) (map[call.Place][]practicedb.MappingMove, error) {
	rows, err := practicedb.New(q).MappingMoveList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read which numbers were moved: %w", err)
	}
	moves := map[call.Place][]practicedb.MappingMove{}
	for _, row := range rows {
		p := call.Place{Kind: call.PlaceKind(row.Kind), Value: row.Value}
		moves[p] = append(moves[p], row)
	}
	return moves, nil
}

// moveImported has imported calls follow a new mapping. It must run first, since the new mapping replaces the ones that it reads.
func (e *Editor) moveImported(ctx context.Context, p call.Place, since time.Time, siteID int32) error {
	err := practicedb.New(e.q).OverlapRecheckSince(ctx, since)
	if err == nil && p.Kind != call.PlaceSource {
		to := append(IDs(e.Before.Site(siteID).absorbed), siteID)
		err = practicedb.New(e.q).MappingMoveAdd(ctx, practicedb.MappingMoveAddParams{Kind: string(p.Kind), Value: p.Value, Since: since, ToSiteIds: to})
	}
	if err != nil {
		return fmt.Errorf("move the imported calls of a %s: %w", p.Kind, err)
	}
	return nil
}
