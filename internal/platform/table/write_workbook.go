package table

import (
	"archive/zip"
	"bufio"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"callvault/internal/platform/refusal"
)

// WorkbookType is the media type of an .xlsx file.
const WorkbookType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

// MaxSheetRows is how many rows Excel has room for below a header.
const MaxSheetRows = excelize.TotalRows - 1

// ErrSheetFull is returned for a row past MaxSheetRows. The workbook is still good, and may go on in another sheet.
var ErrSheetFull = refusal.TooLarge("a sheet in Excel holds at most %d rows: choose a shorter period, or download CSV", MaxSheetRows)

const (
	mainNamespace   = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	officeNamespace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	packageSchemas  = "http://schemas.openxmlformats.org/package/2006/"
)

// Column heads one column of a sheet.
type Column struct {
	Name  string
	Width int  // in characters; it is never narrower than its name
	Text  bool // what a person types into its empty cells stays text too, as a phone number must
}

// Workbook writes an .xlsx file as its rows come, in constant memory. It does not use excelize's writer,
// which sends nothing before the last row, and keeps the rows meanwhile in the system's temporary folder.
// A failure is reported by every later call, so it is enough to check Close.
type Workbook struct {
	zip     *zip.Writer
	out     *bufio.Writer
	sheets  []string
	letters []string // of the open sheet's columns
	rows    int      // in the open sheet, with its header
	err     error
}

// NewWorkbook begins a workbook. It needs at least one Sheet, and is not a whole file before Close.
func NewWorkbook(w io.Writer) *Workbook { return &Workbook{zip: zip.NewWriter(w)} }

// Sheet ends the sheet before, and begins one whose header stays in view. A name that Excel would refuse is mended.
func (b *Workbook) Sheet(name string, columns ...Column) {
	b.endSheet()
	b.sheets, b.letters, b.rows = append(b.sheets, b.freeName(name)), nil, 0
	b.part(fmt.Sprintf("xl/worksheets/sheet%d.xml", len(b.sheets)), `<worksheet xmlns="`+mainNamespace+`"><sheetViews><sheetView workbookViewId="0">`+
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>`)
	if len(columns) == 0 || len(columns) > MaxColumns {
		b.err = cmp.Or(b.err, fmt.Errorf("a sheet cannot have %d columns", len(columns)))
	}
	header := make([]Cell, len(columns))
	for i, c := range columns {
		letters, _ := excelize.ColumnNumberToName(i + 1) // Too many columns have failed above.
		b.letters, header[i] = append(b.letters, letters), Cell{style: headerStyle, text: c.Name}
		blank, width := emptyStyle, min(max(c.Width, utf8.RuneCountInString(c.Name), 10)+2, excelize.MaxColumnWidth)
		if c.Text {
			blank = textStyle
		}
		b.write(fmt.Sprintf(`<col min="%d" max="%[1]d" width="%d" style="%d" customWidth="1"/>`, i+1, width, blank))
	}
	b.write("</cols><sheetData>")
	_ = b.Row(header...) // A failure is kept.
}

// Row adds a row to the open sheet. It may have fewer cells than there are columns.
func (b *Workbook) Row(cells ...Cell) error {
	if len(cells) > len(b.letters) {
		b.err = cmp.Or(b.err, fmt.Errorf("a row has %d cells, and its sheet %d columns", len(cells), len(b.letters)))
	}
	if b.err != nil {
		return b.err
	}
	if b.rows > MaxSheetRows {
		return ErrSheetFull
	}
	b.rows++
	row := strconv.Itoa(b.rows)
	b.write(`<row r="`, row, `">`)
	for i, c := range cells {
		if c.style == emptyStyle {
			continue
		}
		b.write(`<c r="`, b.letters[i], row, `" s="`, strconv.Itoa(int(c.style)))
		if c.style == boolStyle {
			b.write(`" t="b`)
		}
		switch {
		case c.style != textStyle && c.style != headerStyle:
			b.write(`"><v>`, strconv.FormatFloat(c.number, 'f', -1, 64), `</v></c>`)
		case strings.TrimSpace(c.text) != c.text:
			b.write(`" t="inlineStr"><is><t xml:space="preserve">`, xmlText(c.text), `</t></is></c>`)
		default:
			b.write(`" t="inlineStr"><is><t>`, xmlText(c.text), `</t></is></c>`)
		}
	}
	b.write("</row>")
	return b.err
}

