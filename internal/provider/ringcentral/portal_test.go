package ringcentral_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/internal/provider/calllog"
	"callvault/internal/provider/ringcentral"
)

var portal = ringcentral.Provider{}.Info().Logs

func TestAnExtensionIsPartedFromItsOwnerAtAnyDash(t *testing.T) {
	for _, dash := range []string{"-", "–", "—"} {
		log, err := calllog.ReadAny(strings.NewReader("Type,Direction,From,To,Extension,Date,Time,Action,Action Result,Duration\n"+
			"Voice,Outgoing,+12025550100,+12025550143,410 "+dash+" Desk,2026-03-04,09:30 UTC,VoIP Call,Call connected,0:01:00"), calllog.Options{Layouts: portal})
		if err != nil || log.Rows[0].Extension != "410" || log.Rows[0].Agent != "Desk" {
			t.Errorf("%s: got %+v, %v", dash, log.Rows, err)
		}
	}
}

const portalHeader = "Type,Direction,From,To,Extension,Date,Time,Action,Action Result,Duration\n"

// told reads a portal log, and sums up each of its calls that is no repeat.
func told(t *testing.T, text, region string) (calls []string) {
	t.Helper()
	log, err := calllog.ReadAny(strings.NewReader(text), calllog.Options{Zone: time.UTC, Region: region, Layouts: portal})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range log.Rows {
		if !r.Repeat {
			calls = append(calls, fmt.Sprintf("%s %s>%s %s %d s%s", r.Direction, r.From, r.To, r.Outcome, *r.TotalS, map[bool]string{true: " blocked"}[r.Blocked]))
		}
	}
	return calls
}

func TestThePortalsLinesMakeTheRightCalls(t *testing.T) {
	file := func(name string) string {
		text, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	// Each line is its type, direction, from, to, minute, action, result and duration.
	lines := func(each ...string) string {
		text := portalHeader
		for _, line := range each {
			c := strings.Split(strings.NewReplacer("P", "(202) 555-0163", "L", "(202) 555-0100").Replace(line), ",")
			text += fmt.Sprintf("%s,%s,%s,%s,4 - Desk 1,2026-03-02,14:%s,%s\n", c[0], c[1], c[2], c[3], c[4], strings.Join(c[5:], ","))
		}
		return text
	}
	const (
		in, out  = "inbound +12025550163>+12025550100 ", "outbound +12025550100>+12025550163 "
		taken    = "Voice,Incoming,P,L,08,phone call,Accepted,0:02:10"
		desk     = ",Outgoing,P,,08,voip call,Call connected,0:02:06"
		clicked  = "Voice,Outgoing,L,P,08,RingOut Web,Call connected,0:02:00"
		offline  = "Voice,Outgoing,P,4,08,voip call,ip phone offline,0:00:00"
		misdials = "outbound +12025550100>"
	)
	for name, tt := range map[string]struct {
		text string
		want []string
	}{
		"a misdial":           {file("rc-csv-misdial.csv"), []string{"inbound +12025550160>+12025550100 answered 502 s", misdials + "202555016200 missed 4 s"}},
		"no area code":        {lines("Voice,Outgoing,L,555-0162,08,voip call,No Answer,0:00:04"), []string{misdials + "5550162 missed 4 s"}},
		"click-to-call":       {file("rc-csv-ringout-pair.csv"), []string{out + "answered 130 s"}},
		"the desk half first": {lines(taken, desk, strings.Replace(clicked, "08", "09", 1)), []string{out + "answered 120 s"}},
		"a missed call returned at once": {
			lines("Voice,Incoming,P,L,08,phone call,Missed,0:01:50", clicked, taken, desk), []string{in + "missed 110 s", out + "answered 120 s"},
		},
		"the patient rings straight back": {
			lines("Voice,Outgoing,L,P,08,RingOut Web,No Answer,0:00:20", taken, desk), []string{out + "missed 20 s", in + "answered 130 s"},
		},
		"a pick-up from park":        {lines(taken, desk, "Voice,Outgoing,L,*801,10,voip call,Call connected,0:02:00"), []string{in + "answered 130 s"}},
		"a repeated call":            {lines(taken, desk, taken, desk), []string{in + "answered 130 s"}},
		"a repeated click-to-call":   {lines(clicked, taken, desk, clicked, taken, desk), []string{out + "answered 120 s"}},
		"two calls in a minute":      {lines("Voice,Incoming,P,L,08,phone call,Missed,0:00:05", "Voice,Incoming,P,L,08,phone call,Missed,0:00:06"), []string{in + "missed 5 s", in + "missed 6 s"}},
		"headed by an offline phone": {lines(offline, desk), []string{"inbound +12025550163>4 answered 126 s"}},
		"with its arrival as a leg":  {lines(offline, taken[len("Voice"):], desk), []string{in + "answered 130 s"}},
		"missed, whatever connected": {lines("Voice,Incoming,P,L,08,phone call,Missed,0:00:30", ",Outgoing,P,,08,FindMe,Call connected,0:00:09"), []string{in + "missed 30 s"}},
		"blocked":                    {lines("Voice,Incoming,P,L,08,phone call,Blocked,0:00:02"), []string{in + "missed 2 s blocked"}},
	} {
		for _, region := range []string{"US", ""} {
			if got := told(t, tt.text, region); !slices.Equal(got, tt.want) {
				t.Errorf("%s, in %q: got %q, want %q", name, region, got, tt.want)
			}
		}
	}
}
