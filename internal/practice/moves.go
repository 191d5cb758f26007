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

// MovedFrom implements call.MoveHistory.
func (d *Directory) MovedFrom(p call.Place, siteID int32, at, importedAt time.Time) bool {
	return slices.ContainsFunc(d.moves[p], func(m practicedb.MappingMove) bool {
		return d.Successor(m.SiteID) == siteID && !at.Before(m.Since) && !importedAt.After(m.ImportedBy)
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
		err = practicedb.New(e.q).MappingMoveAdd(ctx, practicedb.MappingMoveAddParams{Kind: string(p.Kind), Value: p.Value, Since: since, ToSiteID: siteID})
	}
	if err != nil {
		return fmt.Errorf("move the imported calls of a %s: %w", p.Kind, err)
	}
	return nil
}
