package twilio

import (
	"strings"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/provider/calllog"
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
	const log = `Sid,ParentCallSid,Direction,Status,To,StartTime,Duration,EndTime,From,ForwardedFrom
CA1,,inbound,completed,+12025550100,2026-03-02T15:00:00Z,47,REST
CA2,CA1,outbound-dial,completed,+12025550101,2026-03-02T15:00:00Z,45,REST
CA3,,inbound,completed,+12025550101,2026-03-02T15:00:01Z,46,REST
CA4,CA3,outbound-dial,canceled,+12025550112,2026-03-02T15:00:07Z,0,REST`
	text := strings.ReplaceAll(log, "REST", "2026-03-02T15:00:47Z,+12025550142,+12025550100")
	got, err := calllog.ReadAny(strings.NewReader(text), calllog.Options{Layouts: info.Logs, Sites: twoLines{&practice.Directory{}}})
	if err != nil || got.NotCalls != 1 || len(got.Rows) != 1 || got.Rows[0].Outcome != call.Abandoned {
		t.Errorf("got %+v, %v", got, err)
	}
}
