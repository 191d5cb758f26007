package server_test

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"callvault/internal/access/auth"
)

func init() { leastRoles["GET /reports"], leastRoles["GET /reports.csv"] = auth.Manager, auth.Manager }

// fillAutumn gives south another zone, hours and target, and both sites calls of
// every kind around the night on which New York's clocks went back.
func (c *clinic) fillAutumn(t *testing.T) {
	t.Helper()
	_, err := c.Pool.Exec(t.Context(), `
		UPDATE sites SET zone = 'America/New_York', hours = 'sat-mon 01:15-14:00', target_s = 20, short_s = 10 WHERE slug = 'south';
		UPDATE settings SET revision = revision + 1;
		SELECT setseed(0.5);
		INSERT INTO calls (id, started_at, expires_at, source_id, site_id, wait_s, talk_s, inferred, settled, recovered,
			direction, state, outcome, provider_call_id, from_number, to_number, queue, agent, places)
		SELECT gen_random_uuid(), '2025-10-24Z'::timestamptz + n * interval '10 min',
			CASE WHEN outcome = '' THEN '2025-11-01Z'::timestamptz + n % 2 * interval '1 year' END, 1, floor(random() * 3),
			(ARRAY[0, 4, 5, 9, 10, 20, 21, 59, 60, 61, 119, 120, 299, 300, NULL])[1 + floor(random() * 15)], 100, false, false, false,
			CASE WHEN random() < 0.1 THEN 'outbound' ELSE 'inbound' END, CASE WHEN outcome = '' THEN 'waiting' ELSE 'ended' END, outcome, '',
			CASE WHEN random() < 0.1 THEN '' ELSE '+1312555' || 1000 + floor(random() * 300) END, '',
			(ARRAY['', '=Tests & <b>results'])[1 + floor(random() * 2)], (ARRAY['', 'Desk 1'])[1 + floor(random() * 2)], '{}'
		FROM (SELECT n, (ARRAY['answered', 'answered', 'answered', 'abandoned', 'voicemail', 'missed', 'menu', 'unknown', ''])[1 + floor(random() * 9)] AS outcome
			FROM generate_series(1, 1700) n) drawn;
		-- Few enough answers lack a wait that the totals have a service level.
		UPDATE calls SET wait_s = 30 WHERE wait_s IS NULL AND outcome = 'answered' AND queue <> ''`)
	if err != nil {
		t.Fatal(err)
	}
}

func TestReports(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.fillAutumn(t)
	const days = "from=2025-11-01&to=2025-11-03"

	t.Run("the wait bands and the repeated hour open exactly their calls", func(t *testing.T) {
		r := newFigureReader(c.admin)
		r.t = t
		r.openAll("/reports?view=waits&"+days, "wait_max")
		r.openAll("/reports?view=hours&site=north&site=south&hours=closed&"+days, "slot=01")
		r.openAll("/reports?view=hours&site=south&hours=open&from=2025-11-02&to=2025-11-02", "slot=01")
	})

	t.Run("the export and the API agree", func(t *testing.T) {
		body := c.admin.get("/reports.csv?" + days).body
		lines, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(body, "\ufeff"))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		quick := fetch[map[string]any](c.admin, "report?"+days)
		detail := fetch[map[string]any](c.admin, "report?detail=1&"+days)
		for name, value := range quick {
			if fmt.Sprint(value) != fmt.Sprint(detail[name]) {
				t.Errorf("%s is %v, but %v in detail", name, value, detail[name])
			}
		}
		for _, name := range []string{"inbound", "in_progress", "unknown", "service_level", "mean_wait_s", "p90_wait_s", "unreached_callers"} {
			if cell := lines[1][slices.Index(lines[0], name)]; cell != fmt.Sprint(detail[name]) {
				t.Errorf("%s is %s in the export and %v in the API", name, cell, detail[name])
			}
		}
		if !strings.Contains(body, "queue,'=Tests & <b>results,") || strings.Contains(c.admin.get("/reports?view=people&"+days).body, "<b>results") {
			t.Error("a queue's name is not kept as text")
		}
	})

	t.Run("a manager sees only their sites", func(t *testing.T) {
		manager := stranger(t, c.App).bearing(c.AddToken("north manager", auth.Manager, c.north))
		for _, path := range []string{"/reports?", "/reports?view=people&", "/reports.csv?"} {
			if r := manager.get(path + days); r.status != http.StatusOK || strings.Contains(r.body, "Southgate") || strings.Contains(r.body, "Unassigned") {
				t.Errorf("%s answered %d, or names another site", path, r.status)
			}
			if r := manager.get(path + "site=south"); r.status != http.StatusForbidden {
				t.Errorf("%s for another site answered %d", path, r.status)
			}
		}
	})

	t.Run("a period with no calls leads to one with some", func(t *testing.T) {
		if body := c.admin.get("/reports?month=2020-01").body; !strings.Contains(body, "no data for these days") || !strings.Contains(body, "Show March 2026") {
			t.Errorf("the page gives no advice:\n%s", body)
		}
	})

	t.Run("a day that one site lacks is not a quiet day", func(t *testing.T) {
		_, err := c.Pool.Exec(t.Context(), `
			INSERT INTO calls (id, started_at, source_id, site_id, inferred, settled, recovered, direction, state, outcome, provider_call_id, from_number, to_number, queue, agent, places)
			SELECT gen_random_uuid(), '2024-06-03 00:00Z'::timestamptz + day * interval '1 day' + hour * interval '1 hour', 1, s.id, false, false, false, 'inbound', 'ended', 'missed', '', '', '', '', '', '{}'
			FROM generate_series(0, 20) day, unnest(ARRAY[6, 22]) hour, sites s WHERE s.slug <> 'south' OR day <> 13`)
		if err != nil {
			t.Fatal(err)
		}
		const note = "The totals leave out days with no data at Southgate (1 open day)."
		page, export := c.admin.get("/reports?from=2024-06-15&to=2024-06-17").body, c.admin.get("/reports.csv?from=2024-06-15&to=2024-06-17").body
		if !strings.Contains(page, note) || !strings.Contains(page, "only rates and waits") || !strings.Contains(page, "chart-shade") {
			t.Error("the page does not note and shade the day, or compares the counts")
		}
		if !strings.Contains(export, note) || !strings.Contains(export, "2024-06-16,imported,An incident or a gap") {
			t.Errorf("the export does not note the day:\n%s", export)
		}
		if whole := c.admin.get("/reports?from=2024-06-10&to=2024-06-12").body; strings.Contains(whole, "only rates and waits") || strings.Contains(whole, "chart-shade") {
			t.Error("days that every site has are doubted")
		}
	})

	t.Run("bad periods are refused", func(t *testing.T) {
		for _, query := range []string{
			"month=soon", "month=2026-04", "from=2020-01-01", "from=2026-03-01&to=9999-12-31", "from=0001-01-01&to=0001-01-02", "from=2026-03-02&to=2026-03-01", "goal=100", "hours=late",
			"period=2025-Q5", "period=2027", "against=never", "view=all", "sort=luck", "part=rest",
		} {
			if r := c.admin.get("/reports?" + query); r.status != http.StatusBadRequest {
				t.Errorf("%s answered %d", query, r.status)
			}
		}
		c.admin.wantAPIError("report?detail=1", http.StatusBadRequest)
	})
}
