package calllog

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

// Columns lists the format's headers. A log may have them in any order, and
// others besides, which are ignored.
var Columns = []string{
	"id", "source", "provider_call_id", "site", "queue", "direction", "from", "to", "state", "outcome", "inferred",
	"agent", "started_at", "answered_at", "ended_at", "wait_s", "talk_s", "total_s", "settled", "recovered",
	"coverage", "marks",
}

// titleLines is how far down a file the header may be.
const titleLines = 50

// Table is a log split into cells.
type Table struct {
	Options
	layout    *Layout
	names     map[string]string
	separator rune
	header    []string
	columns   map[string]int // each known column's place in a record
	places    []int          // and, in that order, their places in the file
	records   []record
}

// record is the cells of one row that are in known columns.
type record struct {
	line   int
	fields []string
}

func readTable(text string, opts Options) (*Table, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the file is empty, so it has no header with a started_at column: save or download it again")
	}
	number := 0
	for line := range strings.Lines(text) {
		if number++; number > titleLines {
			break
		}
		text = text[len(line):]
		for _, separator := range ",;\t|" {
			header, err := newCSV(strings.NewReader(line), separator).Read()
			known := layoutOf(header, opts.Layouts)
			if err != nil || known == nil {
				continue
			}
			t := &Table{Options: opts, layout: known, names: known.names(), separator: separator, header: header, columns: map[string]int{}}
			if err := t.findColumns(); err != nil {
				return nil, fmt.Errorf("line %d: %w", number, err)
			}
			return t, t.readRecords(text, number)
		}
	}
	message := "found no header with a started_at column: the log must be CSV text with at least started_at, outcome, and site or to"
	for _, l := range opts.Layouts {
		message += ", or " + l.File
	}
	return nil, errors.New(message)
}

// columnOf returns the column that a header such as "Started At" or "Wait (s)" names, if any.
func (t *Table) columnOf(header string) string { return t.names[Letters(header)] }

func newCSV(text io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(text)
	r.Comma = separator
	r.FieldsPerRecord = -1
	r.TrimLeadingSpace = separator != '\t' // It would swallow empty cells between tabs.
	return r
}

func (t *Table) findColumns() error {
	if len(t.header) > MaxColumns {
		return errManyColumns
	}
	for i, header := range t.header {
		column := t.columnOf(header)
		if column == "" {
			continue
		}
		if _, twice := t.columns[column]; twice {
			return fmt.Errorf("two columns are named %s: delete or rename one", column)
		}
		t.columns[column], t.places = len(t.places), append(t.places, i)
	}
	for _, column := range t.layout.Needs {
		if _, ok := t.columns[column]; !ok {
			return fmt.Errorf("the header has no %s column: %s", column, t.layout.Cure)
		}
	}
	return nil
}

func (t *Table) readRecords(text string, headerLine int) error {
	rows := &shortRows{text: text}
	r := newCSV(rows, t.separator)
	r.ReuseRecord = true
	for read := 1; ; read++ {
		start := rows.allowRowAfter(int(r.InputOffset()))
		fields, err := r.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf("line %d: %w: put the cell in quotes, and double each quote inside it", headerLine+parse.StartLine, parse.Err)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", headerLine+1+strings.Count(text[:start], "\n"), err)
		}
		if read > maxRowsRead {
			return errManyBlanks
		}
		line, _ := r.FieldPos(0)
		rec, err := t.recordOf(headerLine+line, fields)
		if err != nil {
			return fmt.Errorf("line %d: %w", rec.line, err)
		}
		if t.isDecoration(rec, fields) {
			continue
		}
		if len(fields) > len(t.header) && !blank(fields[len(t.header):]) {
			return fmt.Errorf("line %d has %d cells but the header has %d: put quotes round any cell that holds %q",
				rec.line, len(fields), len(t.header), t.separator)
		}
		if len(t.records) == MaxRows {
			return errManyRows
		}
		t.records = append(t.records, rec)
	}
}

// recordOf keeps only the known columns, so that a wide file takes no more memory than a narrow one.
func (t *Table) recordOf(line int, fields []string) (record, error) {
	rec := record{line: line}
	if len(fields) > MaxColumns {
		return rec, errManyColumns
	}
	rec.fields = make([]string, len(t.places))
	for i, place := range t.places {
		if place >= len(fields) {
			break
		}
		if rec.fields[i] = fields[place]; len(fields[place]) > MaxCell {
			return rec, fmt.Errorf("%s %w", t.columnOf(t.header[place]), errLongCell)
		}
	}
	return rec, nil
}

// isDecoration reports whether a record is no call: a blank row, a spreadsheet's
// total, or the header again where logs were joined end to end.
func (t *Table) isDecoration(rec record, fields []string) bool {
	first := strings.ToLower(strings.Trim(fields[0], " :"))
	total := t.cell(rec, t.layout.Result) == "" && slices.Contains([]string{"total", "totals", "grand total"}, first)
	return total || blank(fields) || t.columnOf(t.cell(rec, t.layout.Date)) == t.layout.Date
}

func blank(fields []string) bool { return strings.TrimSpace(strings.Join(fields, "")) == "" }

// cell returns a record's value in a column, or "" if it has none.
func (t *Table) cell(rec record, column string) string {
	i, ok := t.columns[column]
	if !ok {
		return ""
	}
	// PostgreSQL cannot store a NUL, and a no-break space would make two agents of one.
	text := strings.Join(strings.FieldsFunc(rec.fields[i], func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}), " ")
	if isPlaceholder(text) {
		return ""
	}
	// Export guards a cell that a spreadsheet would run as a formula.
	if strings.Contains(text, ";'") {
		text = innerGuard.ReplaceAllString(text, ";$1")
	}
	if len(text) > 1 && text[0] == '\'' && strings.ContainsRune("=+-@ '", rune(text[1])) {
		return strings.TrimSpace(text[1:])
	}
	return text
}

// isPlaceholder reports whether text is how other programs write an empty cell.
func isPlaceholder(text string) bool {
	return slices.Contains([]string{"null", "NULL", `\N`, "NaN", "N/A", "n/a", "#N/A", "-", "–", "—"}, text)
}
