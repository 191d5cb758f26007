package calllog

import (
	"bytes"
	"io"
	"strings"

	"callvault/internal/platform/refusal"
)

// The most that a log may hold. It is read whole, so that a bad line is found before any is used.
const (
	MaxSize    = 64 << 20 // bytes of text, once unzipped
	MaxRows    = 500_000
	MaxRow     = 1 << 20 // bytes in a line, or in a row whose quoted cells run over several
	MaxColumns = 16_384  // as many as a spreadsheet has
	MaxCell    = 4 << 10 // bytes, in a column that is read

	// maxRowsRead counts blank rows too, and is above the million that a spreadsheet may save.
	maxRowsRead = 2_000_000
)

// ErrTooLarge is returned for a log over MaxSize.
var ErrTooLarge = refusal.TooLarge("the log holds more than %d MiB of text, which is the limit: split it into smaller files", MaxSize>>20)

var (
	errManyRows   = refusal.TooLarge("the log holds more than %d rows, which is the limit: split it into smaller files", MaxRows)
	errManyBlanks = refusal.TooLarge("with its blank ones the log holds more than %d rows, which is the limit: delete those", maxRowsRead)
	errLongRow    = refusal.TooLarge("the row is longer than %d MiB, which is the limit: check that the file is CSV, and that every quote is closed", MaxRow>>20)

	errManyColumns = refusal.TooLarge("the row has more than %d cells, which is the limit: delete the columns that are not needed", MaxColumns)
	errLongCell    = refusal.TooLarge("is longer than %d KiB, which is the limit for a cell: shorten it, and check that every quote is closed", MaxCell>>10)
)

// shortLines fails at a line over MaxRow, so that the rest is not even unzipped.
type shortLines struct {
	io.Reader
	length int // of the line so far
}

func (s *shortLines) Read(p []byte) (int, error) {
	// No line that begins and ends within one read can then be too long.
	n, err := s.Reader.Read(p[:min(len(p), MaxRow)])
	first := bytes.IndexAny(p[:n], "\r\n")
	if first < 0 {
		first = n
	}
	if s.length += first; s.length > MaxRow {
		return first, errLongRow
	}
	if first < n {
		s.length = n - 1 - bytes.LastIndexAny(p[:n], "\r\n")
	}
	return n, err
}

// shortRows gives a CSV reader no more text than one row may have. That reader
// has no limit of its own, and takes some forty bytes for each empty cell.
type shortRows struct {
	text       string
	given, end int
}

// allowRowAfter makes room for the row that follows an offset, and returns where that row starts.
func (s *shortRows) allowRowAfter(offset int) (start int) {
	start = len(s.text) - len(strings.TrimLeft(s.text[offset:], "\n"))
	s.end = min(start+MaxRow+len("\n"), len(s.text))
	return start
}

func (s *shortRows) Read(p []byte) (int, error) {
	switch s.given {
	case len(s.text):
		return 0, io.EOF
	case s.end:
		return 0, errLongRow
	}
	n := copy(p, s.text[s.given:s.end])
	s.given += n
	return n, nil
}
