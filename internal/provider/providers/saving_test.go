package providers_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"callvault/internal/practice"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/providers"
)

func readLog(file []byte) (calllog.Log, error) {
	return calllog.ReadAny(bytes.NewReader(file), calllog.Options{
		Zone: time.UTC, Region: "US", DateOrder: calllog.MonthFirst, Layouts: providers.Logs(), Sites: &practice.Directory{},
	})
}

// opened is the cells that a spreadsheet shows for a file.
func opened(t *testing.T, text string) [][]string {
	t.Helper()
	r := csv.NewReader(strings.NewReader(text))
	r.FieldsPerRecord = -1
	rows, err := r.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func savedAsCSV(t *testing.T, text string, separator rune, cell func(string) string) []byte {
	t.Helper()
	var file bytes.Buffer
	w := csv.NewWriter(&file)
	w.Comma, w.UseCRLF = separator, true
	rows := opened(t, text)
	for _, row := range rows {
		for i := range row {
			row[i] = cell(row[i])
		}
	}
	if err := w.WriteAll(rows); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

var quantity = regexp.MustCompile(`^[1-9]\d{0,10}(\.\d*[1-9])?$`)

// savedAsWorkbook stores times and numbers as a spreadsheet does.
func savedAsWorkbook(t *testing.T, text string) []byte {
	t.Helper()
	book := excelize.NewFile()
	for n, row := range opened(t, text) {
		values := make([]any, len(row))
		for i, cell := range row {
			if at, err := time.Parse(time.DateTime, cell); err == nil {
				values[i] = at
			} else if values[i] = cell; quantity.MatchString(cell) {
				values[i], _ = strconv.ParseFloat(cell, 64)
			}
		}
		if err := book.SetSheetRow("Sheet1", "A"+strconv.Itoa(n+1), &values); err != nil {
			t.Fatal(err)
		}
	}
	file, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func waysOfSaving(t *testing.T, text string) map[string][]byte {
	t.Helper()
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	_, _ = z.Write([]byte(text))
	_ = z.Close()
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	same := func(cell string) string { return cell }
	return map[string][]byte{
		"gzipped": zipped.Bytes(), "UTF-16": []byte(wide), "with a byte-order mark": []byte("\ufeff" + text),
		"with blank lines": []byte(strings.ReplaceAll(text, "\n", "\n\n")), "with no last line end": []byte(strings.TrimSpace(text)),
		"on Windows": savedAsCSV(t, text, ',', same), "with semicolons": savedAsCSV(t, text, ';', same), "with tabs": savedAsCSV(t, text, '\t', same),
		"as a workbook": savedAsWorkbook(t, text),
	}
}

// byExcel is what Excel writes to CSV for a cell that it took for a time.
func byExcel(cell string) string {
	if at, err := time.Parse(time.DateTime, cell); err == nil {
		return at.Format("1/2/2006 15:04")
	}
	return cell
}

func TestEveryLayoutReadsTheSameHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	samples, _ := filepath.Glob("../*/testdata/*.*")
	tried := map[calllog.Format]bool{}
	for _, sample := range samples {
		file, _ := os.ReadFile(sample)
		want, err := readLog(file)
		if err != nil {
			continue // It is a webhook or a record.
		}
		tried[want.Format] = true
		text := strings.TrimPrefix(string(file), "\ufeff")
		sameCalls := func(way string, got calllog.Log, err error) {
			noPlace := cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".Line" || p.Last().String() == ".Sheet" }, cmp.Ignore())
			if diff := cmp.Diff(want.Rows, got.Rows, noPlace); err != nil || diff != "" || got.Damaged > 0 {
				t.Errorf("%s %s: %v, %d damaged\n%.2000s", sample, way, err, got.Damaged, diff)
			}
		}
		for way, saved := range waysOfSaving(t, text) {
			got, err := readLog(saved)
			sameCalls(way, got, err)
		}
		if got, err := readLog(savedAsCSV(t, text, ',', byExcel)); err == nil || !strings.Contains(err.Error(), "a spreadsheet drops") {
			sameCalls("by Excel", got, err)
		}
	}
	for _, l := range providers.Logs() {
		if !tried[l.Format] {
			t.Errorf("no sample reads as a %s", l.Title)
		}
	}
}

func TestAnIDThatWasSavedAsAQuantityIsTheSameID(t *testing.T) {
	t.Parallel()
	file, err := os.ReadFile("../asterisk/testdata/master.csv")
	if err != nil {
		t.Fatal(err)
	}
	const id = "1772460000.1"
	for _, saved := range []string{"1772460000,1", "1,772,460,000.1", "1.772.460.000,1", "1 772 460 000,1", "1\u00a0772\u00a0460\u00a0000,1"} {
		if log, err := readLog(bytes.Replace(file, []byte(id), []byte(saved), 1)); err != nil || log.Rows[0].ProviderCallID != id {
			t.Errorf("%s was read as %+v: %v", saved, log.Rows, err)
		}
	}
}
