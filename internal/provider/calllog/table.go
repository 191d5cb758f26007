package calllog

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"callvault/internal/platform/table"
)

// ErrDamaged is what a layout that skips damage returns for a line that it cannot use.
var ErrDamaged = errors.New("the line is damaged: delete it")

var errNoColumn = errors.New("the header has no")

// Table is one sheet of a log, whose layout is known.
type Table struct {
	Options
	// NotCalls is for the layout to count lines such as faxes, and legs whose call is not in the file.
	NotCalls int

	sheet     *table.Sheet
	layout    *Layout
	names     map[string]string
	separator rune
	header    table.Row      // of line 0 if the layout has none
	columns   map[string]int // each known column's place in Cells
	places    []int          // and, in that order, their places in the file
	damaged   map[int]bool   // by line, since a layout may read them twice
	// showsHours has the known columns, by place in Cells, in which some cell ShowsHours.
	showsHours []bool
	callers    struct{ named, lacking, firstLacking int }
}

// findTable returns the table that begins highest in the sheet, or nil if it has none of the layouts.
func findTable(sheet *table.Sheet, layouts []*Layout, opts Options) (*Table, error) {
	var found *Table
	lines := TitleLines
	for _, separator := range sheet.Separators() {
		head, err := sheet.Head(separator, lines)
		if err != nil {
			return nil, err
		}
		for _, l := range layouts {
			if l.Separator != 0 && l.Separator != separator && sheet.IsText() {
				continue
			}
			names := l.names()
			i := slices.IndexFunc(head, func(row table.Row) bool {
				return row.Line <= lines && (l.IsLine != nil && l.IsLine(row.Cells) || l.IsLine == nil && l.isHeader(row.Cells, names))
			})
			if i < 0 {
				continue
			}
			found = &Table{Options: opts, sheet: sheet, layout: l, names: names, separator: separator, header: head[i], columns: map[string]int{}, damaged: map[int]bool{}}
			if lines = head[i].Line - 1; l.IsLine != nil {
				found.header = table.Row{Cells: l.Columns}
			} else if l.Names != nil {
				found.header.Cells = l.Names(head[i].Cells)
			}
		}
	}
	if found == nil {
		return nil, nil
	}
	if err := found.findColumns(); err != nil {
		return nil, AtLine(found.header.Line, err)
	}
	return found, nil
}

// columnOf returns the column that a header such as "Started At" or "Wait (s)" names, if any.
func (t *Table) columnOf(header string) string { return t.names[Letters(header)] }

func (t *Table) findColumns() error {
	for i, header := range t.header.Cells {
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
			return fmt.Errorf("%w %s column: %s", errNoColumn, column, t.layout.Cure)
		}
	}
	return nil
}

// Header is the sheet's header as it was written.
func (t *Table) Header() []string { return t.header.Cells }

// Each visits the rows in order, and names the line of the first that fails. Every call
// begins at the top again, so a layout can look ahead without keeping the rows.
func (t *Table) Each(visit func(*Cells) error) error {
	return t.scan(func(c *Cells, _ []string) error { return visit(c) })
}

// All reads every row into memory. It is for a layout in which any line may bear on any other.
func All[T any](t *Table, read func(*Cells) (T, error)) (all []T, err error) {
	err = t.Each(func(c *Cells) error {
		value, err := read(c)
		if err == nil {
			all = append(all, value)
		}
		return err
	})
	return all, err
}

func (t *Table) scan(visit func(c *Cells, all []string) error) error {
	rows := t.sheet.Rows
	if t.layout.SkipsDamage {
		rows = t.sheet.Lines
	}
	for row, err := range t.mended(rows(t.separator, t.header.Line)) {
		if err != nil {
			return err
		}
		c := t.cellsOf(row)
		if !row.Damaged && t.isDecoration(c, row.Cells) {
			continue
		}
		if err = t.checkShape(c, row); err == nil {
			err = visit(c, row.Cells)
		}
		if t.layout.SkipsDamage && errors.Is(err, ErrDamaged) {
			t.damaged[row.Line] = true
		} else if err != nil {
			return AtLine(row.Line, err)
		}
	}
	return nil
}

// mended gives the rows as the layout's Mend splits them.
func (t *Table) mended(rows iter.Seq2[table.Row, error]) iter.Seq2[table.Row, error] {
	if t.layout.Mend == nil {
		return rows
	}
	return func(yield func(table.Row, error) bool) {
		for row, err := range rows {
			lines := t.layout.Mend(row)
			if lines == nil && !yield(row, err) {
				return
			}
			if len(lines) > 1 {
				t.damaged[row.Line] = true
			}
			for _, cells := range lines {
				if !yield(table.Row{Line: row.Line, Cells: cells}, nil) {
					return
				}
			}
		}
	}
}

func (t *Table) cellsOf(row table.Row) *Cells {
	c := &Cells{table: t, line: row.Line, fields: make([]string, len(t.places))}
	for i, place := range t.places {
		if place < len(row.Cells) {
			c.fields[i] = row.Cells[place]
		}
	}
	return c
}

func (t *Table) checkShape(c *Cells, row table.Row) error {
	width := len(t.header.Cells)
	// A workbook's cells cannot slip, so one beside the table is somebody's note.
	slipped := t.sheet.IsText() && t.layout.IsLine == nil && len(row.Cells) > width && !table.Blank(row.Cells[width:])
	long := slices.IndexFunc(c.fields, func(cell string) bool { return len(cell) > MaxCell })
	switch formula := slices.Index(c.fields, table.NotCalculated); {
	case t.layout.SkipsDamage && (row.Damaged || slipped || long >= 0):
		return ErrDamaged
	case long >= 0:
		return fmt.Errorf("%s %w", t.columnOf(t.header.Cells[t.places[long]]), errLongCell)
	case slipped:
		return fmt.Errorf("the row has %d cells but the header has %d: put quotes round any cell that holds %q", len(row.Cells), width, t.separator)
	case formula >= 0:
		return fmt.Errorf("%s is a formula that was never worked out: open the workbook in a spreadsheet program, and save it again", t.columnOf(t.header.Cells[t.places[formula]]))
	}
	return nil
}

var totalLabel = regexp.MustCompile(`(?i)^(grand |sub-? ?)?(totals?|sum|average)\b`)

// isDecoration reports whether a row is no call: a blank one, a spreadsheet's
// total, or the header again where logs were joined end to end.
func (t *Table) isDecoration(c *Cells, all []string) bool {
	date, result := c.Text(t.layout.Date), c.Text(t.layout.Result)
	isNumber := func(text string) bool { return text != "" && text[0] >= '0' && text[0] <= '9' }
	switch {
	case isNumber(date) && result != "":
		return false
	case table.Blank(all), totalLabel.MatchString(date), date != "" && t.columnOf(date) == t.layout.Date:
		return true
	}
	// A site or a queue may be called Total Care, but its calls have a date and a result, where a total has at most counts.
	noCall := !strings.ContainsAny(date, "-/:. ") && len(date) < 8 && (result == "" || isNumber(result) || totalLabel.MatchString(result))
	return noCall && slices.ContainsFunc(all, func(cell string) bool { return totalLabel.MatchString(table.Clean(cell)) })
}
