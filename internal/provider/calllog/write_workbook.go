package calllog

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"callvault/internal/platform/table"
)

// offsetColumn says whose clock a row's times are by, which a workbook's dates cannot.
const offsetColumn = "utc_offset"

var columnWidths = map[string]int{
	"provider_call_id": 24, "site": 14, "queue": 14, "from": 15, "to": 15, "agent": 14,
	"started_at": 19, "answered_at": 19, "ended_at": 19, "agent_name": 20, "queue_name": 20, "patients": 28,
}

// WorkbookWriter is Writer for an .xlsx file. Calls that do not fit in one sheet go on in the next.
type WorkbookWriter struct {
	book    *table.Workbook
	columns []table.Column
}

// NewWorkbookWriter begins a log with its header. Notes are as for NewWriter.
func NewWorkbookWriter(w io.Writer, notes ...string) *WorkbookWriter {
	out := &WorkbookWriter{book: table.NewWorkbook(w)}
	for _, name := range slices.Concat(Columns, nameColumns, []string{offsetColumn}, notes) {
		out.columns = append(out.columns, table.Column{Name: name, Width: columnWidths[name]})
	}
	out.book.Sheet("Calls", out.columns...)
	return out
}

// Write adds a call. Its times are by the clock of its start's zone, as that stood when it began.
func (w *WorkbookWriter) Write(r Row) error {
	_, offset := r.StartedAt.Zone()
	clock, text, seconds := time.FixedZone("", offset), table.Text, table.Int[int32]
	cells := []table.Cell{
		text(r.ID), text(r.Source), text(r.ProviderCallID), text(r.Site), text(r.Queue), text(string(r.Direction)),
		text(r.From), text(r.To), text(string(r.State)), text(string(r.Outcome)), table.Bool(r.Inferred), text(r.Agent),
		table.DateTime(r.StartedAt), table.DateTime(r.AnsweredAt.In(clock)), table.DateTime(r.EndedAt.In(clock)),
		table.Optional(r.WaitS, seconds), table.Optional(r.TalkS, seconds), table.Optional(r.TotalS, seconds),
		table.Bool(r.Settled), table.Bool(r.Recovered), text(r.Coverage), text(r.marksCell()), text(r.AgentName), text(r.QueueName),
		text(strings.Join(r.Patients, "; ")), text(r.StartedAt.Format("UTC-07:00")),
	}
	err := w.book.Row(cells...)
	if errors.Is(err, table.ErrSheetFull) {
		w.book.Sheet("Calls", w.columns...)
		err = w.book.Row(cells...)
	}
	if err != nil {
		return fmt.Errorf("write the workbook: %w", err)
	}
	return nil
}

// Close ends a log that is whole.
func (w *WorkbookWriter) Close() error {
	if err := w.book.Close(); err != nil {
		return fmt.Errorf("write the workbook: %w", err)
	}
	return nil
}

// Abandon has nothing to add: no program opens a workbook that was never closed.
func (w *WorkbookWriter) Abandon() {}

// ownTime reads a time in Callvault's own layout, where a wall clock's reading may have its offset beside it.
func ownTime(c *Cells, column string) time.Time {
	return Cell(c, column, func(text string) (time.Time, error) {
		opts := c.table.Options
		// As the zone, it holds however a spreadsheet has spelled the date since.
		if offset := c.Text(offsetColumn); offset != "" {
			if opts.Zone = offsetZone(offset); opts.Zone == nil {
				return time.Time{}, fmt.Errorf("has %s beside it under %s: write that like UTC-05:00", Quote(offset), offsetColumn)
			}
		}
		return opts.ParseTime(text)
	})
}
