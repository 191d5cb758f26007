package table

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// NotCalculated stands for a formula whose result the workbook does not hold, as when a script wrote it.
const NotCalculated = "#NOT CALCULATED"

// A sheet is stored as each row's number and cells, between marks that XML cannot hold.
const (
	cellMark = '\x1f'
	rowMark  = '\x1e'
)

// merge is the first column of a range of merged cells that spans rows.
type merge struct{ column, top, bottom int }

// sheetCopy is a sheet whose XML is being read.
type sheetCopy struct {
	*workbook
	sheet *Sheet

	line, column int    // of the present cell, from 1
	row          []byte // as it is stored
	stored       int    // cells in row

	value
	kind, style       string
	formula, hasValue bool
}

func (w *workbook) copySheet(part *zip.File, sheet *Sheet) error {
	start, c := w.file.text.Size(), sheetCopy{workbook: w, sheet: sheet}
	if err := eachToken(part, c.visit); err != nil {
		return atLine(max(c.line, 1), err)
	}
	sheet.text = io.NewSectionReader(&w.file.text, start, w.file.text.Size()-start)
	slices.SortFunc(sheet.merges, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
	return nil
}

func (c *sheetCopy) visit(token xml.Token) (err error) {
	switch e := token.(type) {
	case xml.StartElement:
		switch e.Name.Local {
		case "row":
			err = c.beginRow(attribute(e, "r"))
		case "c":
			err = c.beginCell(e)
		case "f":
			c.formula = true
		case "v":
			c.hasValue = true
		case "mergeCell":
			err = c.addMerge(attribute(e, "ref"))
		}
	case xml.EndElement:
		switch {
		case e.Name.Local == "c":
			err = c.endCell()
		case e.Name.Local == "row" && c.stored > 0:
			c.sheet.Filled++
			err = c.file.store(append(c.row, rowMark))
		}
	}
	if err != nil {
		return err
	}
	return c.take(token)
}

func (c *sheetCopy) beginRow(number string) error {
	c.line++
	if n, err := strconv.Atoi(number); err == nil {
		c.line = n
	}
	if c.line > maxRows {
		return errManyRows
	}
	c.row, c.column, c.stored = strconv.AppendInt(c.row[:0], int64(c.line), 10), 0, 0
	return nil
}

func (c *sheetCopy) beginCell(e xml.StartElement) (err error) {
	c.column++
	if name := attribute(e, "r"); name != "" {
		c.column, err = excelize.ColumnNameToNumber(strings.TrimRight(name, "0123456789"))
	}
	switch {
	case errors.Is(err, excelize.ErrColumnNumber), c.column > MaxColumns:
		return errManyColumns
	case err != nil, c.column <= c.stored:
		return errMalformed
	}
	c.kind, c.style, c.formula, c.hasValue, c.text = attribute(e, "t"), attribute(e, "s"), false, false, c.text[:0]
	return nil
}

func (c *sheetCopy) endCell() (err error) {
	text := c.finish()
	switch {
	case text == "" && c.formula && (c.kind != "str" || !c.hasValue):
		text = NotCalculated
	case text == "":
	case c.kind == "s":
		text, err = c.strings.at(text)
	case c.kind == "b":
		text = strconv.FormatBool(text == "1")
	case c.kind == "d":
		text = c.format().isoText(text)
	case c.kind == "" || c.kind == "n":
		text = c.format().text(text, c.from1904)
	}
	if text == "" {
		return err
	}
	for ; c.stored < c.column; c.stored++ {
		c.row = append(c.row, cellMark)
	}
	if c.row = append(c.row, text...); len(c.row) > MaxRow {
		return errLongCell
	}
	return nil
}

func (c *sheetCopy) format() format {
	if i, err := strconv.Atoi(cmp.Or(c.style, "0")); err == nil && i >= 0 && i < len(c.formats) {
		return c.formats[i]
	}
	return format{}
}

func (c *sheetCopy) addMerge(cells string) error {
	from, to, _ := strings.Cut(cells, ":")
	column, top, err := excelize.CellNameToCoordinates(from)
	_, bottom, errTo := excelize.CellNameToCoordinates(cmp.Or(to, from))
	if err != nil || errTo != nil {
		return errMalformed
	}
	if bottom > top {
		if c.merges++; c.merges > maxMerges {
			return errManyMerges
		}
		c.sheet.merges = append(c.sheet.merges, merge{column - 1, top, bottom})
	}
	return nil
}

// workbookRows repeats a merged cell in each row that it spans, as a reader of the sheet
// would understand it, but makes no row that has nothing of its own.
func (s *Sheet) workbookRows(below int) iter.Seq2[Row, error] {
	type span struct {
		bottom int
		text   string
	}
	return func(yield func(Row, error) bool) {
		text, ahead, spans, repeated := s.scan(), s.merges, map[int]span{}, 0
		for {
			stored, err := text.ReadString(rowMark)
			if err == nil && repeated > MaxSize {
				err = ErrTooLarge
			}
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(Row{}, err)
				}
				return
			}
			cells := strings.Split(stored[:len(stored)-1], string(cellMark))
			row := Row{Cells: cells[1:]}
			row.Line, _ = strconv.Atoi(cells[0])
			for column, above := range spans {
				if above.bottom < row.Line {
					delete(spans, column)
					continue
				}
				added := max(0, column+1-len(row.Cells))
				row.Cells = append(row.Cells, make([]string, added)...)
				row.Cells[column], repeated = cmp.Or(row.Cells[column], above.text), repeated+added+len(above.text)+1
			}
			for ; len(ahead) > 0 && ahead[0].top <= row.Line; ahead = ahead[1:] {
				if m := ahead[0]; m.top == row.Line && m.column < len(row.Cells) {
					spans[m.column] = span{m.bottom, row.Cells[m.column]}
				}
			}
			if row.Line > below && !yield(row, nil) {
				return
			}
		}
	}
}
