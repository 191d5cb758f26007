package e2e

import (
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/testkit/apptest"
)

func TestBrowserALargeReportsCallersFollowThePage(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	_, err := c.Pool.Exec(t.Context(), `
		INSERT INTO calls (id, started_at, source_id, site_id, wait_s, inferred, settled, recovered, direction, state, outcome, provider_call_id, from_number, to_number, queue, agent, places)
		SELECT gen_random_uuid(), '2024-06-03Z'::timestamptz + n * interval '30 s', 1, $1, 20, false, false, false, 'inbound', 'ended', 'answered', '', '+1312555' || 1000 + n % 777, '', '', '', '{}'
		FROM generate_series(1, 40001) n`, c.north.ID)
	if err != nil {
		t.Fatal(err)
	}
	apptest.Eventually(t, "the server has summed the month", func() (summed bool) {
		err := c.Pool.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM rollups WHERE kind = 'figures' AND monthly)`).Scan(&summed)
		return err == nil && summed
	})

	page := c.signIn(auth.Manager, c.north)
	page.Go(c.Address + "/reports?month=2024-06")
	page.WaitFor(`document.body.innerText.includes("40,001") && document.getElementById("report-caller-figures").innerText.includes("777")`)
}
