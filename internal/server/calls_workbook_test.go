package server_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"callvault/internal/access/auth"
	"callvault/internal/platform/table"
	"callvault/internal/practice"
	"callvault/internal/provider/calllog"
)

func init() {
	leastRoles["GET /calls.xlsx"], leastRoles["GET /api/v1/calls.xlsx"] = auth.Manager, auth.Manager
	mustShowOtherSites = append(mustShowOtherSites, "GET /calls.xlsx", "GET /api/v1/calls.xlsx")
}

// readable returns a workbook's cells as lines of text, in which a leak can be found, and any other reply as it is.
func (r reply) readable(t testing.TB) string {
	t.Helper()
	if r.header.Get("Content-Type") != table.WorkbookType || r.body == "" {
		return r.body
	}
	book, err := excelize.OpenReader(strings.NewReader(r.body))
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, sheet := range book.GetSheetList() {
		rows, err := book.GetRows(sheet)
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range rows {
			text.WriteString(strings.Join(row, ",") + "\n")
		}
	}
	return text.String()
}

func TestWorkbookHasLocalTimesAndImportsLikeTheCSV(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	if err := c.north.SetZone("America/St_Johns"); err != nil {
		t.Fatal(err)
	}
	c.Change(func(e *practice.Editor) error { return e.ChangeSite(t.Context(), c.north) })
	r := c.admin.get("/api/v1/calls.xlsx")
	for _, want := range []string{",+13125550142,+12025550100,ended,answered,FALSE,Priya,2026-03-03 07:40:00,2026-03-03 07:40:25,", ",UTC-03:30\n"} {
		if text := r.readable(t); !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
	if name := r.header.Get("Content-Disposition"); !strings.HasSuffix(name, `.xlsx"`) {
		t.Errorf("the file is named by %q", name)
	}
	read := func(file string) []calllog.Row {
		rows, err := calllog.Read(strings.NewReader(file), calllog.Options{})
		if err != nil || len(rows) == 0 {
			t.Fatalf("%d rows: %v", len(rows), err)
		}
		for i := range rows {
			rows[i].Sheet = ""
		}
		return rows
	}
	if diff := cmp.Diff(read(c.admin.get("/api/v1/calls.csv").body), read(r.body)); diff != "" {
		t.Errorf("(-CSV +workbook):\n%s", diff)
	}
	c.admin.wantAPIError("calls.xlsx?from=soon", http.StatusBadRequest)
}
