package server_test

import (
	"html"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	xhtml "golang.org/x/net/html"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/testkit/apptest"
)

// submit sends the history's form as a page has it, with some fields changed, and returns the page that follows.
func (c client) submit(page string, changes url.Values) string {
	c.t.Helper()
	root, err := xhtml.Parse(strings.NewReader(page))
	if err != nil {
		c.t.Fatal(err)
	}
	form := url.Values{}
	for _, input := range elements(root, func(n *xhtml.Node) bool { return n.Data == "input" && attribute(n, "type") != "checkbox" }) {
		form.Set(attribute(input, "name"), attribute(input, "value"))
	}
	for name, values := range changes {
		form[name] = values
	}
	return c.get(c.post("/calls", form).header.Get("Location")).body
}

// follow opens the first link of a page whose tag or text matches.
func (c client) follow(page, pattern string) string {
	c.t.Helper()
	for _, link := range regexp.MustCompile(`<a [^>]*href="([^"]*)"[^>]*>[^<]*`).FindAllStringSubmatch(page, -1) {
		if strings.Contains(link[0], pattern) {
			return c.get(html.UnescapeString(link[1])).body
		}
	}
	c.t.Fatalf("no link with %q in: %s", pattern, visibleWords(page))
	return ""
}

func TestHistorySearches(t *testing.T) {
	t.Parallel()
	c := newClinic(t, func(config *app.Config) { config.IdleLock = time.Hour })
	calls := c.StoreRandomCalls(rand.New(rand.NewPCG(1, 0)), 600, 20, c.north)
	wantWords := func(t *testing.T, what, page string, words ...string) {
		t.Helper()
		for _, want := range words {
			if !strings.Contains(visibleWords(page)+page, want) {
				t.Errorf("%s: the page lacks %q: %.700s", what, want, visibleWords(page))
			}
		}
	}
	search := url.Values{"number": {"0120"}}

	t.Run("dates are kept", func(t *testing.T) {
		const all, chosen = "sites · All dates", "sites · Since 12 February 2026"
		first := c.admin.get("/calls").body
		found := c.admin.submit(first, search)
		paged := c.admin.follow(found, `rel="next"`)
		wantWords(t, "a search", found, all)
		wantWords(t, "its second page", paged, all)
		wantWords(t, "a second search", c.admin.submit(paged, url.Values{"number": {"7010"}}), all)
		wantWords(t, "an outcome in a search", c.admin.submit(paged, url.Values{"outcome": {"answered"}}), all)
		wantWords(t, "the search removed", c.admin.follow(found, "Remove the filter Number"), all)
		wantWords(t, "a search from the second page of the default", c.admin.submit(c.admin.follow(first, `rel="next"`), search), all)

		found = c.admin.submit(first, url.Values{"number": {"0120"}, "from": {"2026-02-12"}})
		wantWords(t, "chosen dates", c.admin.submit(c.admin.follow(found, `rel="next"`), search), chosen)

		// With nothing in the last seven days, the page opens on all dates.
		c.clock.Advance(10 * 24 * time.Hour)
		first = c.admin.get("/calls").body
		wantWords(t, "no recent calls", first, all)
		wantWords(t, "an outcome under all dates", c.admin.submit(first, url.Values{"outcome": {"answered"}}), all, `id="matches"`)
	})

	t.Run("a number is found as people write it", func(t *testing.T) {
		for typed, number := range map[string]string{
			"+44 07700 900123": "+447700900123", "Tel. 312 555 7010": "+13125557010", "312-555-7010,": "+13125557010", "(312) 555-7010 (cell)": "+13125557010",
			"Daughter, rings about repeat prescriptions: 07700 900123": "+447700900123",
		} {
			var want []string
			for _, one := range calls {
				if one.From == number || one.Direction == call.Outbound && one.To == number {
					want = append(want, one.ID.String())
				}
			}
			listed := fetch[struct{ Calls []struct{ ID string } }](c.admin, "calls?limit=1000&number="+url.QueryEscape(typed)).Calls
			shown := linkedCalls(c.admin.submit("", url.Values{"number": {typed}}))
			if len(want) == 0 || len(listed) != len(want) || strings.Join(shown, " ") != strings.Join(want[:min(len(want), 50)], " ") {
				t.Errorf("%q has %d calls; the API lists %d and the page %d", typed, len(want), len(listed), len(shown))
			}
		}
	})

	t.Run("filters that give no list come back in the form", func(t *testing.T) {
		const reversed = "from=2026-03-02&to=2026-02-27&site=north"
		for _, path := range []string{"/calls?", "/reports?"} {
			got := c.admin.get(path + reversed)
			wantStatus(t, path+reversed, got, http.StatusBadRequest)
			wantWords(t, path, got.body, "From is after To", `name="from" value="2026-03-02"`, `name="to" value="2026-02-27"`, `value="north" checked`)
			wantWords(t, path+" swapped", c.admin.follow(got.body, "Show 27 February 2026 to 2 March 2026"), `name="from" value="2026-02-27"`, "Northside ·")
		}
		wantWords(t, "waits", c.admin.follow(c.admin.get("/calls?from=&wait_min=60&wait_max=5").body, "Swap them"), "Waited at least 0:05", "Waited at most 1:00")
		wantWords(t, "days to come", c.admin.get("/reports?from=2027-01-01&to=2027-01-02").body, "have not come yet", `name="from" value="2027-01-01"`)
		c.admin.wantAPIError("calls?"+reversed, http.StatusBadRequest)
	})

	t.Run("a search outlasts the idle lock, and not its user", func(t *testing.T) {
		c.AddUser("one@example.org", auth.Manager)
		c.AddUser("two@example.org", auth.Manager)
		one := stranger(t, c.App).signedInAs("one@example.org")
		address := one.post("/calls", url.Values{"number": {"0120"}, "site": {"north"}}).header.Get("Location")
		for range 2 {
			c.clock.Advance(2 * time.Hour)
			wantStatus(t, "while locked", one.get(address), http.StatusSeeOther)
			cookie, err := http.ParseSetCookie(one.post("/login/unlock", url.Values{"password": {apptest.Password}}).header.Get("Set-Cookie"))
			if err != nil {
				t.Fatal(err)
			}
			one = one.with("Cookie", cookie.Name+"="+cookie.Value)
			wantWords(t, "after unlocking", one.get(address).body, "Number: 0120", `id="matches"`)
		}
		for who, other := range map[string]client{
			"in another browser": stranger(t, c.App).signedInAs("one@example.org"), "whoever signs in next": one.signedInAs("two@example.org"),
		} {
			got := other.get(address)
			wantStatus(t, who, got, http.StatusGone)
			wantWords(t, who, got.body, "That search has ended", `name="number" value=""`, `value="north" checked`)
		}
	})
}
