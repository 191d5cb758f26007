package importer_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/sim"
	"callvault/internal/vault/vaultdb"
)

func (c *clinic) request(method, path, token, body string) (int, string) {
	c.t.Helper()
	req, err := http.NewRequestWithContext(c.t.Context(), method, c.Address+path, strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		c.t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	reply, err := io.ReadAll(resp.Body)
	if err != nil {
		c.t.Fatal(err)
	}
	return resp.StatusCode, string(reply)
}

func TestAnExportImportsBackToTheSameCalls(t *testing.T) {
	t.Parallel()
	from, to := openClinic(t), openClinic(t)
	for _, name := range []string{"callvault", "ringcentral", "twilio"} {
		from.load(sample(t, name), newYork)
	}
	from.ring("CA1", noon.Add(-time.Hour), func(c *sim.Call) { c.Agent, c.Queue = "=1+1", "@home" })
	from.ring("CA2", noon.Add(-time.Hour), func(c *sim.Call) { c.Patient, c.Outcome = "", call.Abandoned })
	from.ring("no form that we know", noon.Add(-time.Hour), func(c *sim.Call) { c.Line, c.Outcome = "+12025550190", call.Voicemail })
	_, export := from.request(http.MethodGet, "/api/v1/calls.csv", from.AddToken("manager", auth.Manager), "")

	token := to.AddToken("admin", auth.Admin)
	if status, reply := to.request(http.MethodPost, "/api/v1/imports?name=old.csv", token, export); status != http.StatusAccepted {
		t.Fatalf("%d %s", status, reply)
	}
	to.Settle()
	// A file does not say when a wait began, nor what else could have placed the call.
	notExported := cmpopts.IgnoreFields(report.Record{}, "Source", "SourceID", "WaitingSince", "Places")
	if diff := cmp.Diff(from.Calls(), to.Calls(), notExported); diff != "" {
		t.Errorf("(-exported +imported):\n%s", diff)
	}
	if back := from.load(export, newYork); back.Held != 15 {
		t.Errorf("importing an install's own export: %+v", back.Summary)
	}

	var got struct {
		State, Name, By string
		Added, Waiting  int
	}
	_, reply := to.request(http.MethodGet, "/api/v1/imports/1", token, "")
	if err := json.Unmarshal([]byte(reply), &got); err != nil || got.State != "done" || got.Name != "old.csv" || got.Added != 15 || got.Waiting != 0 {
		t.Errorf("%v: %s", err, reply)
	}
	if _, found := to.request(http.MethodGet, "/api/v1/calls?provider_call_id=CA2", token, ""); !strings.Contains(found, `"source":"import"`) {
		t.Errorf("a Twilio call is not found by its id where there is no Twilio source: %s", found)
	}

	var bomb bytes.Buffer
	z, _ := gzip.NewWriterLevel(&bomb, gzip.BestSpeed)
	_, _ = z.Write(bytes.Repeat([]byte("\n"), 8_000_001))
	_ = z.Close()
	for _, bad := range []struct {
		body   string
		status int
		words  string
	}{
		{"site,started_at,outcome\nnorth,2026-01-05T09:00:00Z,missed\nnorth,2026-01-05 09:00,missed", http.StatusBadRequest, "tz=America/New_York"},
		{bomb.String(), http.StatusRequestEntityTooLarge, "2,000,000 rows"},
	} {
		if status, reply := to.request(http.MethodPost, "/api/v1/imports", token, bad.body); status != bad.status || !strings.Contains(reply, bad.words) {
			t.Errorf("got %d %s, want %d %s", status, reply, bad.status, bad.words)
		}
	}
	if events, err := vaultdb.New(to.Pool).EventCount(t.Context()); events != 15 {
		t.Errorf("%d events after two refused files, %v", events, err)
	}
}
