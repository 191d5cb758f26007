package server_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"callvault/internal/access/auth"
)

func init() {
	leastRoles["GET /reports/rota"], leastRoles["GET /reports/rota.xlsx"] = auth.Manager, auth.Manager
	mustShowOtherSites = append(mustShowOtherSites, "GET /reports/rota")
}

func TestRota(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	// North and south each take a call every ten minutes for four weeks, to Sunday 2 March 2025.
	_, err := c.Pool.Exec(t.Context(), `
		UPDATE sources SET created_at = '2025-01-01Z';
		UPDATE sites SET created_at = '2025-01-01Z', zone = 'UTC', hours = 'mon 09:00-10:00';
		UPDATE settings SET revision = revision + 1;
		INSERT INTO calls (id, started_at, source_id, site_id, wait_s, talk_s, inferred, settled, recovered,
			direction, state, outcome, provider_call_id, from_number, to_number, queue, agent, places)
		SELECT gen_random_uuid(), at, 1, site, 90, 300, false, false, false, 'inbound', 'ended', 'answered', '', '', '', '', 'Desk 1', '{}'
		FROM generate_series(1, 2) site, generate_series('2025-02-03Z'::timestamptz, '2025-03-02 23:50Z', '10 min') at`)
	if err != nil {
		t.Fatal(err)
	}
	const week = "?week=2025-03-05"

	c.wantBody(t, "/reports/rota"+week, true, "Rota for 3 to 9 March 2025", "site=north", "site=south", "Too little history")
	c.wantBody(t, "/reports/rota"+week+"&site=north", true, "Mon 3 Mar", "Short of staff", "Tried on 2 past weeks", "out by 0 calls for every 100")
	c.wantBody(t, "/reports/rota"+week+"&group=Uptown", false, "Southgate")
	c.wantBody(t, "/reports/rota?week=2025-02-10", true, "Too little history for a forecast")
	for _, bad := range []string{"week=soon", "week=2999-01-01", "week=0001-01-01", "goal=100"} {
		if got := c.admin.get("/reports/rota?" + bad).status; got != http.StatusBadRequest {
			t.Errorf("%s gave %d", bad, got)
		}
	}

	book, err := excelize.OpenReader(strings.NewReader(c.northManager(t).get("/reports/rota.xlsx" + week).body))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := book.GetRows("Rota")
	if err != nil || len(rows) != 3 {
		t.Fatalf("got %q, %v, want a header and north's two half hours", rows, err)
	}
	if got, want := strings.Join(rows[2], "|"), "Northside|2025-03-03|Monday|09:30|3.0|2|1.0|0.0%|4|Short"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
