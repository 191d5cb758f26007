// Package calllog writes call logs in Callvault's CSV format, and reads those, or a
// provider's own by its Layout, as spreadsheets and people really save them. Where a value
// could mean two things it stops and names the line, the cause and the cure; it never guesses.
package calllog

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"callvault/internal/call"
)

// Options settle what a log may leave open. Messages call them --tz,
// --date-order and --region, so commands should too.
type Options struct {
	Zone      *time.Location // of times written without one
	DateOrder DateOrder      // of dates like 03/04/2026, where no date in the log shows it
	Region    string         // of phone numbers without a country code, such as "US"

	Layouts []*Layout    // those to recognise besides Own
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

// Log is a whole file, in the order of its lines.
type Log struct {
	Format Format
	Rows   []Row
	// NotCalls counts lines such as faxes, and legs whose call is not in the file.
	NotCalls int
}

// Read reads a whole log in Callvault's own format.
func Read(r io.Reader, opts Options) ([]Row, error) {
	t, err := open(r, opts)
	if err != nil {
		return nil, err
	}
	if t.layout != Own {
		return nil, fmt.Errorf("this is a %s: import it, and use an export of its calls here", t.layout.Title)
	}
	rows, _, err := Own.Read(t)
	return rows, err
}

// ReadAny reads a whole log, gzipped or not, in the format that its header shows.
func ReadAny(r io.Reader, opts Options) (Log, error) {
	t, err := open(r, opts)
	if err != nil {
		return Log{}, err
	}
	rows, notCalls, err := t.layout.Read(t)
	return Log{Format: t.layout.Format, Rows: rows, NotCalls: notCalls}, err
}

func open(r io.Reader, opts Options) (*Table, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	opts.keepsPlus = writtenWhole.MatchString(text)
	t, err := readTable(text, opts)
	if err == nil && t.DateOrder == "" {
		t.DateOrder = t.dateOrder()
	}
	return t, err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func readText(r io.Reader) (string, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return "", fmt.Errorf("unzip: %w: copy or export the file again", err)
		}
		r = unzipped
	}
	r = transform.NewReader(r, unicode.BOMOverride(encoding.UTF8Validator))
	text, err := io.ReadAll(&shortLines{Reader: io.LimitReader(r, MaxSize+1)})
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return "", fmt.Errorf(`line %d is not UTF-8 text: save the file as "CSV UTF-8"`, 1+bytes.Count(text, []byte("\n")))
	case errors.Is(err, errLongRow):
		return "", fmt.Errorf("line %d: %w", 1+strings.Count(lineEnds.Replace(string(text)), "\n"), err)
	case err != nil:
		return "", fmt.Errorf("read: %w: check that it is a whole CSV file", err)
	case len(text) > MaxSize:
		return "", ErrTooLarge
	}
	return lineEnds.Replace(string(text)), nil
}

var phoneLike = regexp.MustCompile(`^\+?[\d ().-]{10,}$`)

// Quote shows a cell in a message. A slipped column can put a caller's number
// in any cell, and messages end up in logs.
func Quote(text string) string {
	if phoneLike.MatchString(text) && !numericDate.MatchString(text) {
		return "(what may be a phone number)"
	}
	if runes := []rune(text); len(runes) > 48 {
		text = string(runes[:48]) + "…"
	}
	return strconv.Quote(text)
}
