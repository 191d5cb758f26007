package calllog_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"callvault/internal/provider/calllog"
)

func FuzzRead(f *testing.F) {
	f.Add(clean, false)
	f.Add("\ufeffSite;Started At;Outcome;wait_s;from\r\nnorth;13/04/2026 08:05;Answered;1,5;(202) 555-0143\r\n", true)
	f.Add("to\tstarted_at\tended_at\toutcome\ttalk_s\tinferred\n+12025550100\t2026-11-01 1:30 AM\t\tmissed\t0:01:05\tyes\n", true)
	f.Add("site,started_at,state,outcome,agent\nnorth,2026-03-03T15:00:00-05:00,waiting,,\"'=a \"\"b\"\"\nc\"\n", false)
	f.Add("\xff\xfes\x00i\x00t\x00e\x00", false)
	f.Add("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03", false)
	f.Fuzz(func(t *testing.T, text string, settled bool) {
		var options calllog.Options
		if settled {
			options = calllog.Options{Zone: newYork(t), Region: "US"}
		}
		rows, err := calllog.Read(strings.NewReader(text), options)
		if err != nil {
			return
		}
		line := 0
		for _, row := range rows {
			negative := func(seconds *int32) bool { return seconds != nil && *seconds < 0 }
			switch {
			case row.Line <= line:
				t.Fatalf("line %d follows line %d", row.Line, line)
			case row.StartedAt.IsZero(), !row.EndedAt.IsZero() && row.EndedAt.Before(row.StartedAt):
				t.Fatalf("no start, or an end before it: %+v", row)
			case row.Outcome == "" && !row.Live():
				t.Fatalf("ended with no outcome: %+v", row)
			case negative(row.WaitS), negative(row.TalkS), negative(row.TotalS):
				t.Fatalf("a negative duration: %+v", row)
			case !utf8.ValidString(row.Site + row.Queue + row.Agent + row.From + row.To + row.ProviderCallID):
				t.Fatalf("not UTF-8: %+v", row)
			}
			line = row.Line
		}
	})
}
