package calllog

import (
	"fmt"
	"time"
)

// Cells reads the values of one row. An empty cell gives the zero value, and the
// first failure sticks in Err, so that a row can be read as a plain list of fields.
type Cells struct {
	Err    error
	table  *Table
	record record
}

// Each reads every row of a table, and names the line of the first that fails.
func Each[T any](t *Table, read func(*Cells) (T, error)) (all []T, err error) {
	all = make([]T, len(t.records))
	for i, rec := range t.records {
		if all[i], err = read(&Cells{table: t, record: rec}); err != nil {
			return nil, fmt.Errorf("line %d: %w", rec.line, err)
		}
	}
	return all, nil
}

// Cell parses one column.
func Cell[T any](c *Cells, column string, parse func(string) (T, error)) T {
	var value T
	if text := c.Text(column); text != "" && c.Err == nil {
		var err error
		if value, err = parse(text); err != nil {
			c.Err = fmt.Errorf("%s %w", column, err)
		}
	}
	return value
}

// Line is where the row begins in its file.
func (c *Cells) Line() int { return c.record.line }

// Raw is the known columns' cells as they were written.
func (c *Cells) Raw() []string { return c.record.fields }

// Has reports whether the log has a column.
func (c *Cells) Has(column string) bool {
	_, ok := c.table.columns[column]
	return ok
}

// Text reads a column of text.
func (c *Cells) Text(column string) string { return c.table.cell(c.record, column) }

// Time reads a column that holds a date with a time of day.
func (c *Cells) Time(column string) time.Time { return Cell(c, column, c.table.ParseTime) }

// Phone reads a column of phone numbers.
func (c *Cells) Phone(column string) string { return Cell(c, column, c.table.ParsePhone) }

// Seconds reads a column of durations.
func (c *Cells) Seconds(column string) *int32 {
	return Cell(c, column, func(text string) (*int32, error) { return parseSeconds(text, c.table.separator) })
}
