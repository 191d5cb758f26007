package main

import (
	"cmp"
	"html"
	"io"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing"
)

func TestACommandAndAPageRefuseTheSameInputInTheSameWords(t *testing.T) {
	i := newInstall(t)
	i.open()
	i.run("site", "add", "north", "--name", "Northside", "--number", "+12025550100")
	i.run("site", "add", "south")
	i.run("user", "add", "ada@clinic.example", "--role", "admin", "--password", "four plain words")
	token := i.run("token", "add", "office", "--role", "admin")
	server := i.serve()
	defer func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait()
	}()

	const (
		addSite = "POST /settings/add-site"
		closure = "POST /settings/closures"
		numbers = "POST /settings/numbers"
		people  = "POST /settings/people"
		tokens  = "POST /settings/tokens"
	)
	// Each form is sound until a row's own fields are laid over it.
	sound := map[string]string{
		addSite: "slug=west&name=Westway&zone=UTC&Monday=08:00-18:00&target=60&short=5",
		closure: "site=north&first=2031-12-24", numbers: "site=south&kind=number",
		people: "email=bo@clinic.example&role=staff&all_sites=1", tokens: "name=lobby&role=display&all_sites=1",
	}
	// A command's words are parted by |, since some hold spaces.
	for _, tc := range []struct{ command, route, fields, words string }{
		{"site|add|west|--name=", addSite, "name=", "give the site a name"},
		{"site|add|west|--name= northside ", addSite, "name=+northside+", "another site has that name or short name; choose a different one"},
		{"site|add|north|--name=Westway", addSite, "slug=north", "another site has that name or short name; choose a different one"},
		{"site|add|west|--name=a\tb", addSite, "name=a%09b", `"a\tb" cannot be a site's name; use one line of 1 to 100 characters`},
		{"site|add|a/b", addSite, "slug=a/b", `"a/b" cannot be a short name; use up to 40 letters, digits, - and _`},
		{"site|add|west|--tz=Eastern", addSite, "zone=Eastern", `"Eastern" is not a time zone that follows summer time; use America/New_York`},
		{"site|add|west|--hours=mon 9:00-5:30", addSite, "Monday=9:00-5:30", "write 5:30 as 17:30 for the afternoon"},
		{"site|add|west|--target=0", addSite, "target=0", "the target must be at least 1 second"},
		{"site|add|west|--short=61", addSite, "short=61", "61 seconds, cannot be above the target, 60 seconds"},
		{"site|change|south|--number=555 0199", numbers, "values=555+0199", `"555 0199" is not a full phone number; write it with its country code`},
		{"site|change|south|--number=+12025550100", numbers, "values=%2B12025550100", "number +12025550100 belongs to Northside; to move it"},
		{"site|closure|add|--from=", closure, "first=", "give the closure's first day"},
		{"site|closure|add|--from=2031-12-32", closure, "first=2031-12-32", `"2031-12-32" is not a date; write it as YYYY-MM-DD`},
		{"site|closure|add|--from=2031-12-24|--to=2031-12-23", closure, "last=2031-12-23", "the closure must end after it begins"},
		{"user|add|bo|--role=staff|--password=four plain words", people, "email=bo", `"bo" is not an e-mail address; write it as name@example.org`},
		{"user|add|ADA@clinic.example|--role=staff|--password=four plain words", people, "email=ADA@clinic.example", "user ada@clinic.example already exists"},
		{"user|add|bo@clinic.example|--role=display|--password=four plain words", people, "role=display", "the display role is for tokens"},
		{"token|add| office |--role=display", tokens, "name=+office+", `token "office" already exists; choose another name`},
		{"token|add|lobby|--role=owner", tokens, "role=owner", `"owner" is not a role`},
		{"retention|30", "POST /settings/privacy", "days=30", "give a whole number of days from 31 to"},
		{"erase|0143", "POST /settings/privacy/find", "number=0143", "that is not a whole phone number; give all of it"},
		{"erase|+12025550100", "POST /settings/privacy/find", "number=%2B12025550100", "that is one of the practice's own numbers"},
		{"replay|--since=2026-03-02|--until=2026-03-01", "POST /vault/replay", "from=2026-03-02&until=2026-03-01", "until: give a time that is later than “from”"},
		{"export|--from=2026-03-02|--to=2026-03-01", "GET /api/v1/calls?from=2026-03-02&to=2026-03-01", "", "from: give a date that is not after `to`"},
		{"import|-", "POST /api/v1/imports", "", "the file is empty, so it has no header: save or download it again"},
	} {
		i.mustFail(tc.words, strings.Split(tc.command, "|")...)

		form, errSound := url.ParseQuery(sound[tc.route])
		changed, errChanged := url.ParseQuery(tc.fields)
		i.check(cmp.Or(errSound, errChanged))
		for name, value := range changed {
			form[name] = value
		}
		// A page begins its sentence with a capital.
		if status, page := i.request(token, tc.route, form); status != http.StatusBadRequest || !strings.Contains(page, tc.words[1:]) {
			t.Errorf("%s with %s: status %d, want 400 and %q in: %s", tc.route, tc.fields, status, tc.words, page)
		}
	}
}

// request sends a form to a route, such as "POST /vault", and returns the reply with its HTML unescaped.
func (i install) request(token, route string, form url.Values) (status int, page string) {
	i.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(i.t.Context(), method, "http://"+i.listen+path, strings.NewReader(form.Encode()))
	i.check(err)
	req.Header.Set("Authorization", "Bearer "+token)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := http.DefaultTransport.RoundTrip(req)
	i.check(err)
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	i.check(err)
	return resp.StatusCode, html.UnescapeString(string(body))
}
