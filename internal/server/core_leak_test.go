package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/call/staff"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
)

// siteForms has a form about the target for each POST that is open to more than admins.
// It must work at the visitor's own site, so that a refusal elsewhere can only be for the site.
var siteForms = map[string]func(target) url.Values{
	"POST /calls":     func(at target) url.Values { return url.Values{"site": {at.site}} },
	"POST /calls.csv": func(at target) url.Values { return url.Values{"site": {at.site}} },
	"POST /demo/feed": func(at target) url.Values { return url.Values{"site": {at.site}, "cut": {"false"}} },
	"POST /callbacks": func(at target) url.Values {
		return url.Values{"call": {recordID(at.call)}, "do": {"record"}, "outcome": {"retry"}, "note": {"try after lunch"}}
	},
	"POST /settings/sites/{site}": func(target) url.Values {
		return url.Values{"Tuesday": {"08:00-18:00"}, "target": {"45"}, "short": {"5"}}
	},
	"POST /settings/people":             func(at target) url.Values { return invitation(newAddress(), "staff", at.site) },
	"POST /settings/people/{id}":        func(target) url.Values { return url.Values{"role": {"staff"}, "site": {"north"}} },
	"POST /settings/people/{id}/link":   func(target) url.Values { return nil },
	"POST /settings/people/{id}/remove": func(target) url.Values { return nil },
	"POST /settings/names": func(at target) url.Values {
		return url.Values{"kind": {"queue"}, "id": {at.call.Queue}, "name": {"Front desk"}}
	},
	"POST /settings/closures":                  func(at target) url.Values { return url.Values{"site": {at.site}, "first": {"2026-05-01"}} },
	"POST /settings/closures/{closure}/remove": func(target) url.Values { return url.Values{"confirm": {"yes"}} },
}

// aboutNoSite matches the POSTs that concern only whoever sends them.
var aboutNoSite = regexp.MustCompile(`^POST /(login|logout|idle|account|password|welcome)\b`)

// mustShowOtherSites is where an admin has to find what is hidden from the others. Without that the search proves nothing.
var mustShowOtherSites = []string{
	"GET /{$}", "GET /ws", "GET /sites/{site}", "GET /calls", "GET /calls/{id}", "GET /calls.csv", "GET /callbacks", "GET /callbacks/ws",
	"GET /callbacks/closed", "GET /reports", "GET /reports.csv", "GET /settings/sites", "GET /settings/sites/{site}",
	"GET /settings/names", "GET /settings/people", "GET /settings/people/{id}",
	"GET /api/v1/staff", "GET /api/v1/live", "GET /api/v1/calls", "GET /api/v1/calls/{id}", "GET /api/v1/calls.csv", "GET /api/v1/callbacks",
}

type uncutFeeds struct{}

func (uncutFeeds) FeedCut(string) bool     { return false }
func (uncutFeeds) SetFeedCut(string, bool) {}

// walk is a clinic whose other sites have things to hide, and everyone who might look for them.
type walk struct {
	*clinic
	t            *testing.T
	visitors     []visitor
	own, foreign target
	serial       int
	elsewhere    []sim.Call // at the south or at no site

	cleared map[string]map[string]bool // for each expression, the pieces of pages that do not match it
}

func newWalk(t *testing.T) *walk {
	t.Helper()
	c := newClinic(t, func(config *app.Config) { config.IdleLock, config.Demo = time.Hour, uncutFeeds{} })
	w := &walk{clinic: c, t: t, elsewhere: []sim.Call{c.southAnswered, c.southWaiting, c.unassigned}, cleared: map[string]map[string]bool{}}
	w.own = target{site: "north", call: w.hangUp(c.northAnswered.Line, "+13125550150")}
	w.foreign = target{site: "south", call: w.hangUpElsewhere(c.southAnswered.Line)}
	w.foreign.closure = w.closeSite("south", "Southholiday")
	w.markAndNote(&w.foreign, "Southwords")
	w.own.person, w.foreign.person = c.invite("Northcolleague", c.north), c.invite("Southcolleague", c.south)

	w.signIn("Priya", c.north)
	w.signIn("Southperson", c.south)

	// A patient of the south shares each number that rang the north.
	var patients []string
	for _, number := range []string{c.northAnswered.Patient, c.northWaiting.Patient, w.own.call.Patient, "+13125550151"} {
		patients = append(patients, "Ann Listed,"+number+",", "Southpatient,"+number+",south")
	}
	c.ListPatients(patients...)

	southDesk := stranger(t, c.App).bearing(c.AddToken("Southdesk", auth.Staff, c.south))
	for outcome, about := range map[string]sim.Call{"retry": w.foreign.call, "spoke": w.hangUpElsewhere(c.southAnswered.Line)} {
		form := url.Values{"call": {recordID(about)}, "do": {"record"}, "outcome": {outcome}, "note": {"Southnote"}}
		wantStatus(t, "a note at the south", southDesk.post("/callbacks", form), http.StatusSeeOther)
	}

	c.AddUser("away@example.org", auth.Manager, c.north)
	locked := visitor{client: stranger(t, c.App).signedInAs("away@example.org"), name: "locked user"}
	if _, err := c.Pool.Exec(t.Context(), "UPDATE sessions SET active_at = active_at - interval '2 hours'"); err != nil {
		t.Fatal(err)
	}
	w.visitors = append(c.visitors(t), locked)
	return w
}

