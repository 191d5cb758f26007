package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"callvault/internal/ingest/importer"
)

func TestAClueIsEmptyOnlyIfItIsNothingOrZero(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	file, want := "When;Clue\n", []string(nil)
	for i, clue := range []string{"sm", "h", "0.4", "0:00:01", "", "0", "0 sec", "0:00:00", "0m 0s", "0 ms", "0.000000"} {
		file += fmt.Sprintf("2026-02-02 09:%02d;%s\n", i, clue)
		want = append(want, fmt.Sprintf("2026-02-02 09:%02d:00 north inbound > %s -/-/-", i, map[bool]string{true: "answered", false: "missed"}[i < 4]))
	}
	c.load(file, confirming("started_at=When,outcome_clue=Clue", "(filled)=answered,(empty)=missed"))
	c.wantCalls("", want...)
}

func TestThousandsAreReadBeforeAUnit(t *testing.T) {
	t.Parallel()
	c, opts := openClinic(t), confirming("started_at=When,outcome=How,wait_s=Wait (ms),talk_s=Talk (min)", "Y=answered")
	c.load(`When,How,Wait (ms),Talk (min)
2026-02-02 09:00,Y,"45,000",1.500
2026-02-02 09:01,Y,45 000,0.03333
2026-02-02 09:02,Y,45 s,1:30
`, opts)
	c.wantCalls("", "2026-02-02 09:00:00 north inbound > answered 45/90/-", "2026-02-02 09:01:00 north inbound > answered 45/2/-",
		"2026-02-02 09:02:00 north inbound > answered 45/90/-")
	if _, err := c.check("When;How;Wait (ms);Talk (min)\n2026-02-03 09:00;Y;45.000;1\n", opts); err == nil || !strings.Contains(err.Error(), "thousands or decimals") {
		t.Errorf("with semicolons, got %v", err)
	}
}

func TestWholeMinutesWithoutTheirSecondsAreNotReadAsSeconds(t *testing.T) {
	t.Parallel()
	c, north := openClinic(t), importer.Options{Site: "north"}
	c.load(workbook(t, sheet{name: "Calls", rows: [][]any{
		{"started_at", "outcome", "wait_s", "talk_s"},
		{"2026-02-02T09:00:00Z", "answered", "0:02", "0:02"},
		{"2026-02-02T09:10:00Z", "answered", "0:20", "0:00:20"},
	}}), north)
	c.wantCalls("", "2026-02-02 09:00:00 north inbound > answered 2/120/-", "2026-02-02 09:10:00 north inbound > answered 20/20/-")
	_, err := c.check("started_at,outcome,talk_s\n2026-02-03T09:00:00Z,answered,0:02\n2026-02-03T09:10:00Z,answered,0:00:20\n", north)
	if err == nil || !strings.Contains(err.Error(), `line 2: talk_s "0:02" could be minutes and seconds`) {
		t.Errorf("as text, got %v", err)
	}
}
