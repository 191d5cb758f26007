package calllog_test

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/provider/calllog"
)

func wholeRow() calllog.Row {
	start := time.Date(2026, time.March, 3, 11, 10, 0, 250e6, time.UTC)
	return calllog.Row{
		Line: 2, ID: "id", Source: "main", ProviderCallID: "CA1", Site: "north", Queue: `Front, "desk"`,
		Direction: call.Inbound, From: "+13125550142", To: "+12025550100", State: call.StateEnded, Outcome: call.Answered,
		Inferred: true, Agent: "Zoë", StartedAt: start, AnsweredAt: start.Add(25 * time.Second), EndedAt: start.Add(115 * time.Second),
		WaitS: call.Seconds(0), TalkS: call.Seconds(90), TotalS: call.Seconds(115), Recovered: true,
	}
}

func written(t *testing.T, rows ...calllog.Row) string {
	t.Helper()
	var out bytes.Buffer
	w := calllog.NewWriter(&out)
	for _, row := range rows {
		if err := w.Write(row); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWrittenLogReadsBack(t *testing.T) {
	live := calllog.Row{Line: 3, Direction: call.Outbound, State: call.StateWaiting, StartedAt: wholeRow().StartedAt}
	want := []calllog.Row{wholeRow(), live}
	text := written(t, want...)
	if !strings.HasPrefix(text, "\ufeffid,source,") || strings.Count(text, "\r\n") != 3 {
		t.Errorf("want a byte order mark and three CRLF lines: %q", text)
	}
	got, err := calllog.Read(strings.NewReader(text), calllog.Options{})
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestWriteGuardsFormulas(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1+1": "'+1+1", "-": "'-", "+": "'+", "@SUM(A1)": "'@SUM(A1)", "\t=1": "'\t=1", " =1": "' =1", "＝1": "' ＝1",
		"'=1": "''=1", "''": "'''", "'t Hart": "'t Hart", "'": "'", "a=b": "a=b", "+12025550100": "+12025550100",
		"a;=1;@b": "a;'=1;'@b", `a;" -1`: `a;'" -1`, "a;'=1": "a;''=1", "a;'b": "a;'b", "sip:a@b;user=c": "sip:a@b;user=c", "N/A": "' N/A", "null": "' null",
	} {
		row := wholeRow()
		row.Source, row.ProviderCallID, row.Queue, row.From, row.To, row.Agent = text, text, text, text, text, text
		log := written(t, row)
		records, err := csv.NewReader(strings.NewReader(log)).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for i, column := range calllog.Columns {
			if slices.Contains([]string{"source", "provider_call_id", "queue", "from", "to", "agent"}, column) && records[1][i] != want {
				t.Errorf("%s %q was written as %q, want %q", column, text, records[1][i], want)
			}
		}
		back, err := calllog.Read(strings.NewReader(log), calllog.Options{})
		if err != nil || back[0].Agent != strings.TrimSpace(text) {
			t.Errorf("%q read back as %+v, %v", text, back, err)
		}
	}
}

func TestAbandonedLogIsRefused(t *testing.T) {
	var out bytes.Buffer
	w := calllog.NewWriter(&out)
	if err := w.Write(wholeRow()); err != nil {
		t.Fatal(err)
	}
	w.Abandon()
	if rows, err := calllog.Read(&out, calllog.Options{}); err == nil {
		t.Errorf("read %d rows as a whole log", len(rows))
	}
}
