package calllog_test

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"callvault/internal/call"
	"callvault/internal/platform/refusal"
	"callvault/internal/provider/calllog"
)

const clean = `site,started_at,from,outcome,wait_s,agent
north,2026-03-04T09:30:00-05:00,+12025550143,answered,0,Zoë
south,2026-03-04T14:05:09-05:00,,abandoned,,
`

func zipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := w.Write([]byte(text)); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func newYork(t *testing.T) *time.Location {
	t.Helper()
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	want := []calllog.Row{{
		Site: "north", StartedAt: time.Date(2026, 3, 4, 14, 30, 0, 0, time.UTC), From: "+12025550143", Agent: "Zoë",
		Direction: call.Inbound, State: call.StateEnded, Outcome: call.Answered, WaitS: new(int32(0)),
	}, {
		Site: "south", StartedAt: time.Date(2026, 3, 4, 19, 5, 9, 0, time.UTC),
		Direction: call.Inbound, State: call.StateEnded, Outcome: call.Abandoned,
	}}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	if err != nil {
		t.Fatal(err)
	}
	header, body, _ := strings.Cut(clean, "\n")
	for name, text := range map[string]string{
		"Clean":          clean,
		"Gzip":           zipped(t, clean),
		"BOM":            "\ufeff" + clean,
		"UTF16WithTabs":  wide,
		"Windows1252":    strings.ReplaceAll(clean, "ë", "\xeb"),
		"CRLF":           strings.ReplaceAll(clean, "\n", "\r\n"),
		"Semicolons":     "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
		"Spaces":         strings.ReplaceAll(clean, ",", " , "),
		"Title":          "Calls for \"March\n\n" + clean,
		"BlankRows":      strings.ReplaceAll(clean, "\n", "\n,,,,,\n\n"),
		"RepeatedHeader": clean + header,
		"HeaderSpelling": "SITE,Started At,From,Outcome,Wait (s),Agent,Notes\n" + body,
		"OtherWords":     strings.NewReplacer(",,abandoned,", ",Anonymous,Abandoned,N/A", "+12025550143", "'+1 (202) 555-0143").Replace(clean),
		"PlusDropped":    strings.ReplaceAll(clean, "+1", "1"),
		"TotalRow":       clean + "Total,,,,0,\n",
		"TotalLabelLast": clean + ",,,,0,Grand total:\n",
		"Padding":        strings.ReplaceAll(clean, "Zoë", "\u00a0Zoë\x00"),
	} {
		t.Run(name, func(t *testing.T) {
			got, err := calllog.Read(strings.NewReader(text), calllog.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(calllog.Row{}, "Line")); diff != "" {
				t.Errorf("rows (-want +got):\n%s", diff)
			}
		})
	}
}

func TestSpellingsOfATime(t *testing.T) {
	want := time.Date(2026, 3, 4, 19, 30, 0, 0, time.UTC)
	for _, text := range []string{
		"2026-03-04 14:30", "2026/3/4 14:30:00.000", "2026-03-04 19:30:00+00", "2026-03-04 19:30:00 UTC", "20260304T193000Z",
		"3/4/2026 2:30 PM", "03/04/26 2:30:00\u202fp.m.", "4-Mar-26 14:30 EST", "March 4th, 2026 at 2:30pm",
		"Wed, 04 Mar 2026 20:30:00 +0100", "1772652600", "1772652600000", "46085.604167",
		"2026-03-04 14:30:00 2026-03-04 14:30:00", "2026-03-04 14:30:00 14:30:00",
	} {
		rows, err := calllog.Read(strings.NewReader("started_at;outcome\n"+text+";menu"),
			calllog.Options{Zone: newYork(t), DateOrder: calllog.MonthFirst})
		if err != nil || !rows[0].StartedAt.Equal(want) {
			t.Errorf("%q read as %v, %v; want %v", text, rows, err, want)
		}
	}
}

