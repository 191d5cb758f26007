// Package daynote keeps what managers write on a site's day, such as "two off sick", for reports to show.
package daynote

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/practice/practicedb"
)

const (
	// TextMax is the most characters in a note.
	TextMax = 200
	// perDayMax bounds what a long report has to read.
	perDayMax = 5
	firstYear = 2000
)

var (
	errText    = refusal.Invalid("write one line, with up to %d characters", TextMax)
	errDay     = refusal.Invalid("choose a day from the year %d up to the site's today", firstYear)
	errDayFull = refusal.Invalid("that site has %d notes on that day, which is the most; change one of them instead", perDayMax)
	// ErrNoNote is the same whether there is no such note or it is another site's.
	ErrNoNote = refusal.NotFound("there is no such note at your sites; it may have been deleted")
)

// Note is one line about one day of a site.
type Note struct {
	ID     int32
	SiteID int32
	Day    practice.Date // on the site's clock
	Words
}

// Words is a note's text, and who last wrote it.
type Words struct {
	Text, By string
	At       time.Time
}

func (w *Words) check() error {
	if w.Text = strings.TrimSpace(w.Text); !practice.IsLine(w.Text, TextMax) {
		return errText
	}
	return nil
}

func noteOf(row practicedb.DayNote) Note {
	return Note{row.ID, row.SiteID, practice.DateOf(row.Day.Time), Words{row.Note, row.WrittenBy, row.WrittenAt}}
}

func stored(d practice.Date) pgtype.Date { return pgtype.Date{Time: d.Start(time.UTC), Valid: true} }

// Between returns some sites' notes from the first day to the last, by day.
func Between(ctx context.Context, q postgres.Querier, sites []practice.Site, first, last practice.Date) ([]Note, error) {
	rows, err := practicedb.New(q).DayNoteList(ctx, practicedb.DayNoteListParams{SiteIds: practice.IDs(sites), FirstDay: stored(first), LastDay: stored(last)})
	if err != nil {
		return nil, fmt.Errorf("read the notes on days: %w", err)
	}
	notes := make([]Note, len(rows))
	for i, row := range rows {
		notes[i] = noteOf(row)
	}
	return notes, nil
}

// Find returns a note at a site in scope.
func Find(ctx context.Context, q postgres.Querier, scope practice.Scope, id int32) (Note, error) {
	rows, err := practicedb.New(q).DayNoteByID(ctx, id)
	if err != nil {
		return Note{}, fmt.Errorf("read a note on a day: %w", err)
	}
	if len(rows) == 0 || !scope.Allows(rows[0].SiteID) {
		return Note{}, ErrNoNote
	}
	return noteOf(rows[0]), nil
}

// Add writes a note on a day that has begun.
func Add(ctx context.Context, q postgres.Querier, site practice.Site, day practice.Date, w Words) error {
	if err := w.check(); err != nil {
		return err
	}
	if day.Year < firstYear || day.After(site.Day(w.At)) {
		return errDay
	}
	added, err := practicedb.New(q).DayNoteAdd(ctx, practicedb.DayNoteAddParams{
		SiteID: site.ID, Day: stored(day), Note: w.Text, WrittenBy: w.By, WrittenAt: w.At, Most: perDayMax,
	})
	if err != nil {
		return fmt.Errorf("add a note on a day: %w", err)
	}
	if added == 0 {
		return errDayFull
	}
	return nil
}

// Change gives a note other words.
func (n Note) Change(ctx context.Context, q postgres.Querier, w Words) error {
	if err := w.check(); err != nil {
		return err
	}
	changed, err := practicedb.New(q).DayNoteChange(ctx, practicedb.DayNoteChangeParams{ID: n.ID, Note: w.Text, WrittenBy: w.By, WrittenAt: w.At})
	if err != nil {
		return fmt.Errorf("change a note on a day: %w", err)
	}
	if changed == 0 {
		return ErrNoNote
	}
	return nil
}

// Delete takes a note away.
func (n Note) Delete(ctx context.Context, q postgres.Querier) error {
	if err := practicedb.New(q).DayNoteDelete(ctx, n.ID); err != nil {
		return fmt.Errorf("delete a note on a day: %w", err)
	}
	return nil
}
