package calllog

import (
	"fmt"
	"time"

	"callvault/internal/platform/table"
)

// Cells reads the values of one row. An empty cell gives the zero value, and the
// first failure sticks in Err, so that a row can be read as a plain list of fields.
type Cells struct {
	Err    error
	table  *Table
	line   int
	fields []string // of the known columns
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
func (c *Cells) Line() int { return c.line }

// Raw is the known columns' cells as they were written.
func (c *Cells) Raw() []string { return c.fields }

// Has reports whether the log has a column.
func (c *Cells) Has(column string) bool {
	_, ok := c.table.columns[column]
	return ok
}

// Text reads a column of text.
func (c *Cells) Text(column string) string {
	i, ok := c.table.columns[column]
	if !ok {
		return ""
	}
	return table.Clean(c.fields[i])
}

// Time reads a column that holds a date with a time of day.
func (c *Cells) Time(column string) time.Time { return Cell(c, column, c.table.ParseTime) }

// Phone reads a column of phone numbers.
func (c *Cells) Phone(column string) string { return Cell(c, column, c.table.ParsePhone) }

// Seconds reads a column of durations.
func (c *Cells) Seconds(column string) *int32 {
	return Cell(c, column, func(text string) (*int32, error) { return parseSeconds(text, c.table.separator) })
}