func TestAnOffsetBesideATimeHoldsHoweverTheTimeIsSpelled(t *testing.T) {
	read := func(cells string) ([]calllog.Row, error) {
		return calllog.Read(strings.NewReader("site,outcome,started_at,utc_offset\nnorth,missed,"+cells+"\n"), calllog.Options{Zone: newYork(t)})
	}
	want := time.Date(2026, 3, 24, 17, 0, 0, 0, time.UTC)
	for _, cells := range []string{
		"2026-03-24 12:00:00,UTC-05:00", "3/24/2026 12:00,UTC-05:00", "24.03.2026 12:00:00,-5", "46105.5,UTC-05:00",
		"2026-03-24T17:00:00Z,UTC-05:00", "2026-03-24 13:00:00,",
	} {
		if rows, err := read(cells); err != nil || !rows[0].StartedAt.Equal(want) {
			t.Errorf("%s gives %v, %v", cells, rows, err)
		}
	}
	if _, err := read("2026-03-24 12:00:00,Central"); err == nil || !strings.Contains(err.Error(), "write that like UTC-05:00") {
		t.Errorf("an offset that cannot be read gives %v", err)
	}
}

func TestOneDateSettlesTheOrderOfTheRest(t *testing.T) {
	rows, err := calllog.Read(strings.NewReader("started_at,outcome\n03/04/2026 09:00Z,menu\n13/04/2026 09:00Z,menu"), calllog.Options{})
	if err != nil || rows[0].StartedAt.Month() != time.April {
		t.Errorf("got %v, %v; want 3 April first", rows, err)
	}
}

func TestSpellingsOfADuration(t *testing.T) {
	for _, text := range []string{"1083", "1083 s", "1083.0", "1082,6", "1,083", "1 083", "1,083.00", "1.083,00", "18:03", "0:18:03", "00:18:02.6", "18m 3s", "18 min 3 sec", "0h18m03s", "18 minutes, 3 seconds"} {
		rows, err := calllog.Read(strings.NewReader("started_at,outcome,talk_s\n2026-03-04T09:30:00Z,answered,\""+text+`"`), calllog.Options{})
		if err != nil || *rows[0].TalkS != 1083 {
			t.Errorf("%q read as %v, %v; want 1083", text, rows, err)
		}
	}
}

