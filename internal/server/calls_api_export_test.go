package server_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/provider/calllog"
)

// addOldCalls spreads calls unevenly over the sites, many of them starting at the same instant.
func (c *clinic) addOldCalls(t *testing.T, count int, agent string) {
	t.Helper()
	_, err := c.Pool.Exec(t.Context(), `
		INSERT INTO calls (id, source_id, provider_call_id, site_id, queue, direction, from_number, to_number, state, outcome,
		                   inferred, agent, started_at, settled, recovered, places)
		SELECT md5(n::text)::uuid, 1, 'old' || n, least(n % 5, 2), '', 'inbound', '+13125550199', '', 'ended', 'missed',
		       false, $2, timestamptz '2026-01-05Z' + n / 40 * interval '1 minute', false, false, '{}'
		FROM generate_series(1, $1::int) AS n`, count, agent)
	if err != nil {
		t.Fatal(err)
	}
}

func TestExportListsWhatCallsDoes(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.addOldCalls(t, 5000, "")
	for _, query := range []string{
		"", "site=north", "site=east", "site=north&site=south&outcome=answered", "from=2026-03-03&to=2026-03-03",
		"number=0199", "provider_call_id=" + c.southAnswered.ID,
	} {
		var want, got []string
		for cursor := new(""); cursor != nil; {
			page := fetch[struct {
				Calls []struct{ ID string }
				Next  *string
			}](c.admin, "calls?limit=1000&"+query+"&cursor="+*cursor)
			for _, listed := range page.Calls {
				want = append(want, listed.ID)
			}
			cursor = page.Next
		}
		rows, err := calllog.Read(strings.NewReader(c.admin.get("/api/v1/calls.csv?"+query).body), calllog.Options{})
		for _, row := range rows {
			got = append(got, row.ID)
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v (-listed +exported):\n%s", query, err, diff)
		}
	}
}

func TestExportCellsAndRefusals(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.backdate(t)
	manager := stranger(t, c.App).bearing(c.AddToken("manager", auth.Manager, c.north))
	r := manager.get("/api/v1/calls.csv?provider_call_id=" + c.northAnswered.ID)
	want := "\ufeffid,source,provider_call_id,site,queue,direction,from,to,state,outcome,inferred,agent," +
		"started_at,answered_at,ended_at,wait_s,talk_s,total_s,settled,recovered,coverage,marks,agent_name,queue_name,patients\r\n" +
		recordID(c.northAnswered) + ",main," + c.northAnswered.ID + ",north,Reception,inbound,+13125550142,+12025550100,ended,answered,false,Priya," +
		"2026-03-03T11:10:00Z,2026-03-03T11:10:25Z,2026-03-03T11:11:55Z,20,90,115,false,false,provisional,,Priya,Reception,\r\n"
	if diff := cmp.Diff(want, r.body); diff != "" || r.header.Get("Content-Type") != "text/csv; charset=utf-8" {
		t.Errorf("%s (-want +got):\n%s", r.header.Get("Content-Type"), diff)
	}

	// A day whose calls were all lost has no row to carry the warning.
	_, err := c.Pool.Exec(t.Context(), `
		UPDATE sources SET created_at = '2026-03-01Z';
		UPDATE calls SET started_at = started_at - interval '1 day' WHERE started_at < '2026-03-03Z';
		INSERT INTO incidents (code, site_id, source_id, started_at, ended_at, message)
		VALUES ('feed_gap', 1, 1, '2026-03-02T09:00Z', '2026-03-02T15:00Z', '')`)
	if err != nil {
		t.Fatal(err)
	}
	r = manager.get("/calls.csv?from=2026-03-02&to=2026-03-02")
	if name := r.header.Get("Content-Disposition"); !strings.Contains(name, `"calls-north-2026-03-02-with-known-gaps.csv"`) ||
		r.header.Get("Callvault-Gaps") != "north 2026-03-02" || strings.Count(r.body, "\n") != 1 {
		t.Errorf("a lost day exports as %v\n%s", r.header, r.body)
	}
	// The file itself names the day, with or without calls, in a way that no reader takes for one.
	for query, calls := range map[string]int{"from=2026-03-02&to=2026-03-02": 0, "from=2026-03-01": 4} {
		body := manager.get("/api/v1/calls.csv?" + query).body
		lines, csvErr := csv.NewReader(strings.NewReader(body)).ReadAll()
		rows, err := calllog.Read(strings.NewReader(body), calllog.Options{})
		if err := errors.Join(csvErr, err); err != nil || len(lines) != calls+1 || len(rows) != calls ||
			!strings.Contains(body, ",recovered,coverage,marks,agent_name,queue_name,patients,Calls may be missing on: north 2026-03-02\r\n") {
			t.Errorf("%s: %v, want %d calls and the lost day:\n%s", query, err, calls, body)
		}
	}
	r = manager.post("/calls.csv", url.Values{"number": {"0142"}, "from": {"2026-03-03"}})
	if strings.Count(r.body, "\n") != 2 || !strings.Contains(r.body, c.northAnswered.ID) || r.header.Get("Callvault-Gaps") != "" {
		t.Errorf("a search exports as %v\n%s", r.header, r.body)
	}

	manager.wantAPIError("calls.csv?site=south", http.StatusForbidden)
	manager.wantAPIError("calls.csv?from=soon", http.StatusBadRequest)
}

func TestFailedExportDoesNotLookWhole(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	// Far more than sockets buffer, so the export cannot end while nobody reads.
	c.addOldCalls(t, 15_000, strings.Repeat("x", 3000))
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.Address+"/api/v1/calls.csv", nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Header = c.admin.header
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()

	// This also shows that a stalled export holds no lock.
	if _, err := c.Pool.Exec(t.Context(), "ALTER TABLE calls RENAME TO hidden"); err != nil {
		t.Fatal(err)
	}
	body, err := io.ReadAll(resp.Body)
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("the download ended with %v", err)
	}
	if end := body[max(len(body)-100, 0):]; !bytes.Contains(end, []byte("\r\nINCOMPLETE")) {
		t.Errorf("the file ends with %q", end)
	}
	c.admin.wantAPIError("calls.csv", http.StatusInternalServerError)
}
