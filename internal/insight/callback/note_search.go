package callback

import (
	"context"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// The limits of a search of notes.
const (
	SearchLength = 100
	searchWords  = 10
	// A shorter word must match whole, since it begins too many others.
	shortestPrefix = 3
)

// ErrBadSearch refuses a search without quoting it.
var ErrBadSearch = refusal.Invalid("type from 1 to %d words, in at most %d characters", searchWords, SearchLength)

// FoundNotes is a page of notes, newest first.
type FoundNotes struct {
	Notes []Action
	Total int64 // on all pages; zero for a page past the end
}

// SearchNotes finds the notes that have every typed word, or a word that begins with it, in any order.
// It looks at each of some sites, by id, within a period.
func (s *Service) SearchNotes(ctx context.Context, typed string, periods map[int32]practice.Period, skip, limit int32) (found FoundNotes, err error) {
	params := insightdb.NoteSearchParams{Skip: skip, MaxRows: limit}
	if params.Words, err = textQuery(typed); err != nil {
		return found, err
	}
	params.SiteIds, params.Froms, params.Tos = sitePeriods(periods).columns()
	rows, err := insightdb.New(s.pool).NoteSearch(ctx, params)
	if err != nil {
		return found, fmt.Errorf("search the notes: %w", err)
	}
	for _, row := range rows {
		found.Notes, found.Total = append(found.Notes, actionAt(row.CallbackAction, row.ShownAt)), row.Total
	}
	return found, nil
}

// Words splits text as a search does.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.Nd, unicode.M) })
}

// textQuery writes a tsquery. Words holds no quote or operator, so what was typed stays text.
func textQuery(typed string) (string, error) {
	words := Words(typed)
	if len(words) == 0 || len(words) > searchWords || utf8.RuneCountInString(typed) > SearchLength {
		return "", ErrBadSearch
	}
	for i, word := range words {
		lower, suffix := strings.ToLower(word), ""
		if utf8.RuneCountInString(word) >= shortestPrefix {
			suffix = ":*"
		}
		// A database in the C locale lowers only A to Z, so "Émile" is indexed as it was written.
		first, size := utf8.DecodeRuneInString(lower)
		spellings := []string{word, lower, string(unicode.ToUpper(first)) + lower[size:], strings.ToUpper(word)}
		words[i] = "('" + strings.Join(spellings, "'"+suffix+" | '") + "'" + suffix + ")"
	}
	return strings.Join(words, " & "), nil
}
