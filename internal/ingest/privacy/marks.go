package privacy

import (
	"context"
	"fmt"

	"callvault/internal/ingest/ingestdb"
)

// rewriteMarks gives a mark of "not a patient" the alias that its calls now have, so that no total changes, and
// empties its reason. It takes the number out of the reasons for other marks.
func (s *search) rewriteMarks(ctx context.Context) error {
	marks, err := ingestdb.New(s.q).MarksToSearch(ctx)
	if err != nil {
		return fmt.Errorf("search the numbers that are left out: %w", err)
	}
	for _, mark := range marks {
		var alias string
		lookup := s.erasedAfter(mark.MarkedAt, &alias)
		to := ingestdb.MarkRewriteParams{ID: mark.ID, Number: lookup.Payload(mark.Number)}
		if to.Number == mark.Number {
			to.Reason = lookup.Prose(mark.Reason)
		}
		if alias == "" {
			continue
		}
		if err := ingestdb.New(s.q).MarkRewrite(ctx, to); err != nil {
			return fmt.Errorf("rewrite a number that is left out: %w", err)
		}
		s.notes[alias]++
	}
	return nil
}

func (s *search) rewriteDayNotes(ctx context.Context) error {
	notes, err := ingestdb.New(s.q).DayNotesToSearch(ctx)
	if err != nil {
		return fmt.Errorf("search the notes on days: %w", err)
	}
	for _, note := range notes {
		var alias string
		text := s.erasedAfter(note.WrittenAt, &alias).Prose(note.Note)
		if text == note.Note {
			continue
		}
		if err := ingestdb.New(s.q).DayNoteRewrite(ctx, ingestdb.DayNoteRewriteParams{ID: note.ID, Note: text}); err != nil {
			return fmt.Errorf("rewrite a note on a day: %w", err)
		}
		s.notes[alias]++
	}
	return nil
}