// signIn makes a member of staff free at a site.
func (w *walk) signIn(person string, site practice.Site) {
	w.t.Helper()
	w.Change(func(e *practice.Editor) error {
		return e.Map(w.t.Context(), site.ID, call.Place{Kind: call.PlaceExtension, Value: person}, nil)
	})
	for _, hook := range w.twilio.StaffWebhooks(sim.StaffChange{Person: person, At: clinicNoon.Add(-time.Hour), State: staff.Free}) {
		if err := sim.Send(w.t.Context(), w.twilio, hook); err != nil {
			w.t.Fatal(err)
		}
	}
	w.Settle()
}

// closeSite adds a closure on a day of its own, and returns its id.
func (w *walk) closeSite(slug, reason string) (id string) {
	w.t.Helper()
	w.serial++
	form := url.Values{"site": {slug}, "first": {clinicNoon.AddDate(0, 0, w.serial).Format(time.DateOnly)}, "reason": {reason}}
	wantStatus(w.t, "a closure", w.admin.post("/settings/closures", form), http.StatusSeeOther)
	if err := w.Pool.QueryRow(w.t.Context(), "SELECT max(id)::text FROM closures").Scan(&id); err != nil {
		w.t.Fatal(err)
	}
	return id
}

// hangUp makes a call that is owed a call back.
func (w *walk) hangUp(line, patient string) sim.Call {
	w.t.Helper()
	w.serial++
	script := sim.Call{
		ID: fmt.Sprintf("CAf%031d", w.serial), Line: line, Patient: patient, Queue: "Northqueue",
		Start: clinicNoon.Add(-10 * time.Minute), Wait: 20 * time.Second, Outcome: call.Abandoned,
	}
	if line != w.northAnswered.Line {
		script.Queue, script.Outcome, script.After = "Southqueue", call.Voicemail, 20*time.Second
	}
	if err := sim.NewSteps(w.twilio, script).Until(w.t.Context(), clinicNoon); err != nil {
		w.t.Fatal(err)
	}
	w.Settle()
	return script
}

func (w *walk) hangUpElsewhere(line string) sim.Call {
	w.t.Helper()
	script := w.hangUp(line, fmt.Sprintf("+141555501%d", 80+w.serial))
	w.elsewhere = append(w.elsewhere, script)
	return script
}

// mentions matches whatever would give one of the calls away: its id or its caller's last four digits.
func mentions(words string, calls ...sim.Call) *regexp.Regexp {
	for _, c := range calls {
		words += fmt.Sprintf(`|%s|%s|(\b|555)%s\b`, recordID(c), c.ID, c.Patient[len(c.Patient)-4:])
	}
	return regexp.MustCompile(words)
}

func (w *walk) otherSites() *regexp.Regexp {
	return mentions(`South[a-z]+|Eastfield|Unassigned|"south\\?"|,south,|555.?01[12]0`, w.elsewhere...)
}

// echo matches where a page repeats what was typed into its search form or address.
var echo = regexp.MustCompile(`<input [^>]*name="(number|words|next|provider_call_id)"[^>]*>|<a href="/(login|locked)[^>]*>`)

// handOverChoices matches the names of the sites that a call-back can be handed to, which is all that is told of them.
var handOverChoices = regexp.MustCompile(`<optgroup label="Another site">(\s*<option value="site:\d+">\w+</option>)+\s*</optgroup>`)

// withoutValues matches the metrics' figures, which may hold any digits by chance.
var withoutValues = regexp.MustCompile(`(?m) \S+$|le="[^"]*"`)

