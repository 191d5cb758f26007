package twilio

import (
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/practice"
)

// twoLines maps two numbers, both of one site.
type twoLines struct{ *practice.Directory }

func (twoLines) SiteOf(p call.Place, _ time.Time) int32 {
	if p.Value == "+12025550100" || p.Value == "+12025550101" {
		return 1
	}
	return call.Unassigned
}

func TestAnOverflowInTwiliosLogIsOneCall(t *testing.T) {
	start := time.Date(2026, 3, 2, 15, 0, 0, 0, time.UTC)
	leg := func(sid, parent, direction, status, to string, from, lasted int32) csvLeg {
		return csvLeg{legRow: legRow{
			SID: sid, Parent: parent, Direction: direction, Status: status, From: "+12025550142", To: to, Forwarded: "+12025550100",
			Start: start.Add(time.Duration(from) * time.Second).Format(time.RFC1123Z), End: start.Add(47 * time.Second).Format(time.RFC1123Z),
			Duration: quotedSeconds(lasted),
		}}
	}
	rows, notCalls, err := foldLegs([]csvLeg{
		leg("CA1", "", "inbound", "completed", "+12025550100", 0, 47), leg("CA2", "CA1", "outbound-dial", "completed", "+12025550101", 0, 45),
		leg("CA3", "", "inbound", "completed", "+12025550101", 1, 46), leg("CA4", "CA3", "outbound-dial", "canceled", "+12025550112", 7, 0),
	}, twoLines{&practice.Directory{}})
	if err != nil || notCalls != 1 || len(rows) != 1 || rows[0].Outcome != call.Abandoned {
		t.Errorf("%+v and %d that are no calls: %v", rows, notCalls, err)
	}
}
