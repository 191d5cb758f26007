package calllog

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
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
	Date    string // the column that holds the day
	Result  string // a column that every call fills in

	// Read gives the table's calls, and counts its lines that are none.
	Read func(t *Table) (rows []Row, notCalls int, err error)
}

// Own is the layout that Callvault writes.
var Own = &Layout{
	Format: Callvault, Title: "Callvault CSV", System: "Callvault CSV", File: "Callvault's CSV",
	Advice:  "An export from Callvault, or any spreadsheet with the columns started_at, outcome, and site or to.",
	Columns: Columns, Marks: []string{"started_at"}, Needs: []string{"outcome"}, Cure: "add one", Date: "started_at", Result: "outcome",
	Read: func(t *Table) ([]Row, int, error) {
		rows, err := Each(t, ownRow)
		if err != nil {
			return nil, 0, err
		}
		return rows, 0, t.CompleteCallers(rows)
	},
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

// layoutOf returns nil for a line that is no header.
func layoutOf(header []string, others []*Layout) *Layout {
	for _, l := range append([]*Layout{Own}, others...) {
		names := l.names()
		missing := func(mark string) bool {
			return !slices.ContainsFunc(header, func(h string) bool { return names[Letters(h)] == mark })
		}
		if !slices.ContainsFunc(l.Marks, missing) {
			return l
		}
	}
	return nil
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
