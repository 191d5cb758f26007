package table

import (
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Without it, Excel reads UTF-8 in the computer's own code page.
const byteOrderMark = "\ufeff"

// Writer writes CSV that a spreadsheet opens safely, and whose cells Clean gives back.
// It buffers, and a failure to write is reported by every later call.
type Writer struct {
	csv   *csv.Writer
	cells []string
}

// NewWriter begins a table with its header.
func NewWriter(w io.Writer, header []string) *Writer {
	out := csv.NewWriter(w)
	out.UseCRLF = true
	_ = out.Write(slices.Concat([]string{byteOrderMark + header[0]}, header[1:])) // It only reaches the buffer.
	return &Writer{csv: out}
}

// Write adds a row. No cell of it can run as a formula.
func (w *Writer) Write(cells []string) error {
	w.cells = w.cells[:0]
	for _, cell := range cells {
		w.cells = append(w.cells, guard(cell))
	}
	return w.csv.Write(w.cells)
}

// Close writes what is still buffered.
func (w *Writer) Close() error {
	w.csv.Flush()
	return w.csv.Error()
}

// Where the decimal mark is a comma, Excel opens a file by cutting its lines at
// semicolons, in quotes or not. So what follows one may begin a cell too.
var (
	innerFormula = regexp.MustCompile(`;('*["\s\pZ]*[-=+@＝＋－＠])`)
	innerGuard   = regexp.MustCompile(`;'('*["\s\pZ]*[-=+@＝＋－＠])`)
)

// guard puts an apostrophe before text that a spreadsheet would run. Strangers
// choose some of it, so any text may be hostile.
func guard(text string) string {
	if strings.Contains(text, ";") {
		text = innerFormula.ReplaceAllString(text, ";'$1")
	}
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case text == "" || isE164(text):
		return text
	case strings.ContainsRune("=+-@", first) || unicode.IsSpace(first) || unicode.IsControl(first):
		return "'" + text
	case strings.ContainsRune("＝＋－＠", first):
		// Some East Asian spreadsheets run these too. The space lets Clean know the apostrophe for ours.
		return "' " + text
	case isPlaceholder(text):
		return "' " + text // or Clean would take the name for an empty cell
	case first == '\'' && len(text) > 1 && strings.ContainsRune("=+-@ '", rune(text[1])):
		return "'" + text // or Clean would take the text's own apostrophe off
	}
	return text
}

func isE164(text string) bool {
	digits, plus := strings.CutPrefix(text, "+")
	return plus && len(digits) >= 2 && len(digits) <= 15 && strings.Trim(digits, "0123456789") == ""
}
