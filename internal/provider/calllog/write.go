package calllog

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Without it, Excel reads UTF-8 in the computer's own code page.
const byteOrderMark = "\ufeff"

// Writer writes a log that Read takes back and that a spreadsheet opens safely.
// It buffers, and a failure to write is reported by every later call.
type Writer struct {
	csv        *csv.Writer
	underNotes []string // empty cells
}

// NewWriter begins a log with its header. Each note heads an empty column after the
// others: there it is never counted as a call, and even a log with no calls can carry it.
func NewWriter(w io.Writer, notes ...string) *Writer {
	out := csv.NewWriter(w)
	out.UseCRLF = true
	_ = out.Write(slices.Concat([]string{byteOrderMark + Columns[0]}, Columns[1:], notes)) // It only reaches the buffer.
	return &Writer{csv: out, underNotes: make([]string, len(notes))}
}

// Write adds a call, with its cells in the order of Columns.
func (w *Writer) Write(r Row) error {
	err := w.csv.Write(append([]string{
		guard(r.ID), guard(r.Source), guard(r.ProviderCallID), guard(r.Site), guard(r.Queue), string(r.Direction),
		guard(r.From), guard(r.To), string(r.State), string(r.Outcome), strconv.FormatBool(r.Inferred), guard(r.Agent),
		timeCell(r.StartedAt), timeCell(r.AnsweredAt), timeCell(r.EndedAt),
		secondsCell(r.WaitS), secondsCell(r.TalkS), secondsCell(r.TotalS),
		strconv.FormatBool(r.Settled), strconv.FormatBool(r.Recovered), guard(r.Coverage), r.marksCell(),
	}, w.underNotes...))
	if err != nil {
		return fmt.Errorf("write the log: %w", err)
	}
	return nil
}

// Close ends a log that is whole.
func (w *Writer) Close() error {
	w.csv.Flush()
	if err := w.csv.Error(); err != nil {
		return fmt.Errorf("write the log: %w", err)
	}
	return nil
}

// Abandon ends a log that is not whole with a line that says so. A person sees
// it in a spreadsheet, and Read refuses it.
func (w *Writer) Abandon() {
	_ = w.csv.Write([]string{"INCOMPLETE: this export failed part of the way through. Export it again."}) // The reader may be gone.
	w.csv.Flush()
}

// Where the decimal mark is a comma, Excel opens a file by cutting its lines at
// semicolons, in quotes or not. So what follows one may begin a cell too.
var (
	innerFormula = regexp.MustCompile(`;('*["\s\pZ]*[-=+@＝＋－＠])`)
	innerGuard   = regexp.MustCompile(`;'('*["\s\pZ]*[-=+@＝＋－＠])`)
)

// guard puts an apostrophe before text that a spreadsheet would run. Callers
// choose their own SIP names, so any text may be hostile.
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
		// Some East Asian spreadsheets run these too. The space lets Read know the apostrophe for ours.
		return "' " + text
	case isPlaceholder(text):
		return "' " + text // or Read would take the name for an empty cell
	case first == '\'' && len(text) > 1 && strings.ContainsRune("=+-@ '", rune(text[1])):
		return "'" + text // or Read would take the text's own apostrophe off
	}
	return text
}

func isE164(text string) bool {
	digits, plus := strings.CutPrefix(text, "+")
	return plus && len(digits) >= 2 && len(digits) <= 15 && strings.Trim(digits, "0123456789") == ""
}

func timeCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

func secondsCell(seconds *int32) string {
	if seconds == nil {
		return ""
	}
	return strconv.Itoa(int(*seconds))
}
