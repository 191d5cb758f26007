package table_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"callvault/internal/platform/refusal"
	"callvault/internal/platform/table"
)

// parts is a workbook's XML by name.
type parts map[string]string

// oneSheet is the least that a workbook can be. Its styles are numbered from 1.
func oneSheet(rows, after string, formats ...string) parts {
	var codes, styles string
	for i, code := range formats {
		codes += fmt.Sprintf(`<numFmt numFmtId="%d" formatCode='%s'/>`, 200+i, code)
		styles += fmt.Sprintf(`<xf numFmtId="%d"/>`, 200+i)
	}
	const main, office = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`, "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	const relationships = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	return parts{
		"_rels/.rels":     relationships + `<Relationship Id="a" Type="` + office + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook ` + main + ` xmlns:r="` + office + `"><workbookPr/><sheets><sheet name="Calls" sheetId="1" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": relationships + `<Relationship Id="a" Type="` + office + `/worksheet" Target="/xl/worksheets/sheet1.xml"/>` +
			`<Relationship Id="b" Type="` + office + `/sharedStrings" Target="sharedStrings.xml"/></Relationships>`,
		"xl/styles.xml":            `<styleSheet ` + main + `><numFmts>` + codes + `</numFmts><cellXfs><xf numFmtId="0"/>` + styles + `</cellXfs></styleSheet>`,
		"xl/sharedStrings.xml":     `<sst><si><r><t>Zo</t></r><r><t>ë_x000D_M</t></r><rPh><t>guide</t></rPh></si></sst>`,
		"xl/worksheets/sheet1.xml": `<worksheet><dimension ref="A1:XFD1048576"/><sheetData>` + rows + `</sheetData>` + after + `</worksheet>`,
	}
}

func (p parts) with(name, content string) parts {
	p[name] = content
	return p
}

