package calllog

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Format says who wrote a log. Its values are stored.
type Format string

// The formats.
const (
	Callvault   Format = "callvault"
	RingCentral Format = "ringcentral"
	Twilio      Format = "twilio"
)

// Title names the format for people.
func (f Format) Title() string {
	switch f {
	case RingCentral:
		return "RingCentral call log"
	case Twilio:
		return "Twilio call log"
	default:
		return "Callvault CSV"
	}
}

// layout is the columns of one format.
type layout struct {
	format Format
	names  map[string]string // each column, by the letters of any header that means it
	marks  []string          // the columns that tell this format from the others
	needs  []string
	cure   string // for a header that lacks one of them
	date   string // the column that holds the day
	result string // a column that every call fills in
}

var knownLayouts = []*layout{
	{
		format: Callvault, names: byLetters(Columns, nil),
		marks: []string{"started_at"}, needs: []string{"outcome"}, cure: "add one",
		date: "started_at", result: "outcome",
	},
	{
		format: RingCentral,
		names: byLetters(
			[]string{"Type", "Direction", "From", "To", "Extension", "Date", "Time", "Action", "Action Result", "Duration"},
			map[string]string{"result": "Action Result", "length": "Duration"}),
		marks: []string{"Action", "Action Result"}, needs: []string{"Type", "Direction", "From", "To", "Date", "Time", "Duration"},
		cure: "download RingCentral's call log in its Detailed view, as the Simple one does not say who called or who answered",
		date: "Date", result: "Action Result",
	},
	{
		format: Twilio,
		names: byLetters(
			[]string{"Sid", "ParentCallSid", "DateCreated", "StartTime", "EndTime", "Duration", "Status", "Direction", "From", "To", "AnsweredBy", "ForwardedFrom"},
			map[string]string{"callsid": "Sid", "parentcall": "ParentCallSid"}),
		marks: []string{"Sid", "Status"}, needs: []string{"StartTime", "Duration", "Direction", "From", "To"},
		cure: "use Twilio's Calls.csv with all of its columns",
		date: "StartTime", result: "Status",
	},
}

func byLetters(columns []string, aliases map[string]string) map[string]string {
	names := map[string]string{}
	for _, column := range columns {
		names[letters(column)] = column
	}
	for alias, column := range aliases {
		names[alias] = column
	}
	return names
}

// letters makes one word of "Started At", "started_at" and "STARTED-AT".
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// columnOf returns the column that a header such as "Started At" or "Wait (s)" names, if any.
func (l *layout) columnOf(header string) string { return l.names[letters(header)] }

// layoutOf returns nil for a line that is no header.
func layoutOf(header []string) *layout {
	for _, l := range knownLayouts {
		missing := func(mark string) bool {
			return !slices.ContainsFunc(header, func(h string) bool { return l.columnOf(h) == mark })
		}
		if !slices.ContainsFunc(l.marks, missing) {
			return l
		}
	}
	return nil
}

// spelled reads a word by its letters alone. Its message lists the words expected.
func spelled[T any](words map[string]T, expected string) func(string) (T, error) {
	return func(text string) (T, error) {
		value, ok := words[letters(text)]
		if !ok {
			return value, fmt.Errorf("%s is not known: use %s", Quote(text), expected)
		}
		return value, nil
	}
}
