package sim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/provider/calllog"
	"callvault/internal/sim"
)

func TestALoggedCallKeepsItsTimes(t *testing.T) {
	rows, err := calllog.Read(strings.NewReader(`started_at,outcome,wait_s,talk_s,total_s,answered_at,ended_at
2026-03-02T09:00:00Z,answered,10,60,75
2026-03-02T09:00:00Z,answered,10,60,75
2026-03-02T09:00:00Z,answered,10,60,,2026-03-02T09:00:12Z,2026-03-02T09:01:15Z
2026-03-02T09:00:00Z,abandoned,0,,6
2026-03-02T09:00:00Z,voicemail,30,,70
2026-03-02T09:00:00Z,menu,,,9
`), calllog.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	ids := map[string]bool{}
	for _, row := range rows {
		c := sim.Logged(row, queued)
		got = append(got, fmt.Sprint(c.Menu, c.Wait, c.Talk, c.After))
		ids[c.ID] = true
	}
	want := []string{"5s 10s 1m0s 0s", "5s 10s 1m0s 0s", "2s 10s 1m0s 3s", "6s 0s 0s 0s", "0s 30s 0s 40s", "9s 0s 0s 0s"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("menu, wait, talk, after (-want +got):\n%s", diff)
	}
	if len(ids) != len(rows) {
		t.Errorf("%d rows became %d calls", len(rows), len(ids))
	}
}
