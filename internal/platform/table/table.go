// Package table reads and writes rows of cells: separated text such as CSV, and Excel's .xlsx.
// It knows nothing of what they mean. A file is copied to scratch space as it is opened, so its
// rows can be read as often as need be, and only one is in memory at a time.
package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"iter"
	"math"
	"net/http"
	"strings"

	"callvault/internal/platform/refusal"
	"callvault/internal/platform/scratch"
)

// Separators are those that text is commonly split at.
const Separators = ",;\t|"

// File is an open file of tables.
type File struct {
	// Sheets has those that hold anything. Text is one sheet with no name.
	Sheets []*Sheet
	text   scratch.Buffer
}

// Sheet is one table.
type Sheet struct {
	Name   string
	Hidden bool
	Filled int // how many rows of a workbook's sheet hold anything

	text   *io.SectionReader
	merges []merge
}

// Row is the cells of one row, up to its last, as text. From a workbook, a date is written
// like 2026-03-04 or 2026-03-04 09:30:00, a time or a length like 9:30:00, and a number in full.
type Row struct {
	Line  int // where it begins, from 1
	Cells []string
	// Damaged marks a line that could not be split, and has no cells. Only Lines gives those.
	Damaged bool
	// Text is the line before it was split. Only Lines gives it, and only from text.
	Text string
}

// Blank reports whether cells hold nothing but space.
func Blank(cells []string) bool {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			return false
		}
	}
	return true
}

// Open reads r to its end, unzipping it if it is gzipped. The file must be closed.
// An error is a refusal that names the cure, unless it is scratch.ErrDisk.
func Open(r io.Reader) (*File, error) {
	f := &File{}
	err := f.read(r)
	if err == nil && len(f.Sheets) == 0 {
		err = refusal.Invalid("the file is empty, so it has no header: save or download it again")
	}
	if err == nil {
		return f, nil
	}
	f.Close()
	if _, refused := refusal.As(err); refused || errors.Is(err, scratch.ErrDisk) {
		return nil, err
	}
	return nil, refusal.Invalid("the file is damaged or cut short (%w): save or download it again", err)
}

// Close gives back the file's scratch space.
func (f *File) Close() { f.text.Close() }

func (f *File) read(r io.Reader) error {
	in := bufio.NewReader(r)
	start, err := in.Peek(512)
	if bytes.HasPrefix(start, []byte("\x1f\x8b")) {
		var unzipped *gzip.Reader
		if unzipped, err = gzip.NewReader(in); err != nil {
			return err
		}
		in = bufio.NewReader(unzipped)
		start, err = in.Peek(512)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch kind, _, _ := strings.Cut(http.DetectContentType(start), ";"); {
	case kind == "application/zip":
		return f.readWorkbook(in)
	case bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return refuseCompound(in)
	case kind == "application/pdf":
		return refusal.Invalid("the file is a PDF, which has no cells to read: export it again as CSV or as an Excel workbook (.xlsx)")
	case kind == "text/html", kind == "text/xml":
		return refusal.Invalid("the file is a web page or XML, whatever its name says: %s", saveAs)
	case kind == "image/png", kind == "image/jpeg":
		return refusal.Invalid("the file is a picture, which has no cells to read: export it again as CSV or as an Excel workbook (.xlsx)")
	}
	return f.readText(in)
}

const saveAs = "open it in a spreadsheet program, and save it as an Excel workbook (.xlsx) or as CSV"

// refuseCompound names a file in the container that Excel used until 2007, and still uses for encrypted workbooks.
func refuseCompound(r io.Reader) error {
	// The list of its parts, in UTF-16, may be anywhere in it.
	encrypted := []byte(strings.Join(strings.Split("EncryptedPackage", ""), "\x00"))
	block := make([]byte, 1<<20)
	for range MaxSize / len(block) {
		n, err := io.ReadFull(r, block)
		if bytes.Contains(block[:n], encrypted) {
			return refusal.Invalid("the workbook is protected by a password: in Excel, clear it under File, Info, Protect Workbook, and save a copy")
		}
		if err != nil {
			break
		}
	}
	return refusal.Invalid("the file is in Excel's old format (.xls): %s", saveAs)
}

// IsText reports whether the sheet is separated text, and not part of a workbook.
func (s *Sheet) IsText() bool { return s.Name == "" }

// Separators lists those worth trying. A workbook's cells need none, and a comma stands for that.
func (s *Sheet) Separators() string {
	if s.IsText() {
		return Separators
	}
	return ","
}

// Rows yields the rows below a line, and stops at an error. A quoted cell may run over several lines.
func (s *Sheet) Rows(separator rune, below int) iter.Seq2[Row, error] {
	if s.IsText() {
		return s.textRows(separator, below)
	}
	return s.workbookRows(below)
}

// Lines is Rows with each line split by itself, so that a damaged one, or a title with
// an open quote, costs no other. It suits logs, and the search for a header.
func (s *Sheet) Lines(separator rune, below int) iter.Seq2[Row, error] {
	if s.IsText() {
		return s.textLines(separator, below, math.MaxInt)
	}
	return s.workbookRows(below)
}

// Head returns the undamaged rows among the first lines.
func (s *Sheet) Head(separator rune, lines int) (rows []Row, err error) {
	first := s.workbookRows(0)
	if s.IsText() {
		first = s.textLines(separator, 0, lines)
	}
	for row, err := range first {
		if err != nil {
			return nil, err
		}
		if row.Line > lines {
			break
		}
		if !row.Damaged {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// scan reads the sheet's stored text from its start.
func (s *Sheet) scan() *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(s.text, 0, s.text.Size()), 64<<10)
}
