package server_test

import (
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/insight/trust"
)

func init() { leastRoles["POST /calls"] = auth.Staff }

func TestHistoryExportsASearchAndSaysWhichDaysHaveAGap(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	address := c.admin.post("/calls", url.Values{"number": {"(312) 555-0142"}}).header.Get("Location")
	link := regexp.MustCompile(`/calls\.csv[^"]*`).FindString(c.admin.get(address).body)
	file := c.admin.get(html.UnescapeString(link)).body
	if !strings.Contains(file, c.northAnswered.ID) || strings.Count(file, "\n") != 2 || strings.Contains(address+link, "number=") {
		t.Errorf("the search at %s exports by %s: %s", address, link, file)
	}

	c.keepOnlyPlantedIncidents(t)
	c.clock.Advance(48 * time.Hour)
	lost := clinicNoon.Add(24 * time.Hour)
	_, err := c.Pool.Exec(t.Context(), `INSERT INTO incidents (code, site_id, source_id, started_at, ended_at, message) VALUES ($1, $2, 0, $3, $4, '')`,
		trust.Silence, c.north.ID, lost, lost.Add(time.Hour))
	if err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]bool{
		"from=2026-03-04&to=2026-03-04":            true, // which has no calls, and must not look like a calm day
		"from=2026-03-04&to=2026-03-04&site=south": false,
		"from=2026-03-05&to=2026-03-05":            false,
	} {
		page := visibleWords(c.admin.get("/calls?" + query).body)
		if strings.Contains(page, "Known gap") != want || strings.Contains(page, "Northside: Wed 4 Mar") != want {
			t.Errorf("%s: want a gap %v: %s", query, want, page)
		}
	}
}
