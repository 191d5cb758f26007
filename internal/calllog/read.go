// Package calllog reads call logs in Callvault's CSV format, as spreadsheets and
// people really save them. Where a value could mean two things it stops and
// names the line, the cause and the cure; it never guesses.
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
)

// MaxSize is the most text, once unzipped, that a log may hold: roughly 700,000
// calls. A log is read whole, so that a bad line is found before any is used.
const MaxSize = 64 << 20

// ErrTooLarge is returned for a log over MaxSize.
var ErrTooLarge = fmt.Errorf("the log holds more than %d MiB of text: split it into smaller files", MaxSize>>20)

// Options settle what a log may leave open. Messages call them --tz,
// --date-order and --region, so commands should too.
type Options struct {
	Zone      *time.Location // of times written without one
	DateOrder DateOrder      // of dates like 03/04/2026, where no date in the log shows it
	Region    string         // of phone numbers without a country code, such as "US"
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

// Read reads a whole log, gzipped or not, in the order of its lines.
func Read(r io.Reader, opts Options) ([]Row, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	t, err := readTable(text)
	if err != nil {
		return nil, err
	}
	if opts.DateOrder == "" {
		opts.DateOrder = t.dateOrder()
	}
	rows := make([]Row, len(t.records))
	for i, rec := range t.records {
		if rows[i], err = t.row(rec, opts); err != nil {
			return nil, fmt.Errorf("line %d: %w", rec.line, err)
		}
	}
	return rows, nil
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
	text, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return "", fmt.Errorf(`line %d is not UTF-8 text: save the file as "CSV UTF-8"`, 1+bytes.Count(text, []byte("\n")))
	case err != nil:
		return "", fmt.Errorf("read: %w: check that it is a whole CSV file", err)
	case len(text) > MaxSize:
		return "", ErrTooLarge
	}
	return lineEnds.Replace(string(text)), nil
}

var phoneLike = regexp.MustCompile(`^\+?[\d ().-]{10,}$`)

// quote shows a cell in a message. A slipped column can put a caller's number
// in any cell, and messages end up in logs.
func quote(text string) string {
	if phoneLike.MatchString(text) && !numericDate.MatchString(text) {
		return "(what may be a phone number)"
	}
	if runes := []rune(text); len(runes) > 48 {
		text = string(runes[:48]) + "…"
	}
	return strconv.Quote(text)
}
