package exporter

import (
	"io"

	"callvault/internal/insight/report"
	"callvault/internal/platform/table"
	"callvault/internal/provider/calllog"
)

// Format is a kind of file, by the ending of its name.
type Format string

// The formats.
const (
	CSV      Format = ".csv"
	Workbook Format = ".xlsx"
)

// MediaType is the format's Content-Type.
func (f Format) MediaType() string {
	if f == Workbook {
		return table.WorkbookType
	}
	return "text/csv; charset=utf-8"
}

// Log is a file that is being written.
type Log interface {
	Write(calllog.Row) error
	Close() error
	// Abandon leaves the file so that nobody takes it for whole.
	Abandon()
}

// noteStretches keeps the note of gaps inside what a spreadsheet's cell holds.
const noteStretches = 300

// NewLog begins the file. Its header names the days on which calls may be missing, if there are any.
func (e *Export) NewLog(w io.Writer, format Format) Log {
	var notes []string
	if gaps := e.Days(report.Gap); len(gaps) > 0 {
		notes = append(notes, "Calls may be missing on: "+List(gaps, noteStretches))
	}
	if format == Workbook {
		return calllog.NewWorkbookWriter(w, notes...)
	}
	return calllog.NewWriter(w, notes...)
}