// Close ends the file. After a failure it leaves the file unfinished, so that nothing opens it as if it were whole.
func (b *Workbook) Close() error {
	if len(b.sheets) == 0 {
		return errors.New("a workbook needs a sheet")
	}
	b.endSheet()
	const kind = "application/vnd.openxmlformats-officedocument.spreadsheetml."
	var sheets, links, types strings.Builder
	for i, name := range b.sheets {
		fmt.Fprintf(&sheets, `<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, xmlText(name), i+1)
		fmt.Fprintf(&links, `<Relationship Id="rId%d" Type="%s/worksheet" Target="worksheets/sheet%[1]d.xml"/>`, i+1, officeNamespace)
		fmt.Fprintf(&types, `<Override PartName="/xl/worksheets/sheet%d.xml" ContentType="%sworksheet+xml"/>`, i+1, kind)
	}
	const relationships = `<Relationships xmlns="` + packageSchemas + `relationships">`
	b.part("xl/styles.xml", stylesXML)
	b.part("xl/workbook.xml", `<workbook xmlns="`+mainNamespace+`" xmlns:r="`+officeNamespace+`"><bookViews><workbookView/></bookViews><sheets>`+sheets.String()+`</sheets></workbook>`)
	b.part("xl/_rels/workbook.xml.rels", relationships+links.String()+`<Relationship Id="rId0" Type="`+officeNamespace+`/styles" Target="styles.xml"/></Relationships>`)
	b.part("_rels/.rels", relationships+`<Relationship Id="rId1" Type="`+officeNamespace+`/officeDocument" Target="xl/workbook.xml"/></Relationships>`)
	b.part("[Content_Types].xml", `<Types xmlns="`+packageSchemas+`content-types">`+
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>`+
		`<Override PartName="/xl/workbook.xml" ContentType="`+kind+`sheet.main+xml"/><Override PartName="/xl/styles.xml" ContentType="`+kind+`styles+xml"/>`+types.String()+`</Types>`)
	if b.flush(); b.err != nil {
		return b.err
	}
	return b.zip.Close()
}

func (b *Workbook) endSheet() {
	if len(b.sheets) > 0 {
		// Without this, Excel marks each phone number as a number that was stored as text by mistake.
		b.write(`</sheetData><ignoredErrors><ignoredError sqref="A1:XFD1048576" numberStoredAsText="1"/></ignoredErrors></worksheet>`)
	}
}

// part begins the next file in the archive.
func (b *Workbook) part(name, start string) {
	if b.flush(); b.err != nil {
		return
	}
	var w io.Writer
	w, b.err = b.zip.Create(name)
	b.out = bufio.NewWriterSize(w, 32<<10)
	b.write(xml.Header, start)
}

func (b *Workbook) flush() {
	if b.err == nil && b.out != nil {
		b.err = b.out.Flush()
	}
}

func (b *Workbook) write(texts ...string) {
	for _, text := range texts {
		if b.err == nil {
			_, b.err = b.out.WriteString(text)
		}
	}
}

var (
	notInSheetName = regexp.MustCompile(`[\[\]:*?/\\\pC]`)
	// Excel reads _x0041_ in any text as the letter A.
	looksEscaped = regexp.MustCompile(`_(x[0-9A-Fa-f]{4})`)
)

// freeName returns a name that Excel allows, and that no sheet has yet. It keeps "History" for itself.
func (b *Workbook) freeName(wanted string) string {
	wanted = notInSheetName.ReplaceAllString(wanted, " ")
	for n, suffix := 2, ""; ; n, suffix = n+1, fmt.Sprintf(" (%d)", n) {
		name := cmp.Or(strings.Trim(cut(wanted, excelize.MaxSheetNameLength-len(suffix)), "' "), "Sheet") + suffix
		if same := func(other string) bool { return strings.EqualFold(name, other) }; !same("History") && !slices.ContainsFunc(b.sheets, same) {
			return name
		}
	}
}

// xmlText is text as XML, cut to what a cell holds.
func xmlText(text string) string {
	if text = cut(text, excelize.TotalCellChars); strings.Contains(text, "_x") {
		text = looksEscaped.ReplaceAllString(text, "_x005F_$1")
	}
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // A Builder does not fail.
	return out.String()
}

// cut shortens text to a length in UTF-16, in which Excel counts.
func cut(text string, length int) string {
	if len(text) <= length {
		return text
	}
	for i, r := range text {
		if length -= utf16.RuneLen(r); length < 0 {
			return text[:i]
		}
	}
	return text
}
