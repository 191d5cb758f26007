package importer_test

import (
	"strings"
	"testing"

	"callvault/internal/ingest/importer"
)

func TestRowsWithOneIDAreSplitIntoTheirCalls(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	opts := confirming("provider_call_id=No,site=Place,started_at=When,from=Caller,outcome=How,talk_s=Talk", "Y=answered,N=abandoned,R=missed")
	const header = "No,Place,When,Caller,How,Talk\n"
	const file = header + `17,north,2026-02-02 09:05,+13125550141,Y,60
17,south,2026-02-02 09:10,+13125550142,N,
18,north,2026-02-02 10:00,+13125550141,Y,60
18,north,2026-02-02 10:01,+13125550142,N,
19,north,2026-02-02 11:00,,Y,60
19,south,2026-02-02 11:01,,N,
20,north,2026-02-02 12:00,,Y,60
20,north,2026-02-02 12:20,,N,
21,north,2026-02-02 13:00,+13125550141,R,
21,,2026-02-02 13:10,101,Y,60
`
	c.load(file, opts)
	const souths = header + "20,south,2026-02-02 12:02,,R,\n"
	c.load(souths, opts)
	if added := c.load(file, opts).Added + c.load(souths, opts).Added; added != 0 {
		t.Errorf("second imports added %d", added)
	}
	c.wantCalls("",
		"2026-02-02 09:05:00 north inbound +13125550141> answered -/60/-", "2026-02-02 09:10:00 south inbound +13125550142> abandoned -/-/-",
		"2026-02-02 10:00:00 north inbound +13125550141> answered -/60/-", "2026-02-02 10:01:00 north inbound +13125550142> abandoned -/-/-",
		"2026-02-02 11:00:00 north inbound > answered -/60/-", "2026-02-02 11:01:00 south inbound > abandoned -/-/-",
		"2026-02-02 12:00:00 north inbound > answered -/60/-", "2026-02-02 12:02:00 south inbound > missed -/-/-", "2026-02-02 12:20:00 north inbound > abandoned -/-/-",
		"2026-02-02 13:10:00 north inbound 101> answered -/60/-")
}

func TestWithheldCallersAtTwoSitesInOneSecondAreTwoCalls(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	const report = `Call Time,Caller ID,Destination,Trunk,Trunk number,Did,Status,Ringing,Talking,Total Duration,Call Type
2026-03-02T08:00:03,Anonymous,Desk 1 (101),Trunk 1,10000,LINE,Answered,0:00:05,0:01:00,0:01:05,
2026-03-02T09:00:03,Anonymous,Desk 1 (101),Trunk 1,10000,,Answered,0:00:05,0:01:00,0:01:05,
`
	for _, want := range []int{2, 0} {
		for _, site := range [][2]string{{"north", northLine}, {"south", southLine}} {
			if done := c.load(strings.Replace(report, "LINE", site[1], 1), importer.Options{Site: site[0]}); done.Added != want || done.Held != 2-want {
				t.Errorf("%s gave %+v, want %d added", site[0], done.Summary, want)
			}
		}
	}
	if done := c.load(strings.Replace(report, "LINE", southLine, 1), importer.Options{}); done.Added != 0 || len(c.Calls()) != 4 {
		t.Errorf("with no site named, got %+v and %d calls", done.Summary, len(c.Calls()))
	}
}
