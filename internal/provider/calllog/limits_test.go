package calllog_test

import (
	"fmt"
	"strings"
	"testing"

	"callvault/internal/platform/refusal"
	"callvault/internal/platform/table"
	"callvault/internal/provider/calllog"
)

const (
	shortHeader = "started_at,outcome,agent,notes\n"
	shortRow    = "2026-03-04T09:30:00Z,missed,"
)

func TestALogPastALimitIsRefusedWithThatLimit(t *testing.T) {
	t.Parallel()
	commas := func(n int) string { return strings.Repeat(",", n) }
	for name, tc := range map[string]struct{ text, want string }{
		"LongTitle":      {commas(table.MaxRow+1) + "\n" + shortHeader, "line 1: the row is longer than 1 MiB"},
		"LongLine":       {shortHeader + shortRow + "\r\n" + commas(table.MaxRow+1), "line 3: the row is longer than 1 MiB"},
		"RowOfManyLines": {shortHeader + "\n" + strings.Repeat("\"\n\",", table.MaxRow), "line 3: the row is longer than 1 MiB"},
		"OpenQuote":      {shortHeader + `"` + strings.Repeat(shortRow+"\n", table.MaxRow/10), "every quote is closed"},
		"WideHeader":     {"started_at,outcome" + commas(table.MaxColumns), "line 1: the row has more than 16,384 cells"},
		"WideRow":        {shortHeader + commas(table.MaxColumns), "line 2: the row has more than 16,384 cells"},
		"LongCell":       {shortHeader + shortRow + strings.Repeat("x", calllog.MaxCell+1), "line 2: agent is longer than 4 KiB"},
		"BlankRows":      {shortHeader + strings.Repeat(",\n", 2_000_001), "more than 2,000,000 rows"},
	} {
		if _, err := calllog.Read(strings.NewReader(tc.text), calllog.Options{}); !refusal.Is(err, refusal.KindTooLarge) || !strings.Contains(fmt.Sprint(err), tc.want) {
			t.Errorf("%s: got %.200v, want %q", name, err, tc.want)
		}
	}
}

func TestALogAtTheLimitsIsRead(t *testing.T) {
	t.Parallel()
	longest := shortRow + strings.Repeat("x", calllog.MaxCell) + ","
	longest += strings.Repeat("y", table.MaxRow-len(longest))
	widest := shortRow + strings.Repeat(",", table.MaxColumns-3)
	text := shortHeader + longest + "\n" + widest + strings.Repeat("\n", 2*table.MaxRow) + longest
	rows, err := calllog.Read(strings.NewReader(text), calllog.Options{})
	if err != nil || len(rows) != 3 || len(rows[2].Agent) != calllog.MaxCell {
		t.Errorf("got %d rows and %v", len(rows), err)
	}
}

func TestSixtyMillionCommasAreRefusedWithoutBeingUnzipped(t *testing.T) {
	t.Parallel()
	// Gzip files that are joined end to end unzip as one.
	file := strings.NewReader(zipped(t, shortHeader) + strings.Repeat(zipped(t, strings.Repeat(",", 1_000_000)), 60))
	_, err := calllog.Read(file, calllog.Options{})
	if !strings.Contains(fmt.Sprint(err), "line 2: the row is longer than 1 MiB") || int64(file.Len()) < file.Size()/2 {
		t.Errorf("got %v, with %d of %d bytes unread", err, file.Len(), file.Size())
	}
}
