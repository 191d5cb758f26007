package providers_test

import (
	"strings"
	"testing"

	"callvault/internal/practice"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/providers"
)

func TestAMisdialIsKeptAsItWasDialledInEveryLayout(t *testing.T) {
	// The last would be a number in the Netherlands.
	for _, digits := range []string{"202555016200", "5550162", "20255501", "31205550171"} {
		for _, text := range []string{
			"started_at,direction,from,to,outcome\n2026-03-02T09:00:00Z,outbound,+12025550100," + digits + ",missed",
			"Type,Direction,From,To,Extension,Date,Time,Action,Action Result,Duration\n" +
				"Voice,Outgoing,(202) 555-0100," + digits + ",4,2026-03-02,09:00 UTC,VoIP Call,No Answer,0:00:04",
			"Sid,Status,Direction,From,To,StartTime,Duration\nCA1,failed,outbound-api,+12025550100," + digits + ",2026-03-02T09:00:00Z,0",
		} {
			log, err := calllog.ReadAny(strings.NewReader(text), calllog.Options{Region: "US", Layouts: providers.Logs(), Sites: &practice.Directory{}})
			if len(log.Rows) != 1 || log.Rows[0].To != digits {
				t.Errorf("%s\ngave %+v, %v", text, log, err)
			}
		}
	}
}
