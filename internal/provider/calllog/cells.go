package calllog

import (
	"fmt"
	"strings"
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
func (c *Cells) Seconds(column string) *int32 { return c.Length(column, time.Second) }

// Length reads a column of durations in which a plain number counts the unit.
func (c *Cells) Length(column string, unit time.Duration) *int32 {
	t := c.table
	return Cell(c, column, func(text string) (*int32, error) {
		if whole := WithHours(text); whole != text && t.showsHours[t.columns[column]] {
			// Text may have been typed by hand either way, unless somebody has seen a preview of it.
			if t.sheet.IsText() && t.Chosen == nil && strings.ContainsAny(text, "123456789") {
				return nil, fmt.Errorf("%s could be minutes and seconds, or hours and minutes, since other lengths there have their hours: write them all like 0:02:00", Quote(text))
			}
			text = whole
		}
		return parseLength(text, t.separator, unit)
	})
}
