package server_test

import (
	"bytes"
	"encoding/json"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/layout"
	"callvault/internal/ingest/privacy"
	"callvault/internal/platform/backup"
	"callvault/internal/testkit/apptest"
)

const unknownLog = "When,Caller,Result\n2026-03-02 09:00,+13125550177,Handled\n2026-03-02 09:05,+13125550178,Gave up\n"

// holdFile sends a file by the page, and returns where that leads.
func (c client) holdFile(text string) string {
	c.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("file", "calls.csv")
	_, _ = file.Write([]byte(text))
	_ = form.Close()
	req, _ := http.NewRequestWithContext(c.t.Context(), http.MethodPost, c.base+"/import", &body)
	req.Header = c.with("Content-Type", form.FormDataContentType()).header
	res, err := http.DefaultTransport.RoundTrip(req)
	if err != nil || !strings.HasPrefix(res.Header.Get("Location"), "/import/drafts/") {
		c.t.Fatalf("the file was not held: %v, %v", res, err)
	}
	_ = res.Body.Close()
	return res.Header.Get("Location")
}

func TestTheAPIProposesALayoutAndRemembersIt(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	refused := c.admin.do(http.MethodPost, "/api/v1/imports?site=east", unknownLog)
	var got struct {
		Error    string
		Proposal layout.Proposal
	}
	if err := json.Unmarshal([]byte(refused.body), &got); err != nil || refused.status != http.StatusBadRequest || got.Error == "" || strings.Contains(refused.body, "555") {
		t.Fatalf("got %d %s", refused.status, refused.body)
	}
	p := got.Proposal
	if p.Flags() != "--column started_at=When --column outcome=Result --column from=Caller --word 'Gave up=?' --word Handled=answered --tz UTC --site east" {
		t.Fatalf("proposed %s", p.Flags())
	}
	query := url.Values{"column": p.Column, "word": {"Gave up=abandoned", p.Word[1]}, "tz": {p.Zone}, "site": {p.Site}}
	wantStatus(t, "a confirmed layout", c.admin.do(http.MethodPost, "/api/v1/imports?"+query.Encode(), unknownLog), http.StatusAccepted)
	wantStatus(t, "a remembered layout", c.admin.do(http.MethodPost, "/api/v1/imports?site=east", unknownLog), http.StatusAccepted)
	if listed := c.admin.get("/api/v1/layouts").body; !strings.Contains(listed, `"gave up":"abandoned"`) {
		t.Errorf("the layouts are %s", listed)
	}
	wantStatus(t, "forgetting", c.admin.do(http.MethodPost, "/api/v1/layouts/1/forget", ""), http.StatusOK)
	wantStatus(t, "a forgotten layout", c.admin.do(http.MethodPost, "/api/v1/imports?site=east", unknownLog), http.StatusBadRequest)
}

func TestAHeldFileIsItsSendersAndSoonGone(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	c.AddUser("sender@example.org", auth.Admin)
	sender := stranger(t, c.App).signedInAs("sender@example.org")
	held := func() (n int) {
		if err := c.Pool.QueryRow(t.Context(), "SELECT count(*) FROM import_drafts").Scan(&n); err != nil {
			t.Fatal(err)
		}
		return n
	}

	path := sender.holdFile(unknownLog)
	elsewhere := sender
	elsewhere.base = apptest.Start(t, c.clock.Use, c.Beside).Address
	if r := elsewhere.get(path); r.status != http.StatusOK || !strings.Contains(r.body, "13125550177") {
		t.Errorf("another instance answered %d without the rows", r.status)
	}
	var shown int
	if err := c.Pool.QueryRow(t.Context(), "SELECT count(*) FROM audit_log WHERE action = 'import.view'").Scan(&shown); err != nil || shown != 1 {
		t.Errorf("the audit log has %d showings: %v", shown, err)
	}
	wantStatus(t, "another admin", c.admin.get(path), http.StatusGone)
	c.admin.post(path+"/discard", nil)
	if traces := c.Traces(apptest.AnySpelling("+13125550177")); len(traces) > 0 || held() != 1 {
		t.Errorf("%d files are held, and the number is readable in %q", held(), traces)
	}
	manifest, err := backup.Write(t.Context(), c.Pool, io.Discard, clinicNoon)
	if err != nil || manifest.Rows("import_drafts") != 0 {
		t.Errorf("a backup has %d held files: %v", manifest.Rows("import_drafts"), err)
	}

	caller, err := privacy.Find(t.Context(), c.Pool, "+13125550177")
	if err == nil {
		_, err = c.Eraser().Erase(t.Context(), caller, "a test")
	}
	if err != nil || held() != 0 {
		t.Errorf("an erasure left %d files: %v", held(), err)
	}

	for range 5 {
		path = c.admin.holdFile(unknownLog)
		c.clock.Advance(time.Second)
	}
	if held() != 3 {
		t.Errorf("one person has %d files held", held())
	}
	wantStatus(t, "the newest file", c.admin.get(path), http.StatusOK)
	c.clock.Advance(layout.DraftLife)
	wantStatus(t, "a file whose time is up", c.admin.get(path), http.StatusGone)
	if err := layout.PruneDrafts(t.Context(), c.Pool, c.clock.Now()); err != nil || held() != 0 {
		t.Errorf("pruning left %d files: %v", held(), err)
	}
}

func TestOnlyWhatWasPreviewedIsImported(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	path := c.admin.holdFile(unknownLog)
	confirm := func(revision string) reply { return c.admin.post(path+"/confirm", url.Values{"revision": {revision}}) }
	if to := confirm("0").header.Get("Location"); to != path {
		t.Errorf("confirming a bare proposal led to %q", to)
	}
	choices := url.Values{
		"started_at_column": {"When", ""}, "outcome_column": {"Result"}, "tz": {"UTC"}, "site": {"east"},
		"outcome_of": {"Result"}, "outcome_word": {"Handled", "Gave up"}, "outcome_meaning": {"answered", ""},
	}
	c.admin.post(path+"/choices", choices)
	wantStatus(t, "a word with no meaning", confirm("1"), http.StatusBadRequest)

	choices["outcome_meaning"], choices["outcome_of"] = []string{"answered", "missed"}, []string{"Caller"}
	c.admin.post(path+"/choices", url.Values{"started_at_column": {"When"}, "outcome_column": {"Caller"}})
	c.admin.post(path+"/choices", choices)
	wantStatus(t, "the words of another column", confirm("3"), http.StatusBadRequest)

	choices.Set("outcome_of", "Result")
	c.admin.post(path+"/choices", choices)
	wantStatus(t, "an earlier preview", confirm("3"), http.StatusConflict)
	if to := confirm("4").header.Get("Location"); to != "/import/1" {
		t.Errorf("confirming led to %q", to)
	}
	wantStatus(t, "an imported file", c.admin.get(path), http.StatusGone)
}
