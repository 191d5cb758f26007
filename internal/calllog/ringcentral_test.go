package calllog_test

import (
	"strings"
	"testing"

	"callvault/internal/calllog"
)

func TestAnExtensionIsPartedFromItsOwnerAtAnyDash(t *testing.T) {
	for _, dash := range []string{"-", "–", "—"} {
		log, err := calllog.ReadAny(strings.NewReader("Type,Direction,From,To,Extension,Date,Time,Action,Action Result,Duration\n"+
			"Voice,Outgoing,+12025550100,+12025550143,410 "+dash+" Desk,2026-03-04,09:30 UTC,VoIP Call,Call connected,0:01:00"), calllog.Options{})
		if err != nil || log.Rows[0].Extension != "410" || log.Rows[0].Agent != "Desk" {
			t.Errorf("%s: got %+v, %v", dash, log.Rows, err)
		}
	}
}