// zipped packs the parts, and any more that only declare their size.
func (p parts) zipped(t *testing.T, declared ...*zip.FileHeader) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range p {
		w, err := archive.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = w.Write([]byte(content)) // Close reports a failure.
	}
	for _, header := range declared {
		if _, err := archive.CreateRaw(header); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func firstSheet(t *testing.T, content string) *table.Sheet {
	t.Helper()
	file, err := table.Open(strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(file.Close)
	return file.Sheets[0]
}

func lines(t *testing.T, sheet *table.Sheet, separator rune) (rows []table.Row) {
	t.Helper()
	for row, err := range sheet.Lines(separator, 0) {
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

func TestAWorkbooksCellIsReadByItsValue(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct{ format, cell, want string }{
		{"m/d/yy h:mm", `><v>46085.604224537036</v>`, "2026-03-04 14:30:05"},
		{`[$-409]d\-mmm\-yy;@`, `><v>46085</v>`, "2026-03-04"},
		{"dd/mm/yyyy", `><v>46085.5</v>`, "2026-03-04 12:00:00"},
		{"yyyy-mm-dd hh:mm", `><v>46085</v>`, "2026-03-04 00:00:00"},
		{"yyyy-mm-dd hh:mm:ss.000", `><v>46085.500002893519</v>`, "2026-03-04 12:00:00.25"},
		{"h:mm:ss AM/PM", `><v>0.60416666666666663</v>`, "14:30:00"},
		{"h:mm:ss", `><v>1.4467592592592594E-3</v>`, "0:02:05"},
		{"mm:ss", `><v>1.4467592592592594E-3</v>`, "0:02:05"},
		{"[h]:mm:ss", `><v>1.0625</v>`, "25:30:00"},
		{"h:mm", `><v>8.6805555555555552E-2</v>`, "2:05"},
		{"0.00E+00", `><v>1.2025550143E10</v>`, "12025550143"},
		{"00000000000", `><v>7700900123</v>`, "07700900123"},
		{`0" seconds";[Red]0`, `><v>83</v>`, "83"},
		{"General", `><v>82.599999999999994</v>`, "82.6"},
		{"General", `><v>1.23456789012345E+17</v>`, "1.23456789012345E+17"},
		{"General", `><f>A2+B2</f><v>125</v>`, "125"},
		{"General", `><f>A2+B2</f><v/>`, table.NotCalculated},
		{"General", ` t="str"><f>B2</f><v>north</v>`, "north"},
		{"General", ` t="b"><v>1</v>`, "true"},
		{"General", ` t="s"><v>0</v>`, "Zoë M"},
		{"General", ` t="inlineStr"><is><t>a &amp; b</t></is>`, "a & b"},
		{"yyyy-mm-dd h:mm", ` t="d"><v>2026-03-04T14:30:00Z</v>`, "2026-03-04 14:30:00"},
	} {
		book := oneSheet(`<row r="3"><c r="B3" s="1"`+tc.cell+`</c></row>`, "", tc.format)
		if diff := cmp.Diff([]table.Row{{Line: 3, Cells: []string{"", tc.want}}}, lines(t, firstSheet(t, book.zipped(t)), ',')); diff != "" {
			t.Errorf("%s as %s (-want +got):\n%s", tc.cell, tc.format, diff)
		}
	}
}

func TestDatesMayCountFrom1904(t *testing.T) {
	t.Parallel()
	book := oneSheet(`<row><c s="1"><v>44623.5</v></c><c s="2"><v>0.125</v></c></row>`, "", "m/d/yy h:mm", "h:mm:ss")
	book["xl/workbook.xml"] = strings.Replace(book["xl/workbook.xml"], "<workbookPr/>", `<workbookPr date1904="1"/>`, 1)
	if got := lines(t, firstSheet(t, book.zipped(t)), ',')[0].Cells; !cmp.Equal(got, []string{"2026-03-04 12:00:00", "3:00:00"}) {
		t.Errorf("got %q", got)
	}
}

func TestAMergedCellBelongsToEachRowThatItSpans(t *testing.T) {
	t.Parallel()
	book := oneSheet(`<row r="1"><c><v>1</v></c><c><v>7</v></c></row><row r="2"><c><v>2</v></c></row><row r="3"><c/></row><row r="4"><c><v>4</v></c></row>`,
		`<mergeCells><mergeCell ref="B1:C3"/></mergeCells>`)
	want := []table.Row{{Line: 1, Cells: []string{"1", "7"}}, {Line: 2, Cells: []string{"2", "7"}}, {Line: 4, Cells: []string{"4"}}}
	if diff := cmp.Diff(want, lines(t, firstSheet(t, book.zipped(t)), ',')); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestADamagedLineCostsNoOther(t *testing.T) {
	t.Parallel()
	want := []table.Row{
		{Line: 1, Damaged: true, Text: `x|"cut`}, {Line: 2, Cells: []string{"a", "é"}, Text: "a|é"},
		{Line: 4, Damaged: true}, {Line: 4, Cells: []string{"c", "d|e"}, Text: `c|"d|e"`},
	}
	if diff := cmp.Diff(want, lines(t, firstSheet(t, "x|\"cut\r\na|\xe9\r\rb|\x00\x00c|\"d|e\""), '|')); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAFileThatCannotBeReadIsNamedWithItsCure(t *testing.T) {
	t.Parallel()
	var locked bytes.Buffer
	if err := excelize.NewFile().Write(&locked, excelize.Options{Password: "secret"}); err != nil {
		t.Fatal(err)
	}
	const row = `<row><c><v>1</v></c></row>`
	whole := oneSheet(row, "").zipped(t)
	for want, content := range map[string]string{
		"password":             locked.String(),
		"old format (.xls)":    "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + strings.Repeat("\x00", 600),
		"(.ods)":               parts{"content.xml": "<a/>"}.zipped(t),
		"unzip it":             parts{"calls.csv": "a,b"}.zipped(t),
		"PDF":                  "%PDF-1.7\n",
		"web page":             "<html><table><tr><td>a</td></tr></table></html>",
		"empty":                oneSheet("", "").zipped(t),
		"cut short":            whole[:len(whole)-30],
		"line 1: its XML":      oneSheet("", "").with("xl/worksheets/sheet1.xml", "<worksheet><sheetData>"+row).zipped(t),
		"cell's text is missi": oneSheet(`<row><c t="s"><v>1</v></c></row>`, "").zipped(t),
	} {
		if _, err := table.Open(strings.NewReader(content)); !refusal.Is(err, refusal.KindInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAWorkbookPastALimitIsRefusedWithThatLimit(t *testing.T) {
	t.Parallel()
	declaring := func(name string, size uint64) string {
		book := oneSheet("", "")
		delete(book, name)
		return book.zipped(t, &zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: size})
	}
	long := `<sst><si><t>` + strings.Repeat("x", table.MaxRow/2) + `</t></si></sst>`
	for want, content := range map[string]string{
		"unpacks to more than 512 MiB":  declaring("xl/worksheets/sheet1.xml", table.MaxUnpacked),
		"table of text is over 128 MiB": declaring("xl/sharedStrings.xml", table.MaxSharedStrings+1),
		"styles is over 4 MiB":          declaring("xl/styles.xml", 5<<20),
		"longer than 1 MiB":             oneSheet(`<row><c><v>`+strings.Repeat("1", 2*table.MaxRow)+`</v></c></row>`, "").zipped(t),
		"more than 16,384 cells":        oneSheet(`<row><c r="XFE1"><v>1</v></c></row>`, "").zipped(t),
		"more than 2,000,000 rows":      oneSheet(`<row r="4000000000"><c><v>1</v></c></row>`, "").zipped(t),
		"more than 256 MiB of text":     oneSheet(strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 2*table.MaxSize/table.MaxRow+2), "").with("xl/sharedStrings.xml", long).zipped(t),
	} {
		if _, err := table.Open(strings.NewReader(content)); !refusal.Is(err, refusal.KindTooLarge) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
