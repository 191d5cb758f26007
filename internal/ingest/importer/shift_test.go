package importer_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/importer"
	"callvault/internal/sim"
)

func TestAFileInTheWrongZoneIsRefusedBesideAProvidersCalls(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	const header = "site,started_at,from,outcome\n"
	row := func(at time.Time, caller int) string {
		return fmt.Sprintf("north,%s,+131255501%02d,answered\n", at.Format("2006-01-02 15:04"), caller)
	}
	file, rangAgain := header, header
	for n := range 6 {
		at := noon.Add(-5*time.Hour + time.Duration(n)*7*time.Minute)
		c.ring(fmt.Sprint("CA", n), at.Add(20*time.Second), func(s *sim.Call) { s.Patient = fmt.Sprintf("+131255501%02d", n) })
		// Most of the file is from before the provider's first call.
		file += row(at, n) + row(at.AddDate(0, 0, -10), n) + row(at.AddDate(0, 0, -20), n)
		rangAgain += row(at.Add(time.Hour+time.Duration(n/4)*10*time.Minute), n)
	}
	token := c.AddToken("admin", auth.Admin)
	for zone, words := range map[string]string{"America/New_York": "4 hours later", "Europe/Paris": "1 hour earlier", "Asia/Kolkata": "5.5 hours earlier"} {
		status, reply := c.request(http.MethodPost, "/api/v1/imports?tz="+zone, token, file)
		if status != http.StatusBadRequest || !strings.Contains(reply, "6 rows") || !strings.Contains(reply, words) || !strings.Contains(reply, "tz=") {
			t.Errorf("%s: %d %s", zone, status, reply)
		}
	}
	if c.finish(); len(c.Calls()) != 6 {
		t.Errorf("%d calls after the refusals, want 6", len(c.Calls()))
	}
	utc := importer.Options{Zone: "UTC"}
	if done := c.load(file, utc); done.Covered != 6 || done.Added != 12 {
		t.Errorf("in the right zone: %+v", done.Summary)
	}
	if done := c.load(rangAgain, utc); done.Added != 6 {
		t.Errorf("with four callers who rang again after an hour: %+v", done.Summary)
	}
}
