package importer_test

import (
	"fmt"
	"net/http"
	"testing"

	"callvault/internal/access/auth"
)

func TestMarksSurviveAnExport(t *testing.T) {
	t.Parallel()
	from, to := openClinic(t), openClinic(t)
	from.load("site,started_at,direction,outcome,marks\nnorth,2026-03-02T12:00:00Z,inbound,missed,blocked\n"+
		"north,2026-03-02T11:00:00Z,inbound,answered,Stranded\nnorth,2026-03-02T10:00:00Z,outbound,answered,machine\n"+
		"north,2026-03-02T09:00:00Z,inbound,missed,9 out of 10\n", newYork)
	_, export := from.request(http.MethodGet, "/api/v1/calls.csv", from.AddToken("manager", auth.Manager), "")
	to.load(export, newYork)
	var got [][3]bool
	for _, c := range to.Calls() {
		got = append(got, [3]bool{c.Blocked, c.Stranded, c.Machine})
	}
	if want := "[[true false false] [false true false] [false false true] [false false false]]"; fmt.Sprint(got) != want {
		t.Errorf("blocked, stranded and machine are %v, want %s, from:\n%s", got, want, export)
	}
}
