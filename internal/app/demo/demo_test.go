package demo_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/app/demo"
	"callvault/internal/testkit/apptest"
)

type tile struct {
	Site    string `json:"site"`
	Trust   string `json:"trust"`
	Waiting int    `json:"waiting"`
}

// await polls the live board until ok accepts it.
func await(t *testing.T, d *demo.Demo, what string, ok func(stale []string, waiting int) bool) {
	t.Helper()
	deadline := time.After(4 * time.Minute)
	for {
		var stale []string
		waiting := 0
		for _, site := range tiles(t, d) {
			waiting += site.Waiting
			if site.Trust != "live" {
				stale = append(stale, site.Site)
			}
		}
		if ok(stale, waiting) {
			return
		}
		select {
		case <-deadline:
			t.Fatalf("never saw %s: %d waiting, stale %v", what, waiting, stale)
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func tiles(t *testing.T, d *demo.Demo) []tile {
	t.Helper()
	var live struct {
		Sites []tile `json:"sites"`
	}
	if err := json.Unmarshal([]byte(get(t, d, "/api/v1/live")), &live); err != nil || len(live.Sites) != 6 {
		t.Fatalf("the board has %d sites: %v", len(live.Sites), err)
	}
	return live.Sites
}

// submit posts a form, which must lead back to the board.
func submit(t *testing.T, browser *http.Client, address string, form url.Values) {
	t.Helper()
	resp, err := browser.PostForm(address, form)
	if err != nil {
		t.Fatal(err)
	}
	_ = resp.Body.Close()
	if resp.StatusCode != http.StatusOK || resp.Request.URL.Path != "/" {
		t.Fatalf("%s led to %s at %s", address, resp.Status, resp.Request.URL.Path)
	}
}

// get returns a page or an answer of the API, as an admin.
func get(t *testing.T, d *demo.Demo, path string) string {
	t.Helper()
	status, body := answer(t, d, path)
	if status != http.StatusOK {
		t.Fatalf("%s answered %d", path, status)
	}
	return body
}

func answer(t *testing.T, d *demo.Demo, path string) (status int, text string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, d.Address+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+d.APIToken)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatalf("%s answered %s: %v", path, resp.Status, err)
	}
	return resp.StatusCode, string(body)
}

// recoveredSince reports whether a sweep has brought back a call that began at the site after a time.
func recoveredSince(t *testing.T, d *demo.Demo, site string, since time.Time) bool {
	t.Helper()
	type listed struct {
		Recovered bool      `json:"recovered"`
		StartedAt time.Time `json:"started_at"`
	}
	var page struct{ Calls []listed }
	if err := json.Unmarshal([]byte(get(t, d, "/api/v1/calls?site="+site)), &page); err != nil {
		t.Fatal(err)
	}
	return slices.ContainsFunc(page.Calls, func(c listed) bool { return c.Recovered && c.StartedAt.After(since) })
}

func TestAVisitorCutsAFeedAndRestoresIt(t *testing.T) {
	c := app.Defaults()
	c.Listen, c.Grace = apptest.ReserveAddress(t), apptest.Grace
	c.DatabaseURL, c.DataDir = "not to be used", filepath.Join(t.TempDir(), "real")
	d, err := demo.Start(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
		for _, folder := range []string{d.Folder(), c.DataDir} {
			if _, err := os.Stat(folder); err == nil {
				t.Errorf("%s was left behind", folder)
			}
		}
	})

	jar, err := cookiejar.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	browser := &http.Client{Jar: jar}
	for _, in := range d.SignIns {
		submit(t, browser, d.Address+"/login", url.Values{"email": {in.Email}, "password": {in.Password}})
	}
	await(t, d, "a rush", func(stale []string, waiting int) bool { return len(stale) == 0 && waiting >= 4 })

	// One site of each provider, in the board's order. The last has a relay, which keeps its calls and needs no sweep.
	cut, since := []string{"central", "maple", "north", "river"}, time.Now().Add(-time.Minute)
	for _, site := range cut {
		submit(t, browser, d.Address+"/demo/feed", url.Values{"site": {site}, "cut": {"true"}})
	}
	await(t, d, "those sites alone stale", func(stale []string, _ int) bool { return slices.Equal(stale, cut) })
	// Restoring a feed asks for a sweep too, and one that still waited would be listed as that one.
	await(t, d, "the sweep for the lost calls", func([]string, int) bool { return strings.Contains(get(t, d, "/status"), "Calls were missing") })
	for _, site := range cut {
		submit(t, browser, d.Address+"/demo/feed", url.Values{"site": {site}, "cut": {"false"}})
	}
	await(t, d, "every site live, with its lost calls back", func(stale []string, _ int) bool {
		return len(stale) == 0 && !slices.ContainsFunc(cut[:3], func(site string) bool { return !recoveredSince(t, d, site, since) })
	})

	awaitClosedCallbacks(t, d)
	awaitComplaintsVoicemail(t, d)
	await(t, d, "a name for every desk and queue", func([]string, int) bool {
		names := get(t, d, "/settings/names")
		return !strings.Contains(names, "No name yet") && strings.Contains(names, "Central consulting room")
	})
	status := get(t, d, "/status")
	for _, want := range []string{"Twilio", "Telnyx", "RingCentral", "Asterisk", "Active"} {
		if !strings.Contains(status, want) {
			t.Errorf("the status page lacks %q", want)
		}
	}
	if strings.Contains(status, "failed") || !strings.Contains(status, "None. A delivery that fails verification") {
		t.Errorf("the status page reports a fault: %s", status)
	}
}