func TestARegionCompletesNationalNumbers(t *testing.T) {
	rows, err := calllog.Read(strings.NewReader(strings.ReplaceAll(clean, "+1202", "(202) ")), calllog.Options{Region: "us"})
	if err != nil || rows[0].From != "+12025550143" {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestADoubtfulLineIsNamedWithItsCure(t *testing.T) {
	const at = "2026-03-04T09:30:00Z"
	zoned := calllog.Options{Zone: newYork(t)}
	for name, tc := range map[string]struct {
		line string
		opts calllog.Options
		want string
	}{
		"NoZone":         {line: "2026-03-04 09:30;menu", want: "--tz"},
		"DayOrMonth":     {line: "03/04/2026 09:30;menu", opts: zoned, want: "--date-order dmy"},
		"WrongOrder":     {line: "03/14/2026 09:30Z;menu", opts: calllog.Options{DateOrder: calllog.DayFirst}, want: "read as dmy"},
		"RepeatedHour":   {line: "2026-11-01 01:30;menu", opts: zoned, want: "happened twice"},
		"SkippedHour":    {line: "2026-03-08 02:30;menu", opts: zoned, want: "check --tz"},
		"OtherZone":      {line: "2026-03-04 09:30 PST;menu", opts: zoned, want: "check --tz"},
		"NoTimeOfDay":    {line: "2026-03-04;menu", opts: zoned, want: "time of day"},
		"NoOutcome":      {line: at, want: "outcome is empty"},
		"StrangeOutcome": {line: at + ";lost", want: "abandoned"},
		"Thousands":      {line: at + ";menu;1.083", want: "thousands or decimals"},
		"PartOfADay":     {line: at + ";menu;0.001446759", want: "h:mm:ss"},
		"Negative":       {line: at + ";menu;-4", want: "whole seconds"},
		"SlippedColumn":  {line: at + ";menu;+12025550143", want: "wait_s"},
		"NationalNumber": {line: at + ";menu;;2025550143", want: "--region"},
		"RoundedNumber":  {line: at + ";menu;;1.20256E+10", want: "lost digits"},
		"ExtraCell":      {line: at + ";menu;;;x", want: "5 cells"},
		"OpenQuote":      {line: at + `;"menu`, want: "quote"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := calllog.Read(strings.NewReader("Title\nstarted_at;outcome;wait_s;from\n\n"+tc.line+"\n"), tc.opts)
			if err == nil || !strings.HasPrefix(err.Error(), "line 4") || !strings.Contains(err.Error(), tc.want) {
				t.Fatalf("got %v; want line 4 and %q", err, tc.want)
			}
			if strings.Contains(err.Error(), "5550143") {
				t.Errorf("the message holds a caller's number: %v", err)
			}
		})
	}
}

func TestACallIsNotTakenForATotalByItsSitesName(t *testing.T) {
	const header = "site,started_at,outcome\n"
	if rows, err := calllog.Read(strings.NewReader(header+"Total Care,4 Mar 2026 09:30Z,missed\nTotal Care,Mar 4 2026 09:31Z,missed"), calllog.Options{}); len(rows) != 2 {
		t.Errorf("got %v, %v", rows, err)
	}
	if _, err := calllog.Read(strings.NewReader(header+"Total Care,,missed"), calllog.Options{}); err == nil {
		t.Error("a call with no start was passed over")
	}
}

func TestALiveCallNeedsNoOutcome(t *testing.T) {
	rows, err := calllog.Read(strings.NewReader("started_at,state,outcome\n2026-03-04T09:30:00Z,waiting,"), calllog.Options{})
	if err != nil || !rows[0].Live() {
		t.Errorf("got %v, %v; want a live call", rows, err)
	}
}

func TestWhatIsNotAWholeLogIsRefused(t *testing.T) {
	whole := zipped(t, clean)
	for name, text := range map[string]string{
		"Empty":       "",
		"NoHeader":    "a,b\n1,2\n",
		"NoOutcome":   "site,started_at\n",
		"ColumnTwice": "started_at,outcome,Outcome\n",
		"CutShort":    whole[:len(whole)-12],
	} {
		if _, err := calllog.Read(strings.NewReader(text), calllog.Options{}); err == nil {
			t.Errorf("%s was read", name)
		}
	}
	huge := strings.NewReader(clean + strings.Repeat("\n", 8_000_000))
	if _, err := calllog.Read(huge, calllog.Options{}); !refusal.Is(err, refusal.KindTooLarge) {
		t.Errorf("an oversized log gave %v", err)
	}
}

func TestCallersAreReadAsAProviderWouldGiveThem(t *testing.T) {
	for text, want := range map[string]string{
		"+266696687": "", "+737 874 2833": "", "sip:anonymous@anonymous.invalid": "", "No Caller ID": "", "PRIVATE NUMBER": "", "Number withheld": "",
		"＋１ ３１２－５５５－０１４２": "+13125550142", "tel:+13125550142": "+13125550142", "sip:+13125550142@pbx.example.com": "+13125550142",
		"sip:desk@pbx.example.com": "sip:desk@pbx.example.com", "Private Clinic": "Private Clinic",
	} {
		rows, err := calllog.Read(strings.NewReader("site,started_at,outcome,from\nnorth,2026-03-02T09:00:00Z,missed,"+text), calllog.Options{})
		if err != nil || rows[0].From != want {
			t.Errorf("%q was read as %+v, %v; want %q", text, rows, err, want)
		}
	}
}
