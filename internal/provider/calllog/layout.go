package calllog

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"callvault/internal/platform/table"
)

// Format says who wrote a log. Its values are stored.
type Format string

// Callvault is our own format.
const Callvault Format = "callvault"

// Layout is the columns of one format, and how its lines become calls.
type Layout struct {
	Format Format
	Title  string // of the format, for people
	System string // who writes it, as the import page lists it
	File   string // names such a file in a sentence
	Advice string // on the import page

	Columns []string
	Aliases map[string]string // columns by the Letters of other headers that mean them
	Marks   []string          // the columns that tell this format from the others
	Needs   []string
	Cure    string // for a header that lacks one of them
	Date    string // the column that holds the day, which shows the order of dates
	Result  string // a column that every call fills in

	// Separator is for a log that always has the same one. Otherwise the usual ones are tried.
	Separator rune
	// Names, if set, names the cells of a header before they are looked up, so that two which read the same can differ.
	Names func(header []string) []string
	// IsLine makes a layout with no header, whose Columns are in the order of its cells. A file has
	// that layout if IsLine accepts one of its first lines. A line may have more cells or fewer.
	IsLine func(cells []string) bool
	// SkipsDamage is for a log that is appended to, a line at a time. Lines that cannot
	// be split, and those for which Read returns ErrDamaged, are counted and passed over.
	SkipsDamage bool
	// Mend splits a line of such a log where the usual way will not do, and otherwise returns nil.
	// Where a cut line and the next have run together it gives the cells of each, and the line counts as damaged.
	Mend func(row table.Row) (lines [][]string)

	// Read yields the calls of one sheet as it finds them, and returns any error that yield does.
	Read func(t *Table, yield func(Row) error) error
}

// Own is the layout that Callvault writes.
var Own = &Layout{
	Format: Callvault, Title: "Callvault CSV", System: "Callvault CSV", File: "Callvault's CSV",
	Advice:  "An export from Callvault, or any spreadsheet with the columns started_at, outcome, and site or to.",
	Columns: slices.Concat(Columns, []string{offsetColumn}), Marks: []string{"started_at"}, Needs: []string{"outcome"}, Cure: "add one", Date: "started_at", Result: "outcome",
	Read: func(t *Table, yield func(Row) error) error {
		return t.Each(func(c *Cells) error {
			row, err := ownRow(c)
			if err != nil {
				return err
			}
			t.CompleteCallers(&row)
			return yield(row)
		})
	},
}

// Columns lists Own's headers. A log may have them in any order, and others besides, which are ignored.
var Columns = []string{
	"id", "source", "provider_call_id", "site", "queue", "direction", "from", "to", "state", "outcome", "inferred",
	"agent", "started_at", "answered_at", "ended_at", "wait_s", "talk_s", "total_s", "settled", "recovered",
	"coverage", "marks",
}

// names gives each column by the Letters of any header that means it.
func (l *Layout) names() map[string]string {
	names := map[string]string{}
	for _, column := range l.Columns {
		names[Letters(column)] = column
	}
	maps.Copy(names, l.Aliases)
	return names
}

// Letters makes one word of "Started At", "started_at" and "STARTED-AT".
func Letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// isHeader reports whether a line has every column that marks the layout.
func (l *Layout) isHeader(cells []string, names map[string]string) bool {
	if l.Names != nil {
		cells = l.Names(cells)
	}
	return !slices.ContainsFunc(l.Marks, func(mark string) bool {
		return !slices.ContainsFunc(cells, func(h string) bool { return names[Letters(h)] == mark })
	})
}

// Spelled reads a word by its letters alone. Its message lists the words expected.
func Spelled[T any](words map[string]T, expected string) func(string) (T, error) {
	return func(text string) (T, error) {
		value, ok := words[Letters(text)]
		if !ok {
			return value, fmt.Errorf("%s is not known: use %s", Quote(text), expected)
		}
		return value, nil
	}
}
