package callback

import (
	"context"
	"fmt"
	"slices"

	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// Open returns everyone whom some sites owe a call, oldest first, with the contacts and notes of every site. Pages use View.
func (s *Service) Open(ctx context.Context, sites []practice.Site) (rows []Row, err error) {
	r, ids := s.reader(), practice.IDs(sites)
	err = r.rowsAround(ctx, openPeriods(ids, r.now), func(row Row) {
		if row.State == Waiting && slices.Contains(ids, row.SiteID) {
			rows = append(rows, row)
		}
	})
	slices.SortFunc(rows, func(a, b Row) int { return Compare(a.Case, b.Case) })
	return rows, err
}

// Notes returns all that staff recorded at some sites within NoteLife, newest first.
func (s *Service) Notes(ctx context.Context, sites []practice.Site, skip, limit int32) ([]Note, error) {
	rows, err := insightdb.New(s.pool).CallbackNotes(ctx, insightdb.CallbackNotesParams{SiteIds: practice.IDs(sites), Since: s.now().Add(-NoteLife), Skip: skip, MaxRows: limit})
	if err != nil {
		return nil, fmt.Errorf("read call-back notes: %w", err)
	}
	notes := make([]Note, len(rows))
	for i, row := range rows {
		notes[i] = noteOf(row.CallbackAction, row.ReopenedBy)
	}
	return notes, nil
}