// inspect fails the test if what the routes have shown a visitor is not for them.
func (w *walk) inspect(v visitor, shown map[string]string) {
	w.t.Helper()
	others := w.otherSites()
	if v.role == auth.Admin {
		for _, pattern := range mustShowOtherSites {
			if text, walked := shown[pattern]; walked && w.find(others, text) == "" {
				w.t.Errorf("%s, %s: shown no other site", v.name, pattern)
			}
		}
		return
	}
	delete(shown, "GET /openapi.yaml") // A fixed file, whose examples use the same fictional numbers as the clinic.
	if v.role == auth.Metrics {
		// The metrics name every site, and no caller.
		if leak := mentions("Priya|Ann Listed", append(w.elsewhere, w.northAnswered, w.own.call)...).FindString(withoutValues.ReplaceAllString(shown["GET /metrics"], "")); leak != "" {
			w.t.Errorf("the metrics show %q", leak)
		}
		delete(shown, "GET /metrics")
	}
	hidden := []*regexp.Regexp{others}
	switch callers := []sim.Call{w.northYesterday, w.northAnswered, w.northWaiting, w.own.call}; {
	case v.name == "nobody", v.role == auth.Metrics:
		hidden = append(hidden, mentions("Northside|Ann Listed", callers...))
	case !v.role.AtLeast(auth.Staff):
		hidden = append(hidden, mentions("Priya|Ann Listed", callers...))
	case v.role == auth.Staff:
		hidden = append(hidden, mentions("2026-03-02T", w.northYesterday))
	}
	for _, secret := range hidden {
		for pattern, text := range shown {
			if leak := w.find(secret, handOverChoices.ReplaceAllString(text, "")); leak != "" {
				w.t.Errorf("%s, %s: shown %q", v.name, pattern, leak)
			}
		}
	}
}

// find returns the first match outside the page's echoes. Nearly all of the walk's markup comes again and
// again, and searching it would be most of the test's time, so it skips the tags and lines that it has cleared.
func (w *walk) find(secret *regexp.Regexp, page string) string {
	cleared := w.cleared[secret.String()]
	if cleared == nil {
		cleared = map[string]bool{}
		w.cleared[secret.String()] = cleared
	}
	for page != "" {
		end := 1 + strings.IndexAny(page[1:], "<\n")
		if end == 0 {
			end = len(page)
		}
		piece := page[:end]
		if page = page[end:]; cleared[piece] {
			continue
		}
		if match := secret.FindString(echo.ReplaceAllString(piece, "")); match != "" {
			return match
		}
		cleared[piece] = true
	}
	return ""
}

// routes lists the routing table's patterns that begin with the method.
func (c *clinic) routes(method string) []string {
	return slices.DeleteFunc(patterns(c.App), func(pattern string) bool { return !strings.HasPrefix(pattern, method) })
}

func TestNoRouteLeaksAcrossSitesOrRoles(t *testing.T) {
	t.Parallel()
	w := newWalk(t)
	w.read()
	w.count()
	w.watch()
	w.write()
}

// read asks every page, export and API route for the other sites in each way that an address can.
func (w *walk) read() {
	queries := []url.Values{
		{"site": {"south"}}, {"site": {"north", "south"}}, {"site": {"unassigned"}}, {"group": {"Southregion"}}, {"from": {"2026-03-01"}, "to": {"2026-03-04"}},
	}
	for _, about := range []sim.Call{w.southAnswered, w.unassigned, w.northYesterday} {
		number := about.Patient
		if about.ID == w.northYesterday.ID {
			number = number[len(number)-7:] // The whole number would rightly open this caller's week to staff.
		}
		queries = append(queries, url.Values{"from": {"2026-03-01"}, "number": {number}}, url.Values{"provider_call_id": {about.ID}})
	}
	// The same few workbooks come many times, and are slow to open.
	texts := map[string]string{}
	read := func(r reply) string {
		if _, known := texts[r.body]; !known {
			texts[r.body] = r.readable(w.t)
		}
		return texts[r.body]
	}
	for _, v := range w.visitors {
		shown := map[string]string{}
		for _, pattern := range slices.DeleteFunc(append(w.routes("GET"), "/"), isSocket) {
			shown[pattern] = read(v.visit(pattern, w.foreign, nil))
			if !v.mayUse(pattern) || v.role == auth.Admin {
				continue
			}
			if strings.Contains(pattern, "{") {
				for _, about := range []target{w.own, {site: "unassigned", call: w.unassigned}, {site: "east", call: w.northYesterday}} {
					shown[pattern] += read(v.visit(pattern, about, nil))
				}
			}
			for _, query := range queries {
				shown[pattern] += read(v.visit(pattern, w.own, query))
			}
		}
		w.inspect(v, shown)
	}
}

// sealedChoice matches a value that is encrypted afresh each time.
var sealedChoice = regexp.MustCompile(`name="patient" value="[^"]*"`)

