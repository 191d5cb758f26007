package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"callvault/internal/platform/refusal"
)

// readText stores text as UTF-8, with a line feed after every line.
func (f *File) readText(r io.Reader) error {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), MaxRow+len("\r\n"))
	lines.Split(splitLines)
	number, empty := 1, true
	var stored []byte
	for ; lines.Scan(); number++ {
		line := lines.Bytes()
		if !utf8.Valid(line) {
			line, _ = charmap.Windows1252.NewDecoder().Bytes(line) // Excel's plain "CSV". Every byte has a meaning in it.
		}
		if len(line) > MaxRow {
			return atLine(number, errLongRow)
		}
		if number > maxLines {
			return errManyRows
		}
		empty = empty && len(bytes.TrimSpace(line)) == 0
		stored = append(append(stored[:0], line...), '\n')
		if err := f.store(stored); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return atLine(number, errLongRow)
	}
	if !empty {
		f.Sheets = []*Sheet{{text: f.text.Reader()}}
	}
	return lines.Err()
}

func (f *File) store(text []byte) error {
	if f.text.Size()+int64(len(text)) > MaxSize {
		return ErrTooLarge
	}
	_, err := f.text.Write(text)
	return err
}

// splitLines ends a line at CR, LF or both.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i, b := range data {
		switch {
		case b != '\n' && b != '\r':
		case b == '\r' && i+1 == len(data) && !atEOF:
			return 0, nil, nil
		case b == '\r' && i+1 < len(data) && data[i+1] == '\n':
			return i + 2, data[:i], nil
		default:
			return i + 1, data[:i], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func newCSV(text io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(text)
	r.Comma = separator
	r.FieldsPerRecord = -1
	r.TrimLeadingSpace = separator != '\t' // It would swallow empty cells between tabs.
	return r
}

// rowFeeder gives a CSV reader a line at a time, and no more than one row may have.
// That reader has no limit of its own, and takes some forty bytes for each empty cell.
type rowFeeder struct {
	text    *bufio.Reader
	below   int
	rest    []byte
	ended   int // lines
	start   int // the line on which the row begins
	rowSize int
}

func (f *rowFeeder) Read(p []byte) (int, error) {
	for len(f.rest) == 0 {
		part, err := f.text.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, err
		}
		if f.rowSize == 0 {
			f.start = f.ended + 1
		}
		if f.ended >= f.below && (f.rowSize > 0 || part[0] != '\n') {
			f.rest, f.rowSize = part, f.rowSize+len(part)
		}
		if err == nil {
			f.ended++
		}
		if f.rowSize > MaxRow+len("\n") {
			return 0, errLongRow
		}
	}
	n := copy(p, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}

func (s *Sheet) textRows(separator rune, below int) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		feeder := &rowFeeder{text: s.scan(), below: below}
		r := newCSV(feeder, separator)
		for read := 1; ; read++ {
			feeder.rowSize = 0
			cells, err := r.Read()
			switch parse, malformed := errors.AsType[*csv.ParseError](err); {
			case errors.Is(err, io.EOF):
				return
			case feeder.rowSize > MaxRow+len("\n"):
				err = errLongRow
			case malformed:
				err = refusal.Invalid("%w: put the cell in quotes, and double each quote inside it", parse.Err)
			case len(cells) > MaxColumns:
				err = errManyColumns
			case read > maxRows:
				err = errManyRows
			}
			if err != nil {
				yield(Row{}, atLine(feeder.start, err))
				return
			}
			if !yield(Row{Line: feeder.start, Cells: cells}, nil) {
				return
			}
		}
	}
}

func (s *Sheet) textLines(separator rune, below, last int) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		text, one := s.scan(), bufio.NewReader(nil)
		r := newCSV(one, separator)
		for number := 1; number <= last; number++ {
			line, err := text.ReadString('\n')
			if err == nil && number > maxRows {
				err = errManyRows
			}
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(Row{}, err)
				}
				return
			}
			if number <= below {
				continue
			}
			// A crash leaves zeros where text was never written, and the next line follows them directly.
			if zero := strings.LastIndexByte(line, 0); zero >= 0 {
				if line = line[zero+1:]; !yield(Row{Line: number, Damaged: true}, nil) {
					return
				}
			}
			if line == "\n" {
				continue
			}
			one.Reset(strings.NewReader(line))
			row := Row{Line: number, Text: strings.TrimSuffix(line, "\n")}
			if row.Cells, err = r.Read(); len(row.Cells) > MaxColumns {
				yield(Row{}, atLine(number, errManyColumns))
				return
			}
			if err != nil {
				row.Cells, row.Damaged = nil, true
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}
