package calllog

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/platform/table"
)

// Writer writes a log that Read takes back and that a spreadsheet opens safely.
// It buffers, and a failure to write is reported by every later call.
type Writer struct {
	out        *table.Writer
	underNotes []string // empty cells
}

// nameColumns follow Columns in a log that is written.
var nameColumns = []string{"agent_name", "queue_name", "patients"}

// NewWriter begins a log with its header. Each note heads an empty column after the
// others: there it is never counted as a call, and even a log with no calls can carry it.
func NewWriter(w io.Writer, notes ...string) *Writer {
	return &Writer{out: table.NewWriter(w, slices.Concat(Columns, nameColumns, notes)), underNotes: make([]string, len(notes))}
}

// Write adds a call, with its cells in the order of Columns.
func (w *Writer) Write(r Row) error {
	err := w.out.Write(append([]string{
		r.ID, r.Source, r.ProviderCallID, r.Site, r.Queue, string(r.Direction),
		r.From, r.To, string(r.State), string(r.Outcome), strconv.FormatBool(r.Inferred), r.Agent,
		timeCell(r.StartedAt), timeCell(r.AnsweredAt), timeCell(r.EndedAt),
		secondsCell(r.WaitS), secondsCell(r.TalkS), secondsCell(r.TotalS),
		strconv.FormatBool(r.Settled), strconv.FormatBool(r.Recovered), r.Coverage, r.marksCell(), r.AgentName, r.QueueName,
		strings.Join(r.Patients, "; "),
	}, w.underNotes...))
	if err != nil {
		return fmt.Errorf("write the log: %w", err)
	}
	return nil
}

// Close ends a log that is whole.
func (w *Writer) Close() error {
	if err := w.out.Close(); err != nil {
		return fmt.Errorf("write the log: %w", err)
	}
	return nil
}

// Abandon ends a log that is not whole with a line that says so. A person sees
// it in a spreadsheet, and Read refuses it.
func (w *Writer) Abandon() {
	_ = w.out.Write([]string{"INCOMPLETE: this export failed part of the way through. Export it again."}) // The reader may be gone.
	_ = w.out.Close()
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