// count finds what no search for words can: a total that takes in another site.
// More calls elsewhere must not change a byte of what the north is shown.
func (w *walk) count() {
	look := func() map[string]string {
		w.Trust.Check(w.t.Context())
		shown := map[string]string{}
		for _, v := range w.visitors {
			for _, pattern := range w.routes("GET") {
				// The page that turns on two-step sign-in has a new secret each time.
				if !v.role.AlwaysAllSites() && v.mayUse(pattern) && pattern != "GET /account/totp" {
					shown[v.name+", "+pattern] = sealedChoice.ReplaceAllString(formStamp.ReplaceAllString(v.visit(pattern, w.own, nil).body, ""), "")
				}
			}
		}
		return shown
	}
	before := look()
	w.hangUpElsewhere(w.southAnswered.Line)
	w.hangUpElsewhere(w.unassigned.Line)
	w.hangUp(w.southAnswered.Line, w.own.call.Patient)
	w.hangUp(w.southAnswered.Line, "")
	for what, after := range look() {
		if diff := cmp.Diff(before[what], after); diff != "" {
			w.t.Errorf("%s changed with calls at other sites:\n%s", what, diff)
		}
	}
}

// watch opens every socket, and reads both its first picture and what follows new calls.
func (w *walk) watch() {
	type opened struct {
		visitor int
		pattern string
		north   bool
		*screen
	}
	var screens []opened
	for _, pattern := range w.routes("GET") {
		if !isSocket(pattern) {
			continue
		}
		before := len(screens)
		for i, v := range w.visitors {
			_, path := v.address(pattern, w.foreign)
			for _, site := range []string{"", "north", "south", "unassigned"} {
				if s := v.watch(path + "?site=" + site); s != nil {
					screens = append(screens, opened{i, pattern, site == "" || site == "north", s})
				}
			}
		}
		if len(screens) == before {
			w.t.Errorf("%s let nobody in, so it was not looked at: add a visitor who may open it", pattern)
		}
	}
	for _, s := range screens {
		apptest.Eventually(w.t, "a first picture on "+s.pattern, func() bool { return s.text() != "" })
	}
	w.hangUpElsewhere(w.southAnswered.Line)
	// The call at the north comes last, so a screen that has it has had its chance at the other.
	first := make([]string, len(screens))
	for i, s := range screens {
		first[i] = s.text()
	}
	w.hangUp(w.northAnswered.Line, "+13125550151")
	for i, s := range screens {
		apptest.Eventually(w.t, "a new call on "+s.pattern, func() bool { return !s.north || s.text() != first[i] })
	}
	for i, v := range w.visitors {
		shown := map[string]string{}
		for _, s := range screens {
			if s.visitor == i {
				shown[s.pattern] += s.text()
			}
		}
		w.inspect(v, shown)
	}
}

// write sends every form as everyone but an admin, about the south and then about the north.
func (w *walk) write() {
	for _, v := range w.visitors {
		if v.role == auth.Admin {
			continue
		}
		w.own.closure = w.closeSite("north", "Training") // The visitor before may have removed theirs.
		w.markAndNote(&w.own, "Busy")
		w.own.person = w.invite("Northcolleague", w.north)
		shown := map[string]string{}
		for _, pattern := range patterns(w.App) {
			if strings.HasPrefix(pattern, "GET ") || pattern == "/" || aboutNoSite.MatchString(pattern) {
				continue
			}
			form, known := siteForms[pattern]
			if !known && leastRole(pattern) != auth.Admin {
				w.t.Fatalf("%s is open to more than admins: add a form that works to siteForms, or the route to aboutNoSite", pattern)
			}
			if !known {
				form = func(at target) url.Values { return url.Values{"site": {at.site}} }
			}
			got, worked := w.send(v, pattern, w.foreign, form)
			if shown[pattern] = got; worked {
				w.t.Errorf("%s, %s: it worked at another site", v.name, pattern)
			}
			got, worked = w.send(v, pattern, w.own, form)
			if shown[pattern] += got; worked != v.mayUse(pattern) {
				w.t.Errorf("%s, %s: at their own site it worked: %v", v.name, pattern, worked)
			}
		}
		w.inspect(v, shown)
	}
}

// send posts a form, and returns the page that a browser would end on.
func (w *walk) send(v visitor, pattern string, about target, form func(target) url.Values) (page string, worked bool) {
	got := v.visit(pattern, about, form(about))
	next, _, _ := strings.Cut(got.header.Get("Location"), "#")
	if strings.HasPrefix(next, "/login") || strings.HasPrefix(next, "/locked") {
		return got.body, false
	}
	if next != "" {
		got = v.get(next)
	}
	return got.body, got.status < http.StatusBadRequest
}
