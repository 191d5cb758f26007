package calllog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"callvault/internal/platform/table"
)

// ErrNoLayout is in the error for a file that has none of the layouts.
var ErrNoLayout = errors.New("found no header")

// Reader reads the calls of an open file, a few lines at a time.
type Reader struct {
	Layout *Layout
	tables []*Table
	sheets []SkippedSheet
}

// Skipped is what a file holds besides its calls.
type Skipped struct {
	// NotCalls counts lines such as faxes, and legs whose call is not in the file.
	NotCalls int
	Damaged  int // lines
	Sheets   []SkippedSheet
}

// SkippedSheet is a sheet of a workbook that holds something, and was not read.
type SkippedSheet struct {
	Name string `json:"name"`
	Rows int    `json:"rows"`
	// Hidden marks one that has the layout. It may well be what the visible ones were copied from.
	Hidden bool `json:"hidden"`
}

// NewReader finds the file's layout and the sheets that have it, and checks the shape of their rows.
func NewReader(file *table.File, opts Options) (*Reader, error) {
	r, layouts := &Reader{}, append([]*Layout{Own}, opts.Layouts...)
	if opts.Chosen != nil {
		layouts = []*Layout{opts.Chosen}
	}
	found, anyVisible := make([]*Table, len(file.Sheets)), false
	var lacking error
	for i, sheet := range file.Sheets {
		t, err := findTable(sheet, layouts, opts)
		if errors.Is(err, errNoColumn) && len(file.Sheets) > 1 {
			lacking = cmp.Or(lacking, inSheet(sheet, err)) // A summary may share a heading with the calls.
		} else if err != nil {
			return nil, inSheet(sheet, err)
		}
		found[i], anyVisible = t, anyVisible || t != nil && !sheet.Hidden
	}
	for i, t := range found {
		switch sheet := file.Sheets[i]; {
		case t == nil, sheet.Hidden && anyVisible:
			r.sheets = append(r.sheets, SkippedSheet{Name: sheet.Name, Rows: sheet.Filled, Hidden: t != nil})
		case r.Layout != nil && t.layout != r.Layout:
			return nil, fmt.Errorf("the sheets %s and %s hold different kinds of log: save each as a file of its own", Quote(r.tables[0].sheet.Name), Quote(sheet.Name))
		default:
			r.Layout, r.tables = t.layout, append(r.tables, t)
		}
	}
	if r.Layout == nil {
		return nil, cmp.Or(lacking, noLayout(opts))
	}
	return r, r.survey(opts)
}

func noLayout(opts Options) error {
	if opts.Chosen != nil {
		return fmt.Errorf("%w with the columns %s: check their names", ErrNoLayout, strings.Join(opts.Chosen.Marks, ", "))
	}
	var others string
	for _, l := range opts.Layouts {
		others += ", or " + l.File
	}
	return fmt.Errorf("%w with a started_at column: the log must be CSV or a workbook with at least started_at, outcome, and site or to%s", ErrNoLayout, others)
}

// survey learns from the whole file how its dates and numbers are written. The first date that shows
// an order settles it, and a later one that contradicts it then fails to parse.
func (r *Reader) survey(opts Options) error {
	isWhole := func(cell string) bool { return strings.ContainsAny(cell, "+(") && writtenWhole.MatchString(cell) }
	rows := 0
	for _, t := range r.tables {
		t.showsHours = make([]bool, len(t.places))
		err := t.scan(func(c *Cells, all []string) error {
			for i, cell := range c.fields {
				t.showsHours[i] = t.showsHours[i] || ShowsHours(strings.TrimSpace(cell))
			}
			if opts.DateOrder == "" {
				opts.DateOrder = shownOrder(c.Text(t.layout.Date))
			}
			opts.keepsPlus = opts.keepsPlus || slices.ContainsFunc(all, isWhole)
			if rows++; rows > MaxRows {
				return errManyRows
			}
			return nil
		})
		if err != nil {
			return inSheet(t.sheet, err)
		}
	}
	for _, t := range r.tables {
		t.Options = opts
	}
	return nil
}

// Each yields the file's calls. An error, even one of yield's, comes back with its sheet and line.
// It may come after many good calls, so nothing should be stored before Each has returned.
func (r *Reader) Each(yield func(Row) error) (Skipped, error) {
	skipped := Skipped{Sheets: r.sheets}
	for _, surveyed := range r.tables {
		t := *surveyed
		err := t.layout.Read(&t, func(row Row) error {
			row.Sheet = t.sheet.Name
			return AtLine(row.Line, yield(row))
		})
		if err = cmp.Or(err, t.checkCallers()); err != nil {
			return Skipped{}, inSheet(t.sheet, err)
		}
		skipped.NotCalls, skipped.Damaged = skipped.NotCalls+t.NotCalls, skipped.Damaged+len(t.damaged)
	}
	return skipped, nil
}

func inSheet(sheet *table.Sheet, err error) error {
	if sheet.IsText() {
		return err
	}
	return fmt.Errorf("sheet %s, %w", Quote(sheet.Name), err)
}

type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.err) }

func (e *lineError) Unwrap() error { return e.err }

// AtLine names the line of an error, unless it is nil or has one.
func AtLine(line int, err error) error {
	if _, named := errors.AsType[*lineError](err); named || err == nil {
		return err
	}
	return &lineError{line, err}
}
