package importer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"callvault/internal/ingest/importer"
)

type sheet struct {
	name   string
	hidden bool
	rows   [][]any
}

func workbook(t *testing.T, sheets ...sheet) string {
	t.Helper()
	book := excelize.NewFile()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, s := range sheets {
		_, err := book.NewSheet(s.name)
		must(err)
		for i, row := range s.rows {
			must(book.SetSheetRow(s.name, fmt.Sprint("A", i+1), &row))
		}
		must(book.SetSheetVisible(s.name, !s.hidden))
	}
	out, err := book.WriteToBuffer()
	must(err)
	return out.String()
}

func TestEverySheetOfAWorkbookIsReadOrNamed(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	header := []any{"Started At", "From", "Outcome", "Talk (s)"}
	logged := func(day int) []any {
		return []any{time.Date(2026, 3, day, 9, 0, 0, 0, time.UTC), 13125550100 + day, "answered", 125 * time.Second}
	}
	done := c.load(workbook(t,
		sheet{name: "Summary", rows: [][]any{{"Started at", "1 March"}, {"Calls", 3}}},
		sheet{name: "north", rows: [][]any{{"Calls in March"}, {}, header, append(logged(2), nil, "a note"), logged(3), {"Total (2 calls)", nil, 2, 250}}},
		sheet{name: "south", rows: [][]any{header, logged(4)}},
		sheet{name: "Old", hidden: true, rows: [][]any{header, logged(5)}},
	), newYork)
	if done.Added != 3 || len(done.AddedBySite) != 2 {
		t.Errorf("got %+v; want 3 calls at 2 sites", done.Summary)
	}
	for _, want := range []string{`"Summary": 2. It has no header`, `"Old": 2. It is hidden`} {
		if notes := strings.Join(done.Notes(), "\n"); !strings.Contains(notes, want) {
			t.Errorf("the notes lack %q:\n%s", want, notes)
		}
	}
	asText := "site,started_at,from,outcome,talk_s\nnorth,2026-03-02T09:00:00-05:00,+13125550102,answered,125\n"
	if again := c.load(asText, importer.Options{}); again.Held != 1 {
		t.Errorf("the same call as CSV gave %+v", again.Summary)
	}
}

func TestASheetThatIsAnExtractOfAnotherAddsNothing(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	header, missed := []any{"site", "started_at", "outcome"}, []any{"north", "2026-03-02 09:00", "missed"}
	all := sheet{name: "All", rows: [][]any{header, missed, missed, {"north", "2026-03-02 09:05", "answered"}}}
	if done := c.load(workbook(t, all, sheet{name: "Missed", rows: [][]any{header, missed, missed}}), newYork); done.Added != 3 || done.Repeated != 2 {
		t.Errorf("got %+v; want 3 added and 2 repeated", done.Summary)
	}
	_, err := c.check(workbook(t, all, sheet{name: "April", rows: [][]any{header, {"west", "2026-03-02 09:00", "missed"}}}), newYork)
	if !strings.HasPrefix(fmt.Sprint(err), `sheet "April", line 2: there is no site`) {
		t.Errorf("got %v", err)
	}
}
