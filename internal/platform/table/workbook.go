package table

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"

	"callvault/internal/platform/refusal"
	"callvault/internal/platform/scratch"
)

// workbook is an .xlsx file that is being copied to a File.
//
// Excelize reads its sheets' names, its date system and its styles. The cells are read here, because
// excelize's row iterator does not tell a date from a number, takes damaged XML for the end of
// the sheet, and unpacks to named files that would outlast a crash.
type workbook struct {
	file     *File
	parts    map[string]*zip.File // by name, in lower case
	from1904 bool
	formats  []format // by style
	strings  sharedStrings
	merges   int
}

func (f *File) readWorkbook(r io.Reader) error {
	var packed scratch.Buffer
	defer packed.Close()
	if _, err := io.Copy(&packed, io.LimitReader(r, MaxSize+1)); err != nil {
		return err
	}
	w := workbook{file: f, parts: map[string]*zip.File{}}
	if err := w.listParts(&packed); err != nil {
		return err
	}
	book, err := w.describe()
	if err != nil {
		return err
	}
	defer func() { _ = book.Close() }() // It has no files.
	targets, sharedPart, err := w.relationships()
	if err != nil {
		return err
	}
	if err := w.strings.read(sharedPart); err != nil {
		return err
	}
	for _, listed := range book.WorkBook.Sheets.Sheet {
		part := targets[listed.ID]
		if part == nil || listed.Name == "" {
			return errors.New("a sheet is missing")
		}
		sheet := &Sheet{Name: listed.Name, Hidden: listed.State != "" && listed.State != "visible"}
		if err := w.copySheet(part, sheet); err != nil {
			return fmt.Errorf("sheet %.40q, %w", sheet.Name, err)
		}
		if sheet.Filled > 0 {
			f.Sheets = append(f.Sheets, sheet)
		}
	}
	return nil
}

// listParts goes by the sizes that the parts declare. The zip reader fails at a part that outgrows its own.
func (w *workbook) listParts(packed *scratch.Buffer) error {
	if packed.Size() > MaxSize {
		return refusal.TooLarge("the workbook is over %d MiB, which is the limit: split it into smaller files", MaxSize>>20)
	}
	// The zip reader keeps all of the list in memory, so it is stopped at one far longer than maxParts need.
	list := &limitedReaderAt{packed, maxDescription}
	archive, err := zip.NewReader(list, packed.Size())
	if err != nil {
		return err
	}
	if list.left = 1 << 62; len(archive.File) > maxParts {
		return errManyParts
	}
	var unpacked uint64
	for _, part := range archive.File {
		if unpacked += min(part.UncompressedSize64, MaxUnpacked+1); unpacked > MaxUnpacked {
			return errUnpacked
		}
		w.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	switch {
	case w.parts["xl/workbook.xml"] != nil:
		return nil
	case w.parts["content.xml"] != nil:
		return refusal.Invalid("the file is in OpenDocument's format (.ods): %s", saveAs)
	case w.parts["xl/workbook.bin"] != nil:
		return refusal.Invalid("the file is a binary workbook (.xlsb): %s", saveAs)
	case w.parts["index/document.iwa"] != nil:
		return refusal.Invalid("the file is in Numbers' own format: in Numbers, choose File, Export To, Excel")
	}
	return refusal.Invalid("the file is a zip archive, and not a workbook: unzip it, and use the CSV or .xlsx file inside")
}

type limitedReaderAt struct {
	io.ReaderAt
	left int64
}

func (l *limitedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	if l.left -= int64(len(p)); l.left < 0 {
		return 0, errManyParts
	}
	return l.ReaderAt.ReadAt(p, offset)
}

const relationshipsPart = "xl/_rels/workbook.xml.rels"

// describe opens a copy of the workbook that has no cells.
func (w *workbook) describe() (*excelize.File, error) {
	var outline bytes.Buffer
	out := zip.NewWriter(&outline)
	for _, name := range []string{"_rels/.rels", "xl/workbook.xml", relationshipsPart, "xl/styles.xml"} {
		if part := w.parts[name]; part != nil {
			if max(part.UncompressedSize64, part.CompressedSize64) > maxDescription {
				return nil, errDescription
			}
			part.Name = name
			if err := out.Copy(part); err != nil {
				return nil, err
			}
		}
	}
	if err := out.Close(); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(&outline)
	switch {
	case err != nil:
		return nil, err
	case book.WorkBook == nil || len(book.WorkBook.Sheets.Sheet) == 0:
		return nil, errors.New("it lists no sheets")
	case len(book.WorkBook.Sheets.Sheet) > maxSheets:
		return nil, errManyParts
	}
	w.from1904 = book.WorkBook.WorkbookPr != nil && book.WorkBook.WorkbookPr.Date1904
	w.formats = formatsOf(book)
	return book, nil
}

// relationships finds the parts that the workbook refers to by id, and the one with its shared strings.
func (w *workbook) relationships() (targets map[string]*zip.File, shared *zip.File, err error) {
	targets = map[string]*zip.File{}
	err = eachToken(w.parts[relationshipsPart], func(token xml.Token) error {
		if e, ok := token.(xml.StartElement); ok && e.Name.Local == "Relationship" {
			target := strings.ToLower(attribute(e, "Target"))
			if !path.IsAbs(target) {
				target = path.Join("/xl", target)
			}
			if targets[attribute(e, "Id")] = w.parts[target[1:]]; strings.HasSuffix(attribute(e, "Type"), "/sharedStrings") {
				shared = w.parts[target[1:]]
			}
		}
		return nil
	})
	return targets, shared, err
}
