package patient

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"callvault/internal/platform/postgres"
	"callvault/internal/practice/practicedb"
)

// List is what came of an upload. It quotes no name or number, and is zero where there is no list.
type List struct {
	UploadedAt time.Time
	UploadedBy string
	Patients   int32
	Numbers    int32
	Notes      []string // which columns were read, and what was left out
}

// Exists reports whether there is a list.
func (l List) Exists() bool { return l.Patients > 0 }

// Summary says how much was taken.
func (l List) Summary() string {
	return fmt.Sprintf("Took %s with %s.", count(int(l.Patients), "patient"), count(int(l.Numbers), "phone number"))
}

// Current returns what came of the upload that made the present list.
func Current(ctx context.Context, q postgres.Querier) (List, error) {
	rows, err := practicedb.New(q).PatientListGet(ctx)
	if err != nil {
		return List{}, fmt.Errorf("read about the patient list: %w", err)
	}
	if len(rows) == 0 {
		return List{}, nil
	}
	return List(rows[0]), nil
}

// omission is a reason to leave something out.
type omission int

const (
	slidRow omission = iota
	noName
	longName
	unknownSite
	noNumber
	erasedNumber
	noCountry
	badNumber
	ownNumber
	omissionKinds
)

var omissionWords = [omissionKinds]struct{ noun, why, cure string }{
	slidRow:      {"row", "with more cells than the header", "Put quotes around a cell that holds a comma."},
	noName:       {"row", "with no name", ""},
	longName:     {"row", fmt.Sprintf("with a name of over %d characters or an id of over %d", maxName, maxID), ""},
	unknownSite:  {"row", "at a site that Callvault does not have", "Write each site’s name or short name as it is under Settings, or delete that column."},
	noNumber:     {"row", "with no number that can be used", ""},
	erasedNumber: {"row", "of patients who have a number that was erased", ""},
	noCountry:    {"number", "whose country is not known", "Give the country with the upload, or give the sites their numbers first."},
	badNumber:    {"number", "that cannot be dialled as written", "A number needs its area code, and all its digits."},
	ownNumber:    {"number", "of the practice’s own", ""},
}

// linesNamed is how many lines are named for each reason.
const linesNamed = 5

// omissions counts what was left out.
type omissions [omissionKinds]struct {
	count int
	lines []string
}

func (o *omissions) add(why omission, line int) {
	// A line's number would point the uploader at the very person who asked to be forgotten.
	if o[why].count++; why != erasedNumber && len(o[why].lines) <= linesNamed {
		o[why].lines = slices.Compact(append(o[why].lines, strconv.Itoa(line)))
	}
}

func (o *omissions) notes() (notes []string) {
	for why, left := range o {
		if left.count == 0 {
			continue
		}
		words := omissionWords[why]
		note := "Left out " + count(left.count, words.noun) + " " + words.why
		switch lines := left.lines; {
		case len(lines) == 1:
			note += " (line " + lines[0] + ")"
		case len(lines) > linesNamed:
			note += " (lines " + strings.Join(lines[:linesNamed], ", ") + " and more)"
		case len(lines) > 1:
			note += " (lines " + strings.Join(lines, ", ") + ")"
		}
		notes = append(notes, strings.TrimSpace(note+". "+words.cure))
	}
	return notes
}

func (c columns) notes() []string {
	read := c.read()
	note := "Read these columns: " + strings.Join(read, ", ") + "."
	named := slices.DeleteFunc(slices.Clone(c.header.Cells), func(cell string) bool { return strings.TrimSpace(cell) == "" })
	if others := len(named) - len(read); others > 0 {
		note += " Nothing is kept of " + count(others, "other column") + "."
	}
	if c.site == 0 {
		return []string{note, "There is no Site column, so whoever may see a call sees the names beside it."}
	}
	return []string{note}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return message.NewPrinter(language.English).Sprintf("%d %s", n, noun)
}
