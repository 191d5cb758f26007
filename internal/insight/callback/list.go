package callback

import (
	"context"
	"fmt"
	"slices"

	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// List is who is owed a call at one moment, with the contacts and notes of every site.
type List struct {
	Rows []Row // oldest first
}

// Open returns the whole list for some sites. Pages use View.
func (s *Service) Open(ctx context.Context, sites []practice.Site) (List, error) {
	var list List
	r, ids := s.reader(), siteIDs(sites)
	err := r.rowsAround(ctx, openPeriods(ids, r.now), func(row Row) {
		if row.State == Waiting && slices.Contains(ids, row.SiteID) {
			list.Rows = append(list.Rows, row)
		}
	})
	slices.SortFunc(list.Rows, func(a, b Row) int { return Compare(a.Case, b.Case) })
	return list, err
}

// Notes returns all that staff recorded at some sites within NoteLife, newest first.
func (s *Service) Notes(ctx context.Context, sites []practice.Site, skip, limit int32) ([]Note, error) {
	rows, err := insightdb.New(s.q).CallbackNotes(ctx, insightdb.CallbackNotesParams{SiteIds: siteIDs(sites), Since: s.now().Add(-NoteLife), Skip: skip, MaxRows: limit})
	if err != nil {
		return nil, fmt.Errorf("read call-back notes: %w", err)
	}
	notes := make([]Note, len(rows))
	for i, row := range rows {
		notes[i] = noteOf(row.CallbackAction, row.ReopenedBy)
	}
	return notes, nil
}
