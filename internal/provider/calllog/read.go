// Package calllog writes call logs in Callvault's CSV format, and reads those, or a
// provider's own by its Layout, as spreadsheets and people really save them. Where a value
// could mean two things it stops and names the line, the cause and the cure; it never guesses.
package calllog

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"time"

	"callvault/internal/call"
	"callvault/internal/platform/table"
)

// Options settle what a log may leave open. Messages call them --tz,
// --date-order and --region, so commands should too.
type Options struct {
	Zone      *time.Location // of times written without one
	SiteZone  *time.Location // stands in for Zone in a log that a phone system wrote by its own clock
	DateOrder DateOrder      // of dates like 03/04/2026, where no date in the log shows it
	Region    string         // of phone numbers without a country code, such as "US"

	Layouts []*Layout    // those to recognise besides Own
	Chosen  *Layout      // if set, the only one to recognise
	Sites   call.Mapping // for a layout whose lines are folded into calls

	keepsPlus bool // the log's numbers have not lost their plus to a spreadsheet
}

// ReadFile reads the log at path.
func ReadFile(path string, opts Options) ([]Row, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("read the call log: %w: check the path", err)
	}
	defer func() { _ = f.Close() }()
	rows, err := Read(f, opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return rows, nil
}

// Log is a whole file in memory, in the order of its lines. Reader is for those that may be large.
type Log struct {
	Format Format
	Rows   []Row
	Skipped
}

// Read reads a whole log in Callvault's own format.
func Read(r io.Reader, opts Options) ([]Row, error) {
	log, err := readWhole(r, opts, true)
	return log.Rows, err
}

// ReadAny reads a whole log in the format that its first lines show.
func ReadAny(r io.Reader, opts Options) (Log, error) { return readWhole(r, opts, false) }

func readWhole(r io.Reader, opts Options, onlyOwn bool) (Log, error) {
	file, err := table.Open(r)
	if err != nil {
		return Log{}, err
	}
	defer file.Close()
	reader, err := NewReader(file, opts)
	if err != nil {
		return Log{}, err
	}
	if onlyOwn && reader.Layout != Own {
		return Log{}, fmt.Errorf("this is a %s: import it, and use an export of its calls here", reader.Layout.Title)
	}
	log := Log{Format: reader.Layout.Format}
	log.Skipped, err = reader.Each(func(row Row) error {
		log.Rows = append(log.Rows, row)
		return nil
	})
	if err != nil {
		return Log{}, err
	}
	return log, nil
}

var (
	phoneLike = regexp.MustCompile(`^\+?[\d ().-]{10,}$`)
	isoDate   = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
)

// Quote shows a cell in a message. A slipped column can put a caller's number
// in any cell, and messages end up in logs.
func Quote(text string) string {
	if phoneLike.MatchString(text) && !numericDate.MatchString(text) && !isoDate.MatchString(text) {
		return "(what may be a phone number)"
	}
	if runes := []rune(text); len(runes) > 48 {
		text = string(runes[:48]) + "…"
	}
	return strconv.Quote(text)
}
