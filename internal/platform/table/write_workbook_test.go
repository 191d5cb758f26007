package table_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"callvault/internal/platform/table"
)

func TestAWrittenWorkbookKeepsEachCellsType(t *testing.T) {
	t.Parallel()
	at := time.Date(2026, 3, 4, 23, 30, 5, 0, time.FixedZone("", -5*60*60))
	cases := []struct {
		cell        table.Cell
		shown, read string
	}{
		{table.Text("+442079460018"), "+442079460018", "+442079460018"},
		{table.Text("0123"), "0123", "0123"},
		{table.Text(`=1+1 <&"> _x0041_`), `=1+1 <&"> _x0041_`, `=1+1 <&"> _x0041_`},
		{table.Decimal(math.NaN()), "", ""},
		{table.Optional(nil, table.Percent), "", ""},
		{table.Bool(true), "TRUE", "true"},
		{table.Int(1234), "1234", "1234"},
		{table.Decimal(2.26), "2.3", "2.26"},
		{table.Percent(0.485), "48.5%", "0.485"},
		{table.Duration(25*time.Hour + 5*time.Second), "25:00:05", "25:00:05"},
		{table.Clock(8*time.Hour + 30*time.Minute), "08:30", "8:30"},
		{table.Date(at), "2026-03-04", "2026-03-04"},
		{table.DateTime(time.Time{}), "", ""},
		{table.DateTime(at), "2026-03-04 23:30:05", "2026-03-04 23:30:05"},
	}
	var cells []table.Cell
	var shown, read []string
	var columns []table.Column
	for _, tc := range cases {
		cells, shown, read, columns = append(cells, tc.cell), append(shown, tc.shown), append(read, tc.read), append(columns, table.Column{Name: "a"})
	}
	var file bytes.Buffer
	book := table.NewWorkbook(&file)
	book.Sheet("Calls", columns...)
	_ = book.Row(cells...) // Close reports a failure.
	for _, name := range []string{"calls", "'A/B & C'", strings.Repeat("é", 40)} {
		book.Sheet(name, table.Column{Name: "Site"})
	}
	if err := book.Close(); err != nil {
		t.Fatal(err)
	}

	if diff := cmp.Diff(read, lines(t, firstSheet(t, file.String()), ',')[1].Cells); diff != "" {
		t.Errorf("read again (-want +got):\n%s", diff)
	}
	other, err := excelize.OpenReader(&file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"Calls", "calls (2)", "A B & C", strings.Repeat("é", 31)}, other.GetSheetList()); diff != "" {
		t.Errorf("sheets (-want +got):\n%s", diff)
	}
	rows, err := other.GetRows("Calls")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(shown, rows[1]); diff != "" {
		t.Errorf("shown (-want +got):\n%s", diff)
	}
	if panes, err := other.GetPanes("Calls"); err != nil || !panes.Freeze {
		t.Errorf("the header is not frozen: %+v, %v", panes, err)
	}
}

func TestASheetTakesNoMoreRowsThanExcelHas(t *testing.T) {
	t.Parallel()
	book := table.NewWorkbook(io.Discard)
	book.Sheet("Calls", table.Column{Name: "a"})
	rows := 0
	for book.Row() == nil {
		rows++
	}
	if err := book.Row(); rows != 1_048_575 || !errors.Is(err, table.ErrSheetFull) || book.Close() != nil {
		t.Errorf("%d rows, and then %v", rows, err)
	}
}
