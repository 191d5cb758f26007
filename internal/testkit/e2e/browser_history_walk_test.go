package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/browsertest"
)

var (
	walkSeed  = flag.Uint64("walk-seed", 1, "chooses the calls and the steps of the walk through history and reports")
	walkSteps = flag.Int("walk-steps", 30, "how many steps that walk takes")
)

const walkIdleLock = 10 * time.Minute

// walkNumbers is what a manager types, and how the numbers that it should find end.
var walkNumbers = map[string]string{
	"0120": "0120", "+44 07700 900120": "+447700900120", "Tel. 312 555 7010": "3125557010", "(312) 555-7010 (cell),": "3125557010",
}

// walkScreen is a page's controls as they stand, and what it shows under them.
type walkScreen struct {
	Path, Address string
	Controls      map[string][]string
	Total         string // the length of the list, or the report's inbound calls
	Rows          []string
	Advice        string
}

func (s walkScreen) control(name string) string { return strings.Join(s.Controls[name], ",") }
func (s walkScreen) dates() string              { return s.control("from") + " to " + s.control("to") }

const readWalkScreen = `(() => {
	const controls = {};
	for (const [name, value] of new FormData(document.querySelector(".history-form, #choose"))) if (value && name !== "once") (controls[name] ??= []).push(value);
	return {
		path: location.pathname, address: location.href, controls, advice: document.querySelector("main .empty h2")?.innerText ?? "",
		total: document.querySelector("[data-total]")?.dataset.total ?? document.querySelector("[data-figure=inbound] dd")?.innerText.replace(",", "") ?? "0",
		rows: [...document.querySelectorAll("[data-total] tbody a")].map(a => a.pathname.slice("/calls/".length)),
	};
})()`

// historyWalk is a manager who wanders through history and reports, and the calls that the pages are held against.
type historyWalk struct {
	*clinic
	page   *browsertest.Page
	random *rand.Rand
	stored []call.Call
	trail  []walkScreen // what Back leads to, and last the present page
	steps  []string
}

func (w *historyWalk) here() walkScreen { return w.trail[len(w.trail)-1] }

func (w *historyWalk) fail(format string, args ...any) {
	w.t.Helper()
	w.t.Fatalf("seed %d, after %s:\n%s", *walkSeed, strings.Join(w.steps, "; "), fmt.Sprintf(format, args...))
}

// picks is the meaning of the controls, written apart from the server's. Both sites keep UTC and are always open.
func (w *historyWalk) picks(s walkScreen, c call.Call) bool {
	allows := func(name, value string) bool {
		return s.Controls[name] == nil || slices.Contains(s.Controls[name], value)
	}
	day, party := c.StartedAt.Format(time.DateOnly), c.From
	if c.Direction == call.Outbound {
		party = c.To
	}
	queue := c.Queue
	if queue == "" {
		queue = "-"
	}
	least, err := strconv.Atoi(s.control("wait_min"))
	return allows("site", map[int32]string{w.north.ID: "north", w.south.ID: "south"}[c.SiteID]) &&
		allows("outcome", string(c.Outcome)) && allows("direction", string(c.Direction)) && allows("queue_name", queue) &&
		allows("weekday", strings.ToLower(c.StartedAt.Format("Mon"))) && allows("hours", "open") &&
		day >= s.control("from") && (s.control("to") == "" || day <= s.control("to")) &&
		strings.HasSuffix(party, walkNumbers[s.control("number")]) &&
		(err != nil || c.WaitS != nil && int(*c.WaitS) >= least) &&
		(s.Path == "/calls" || c.Direction == call.Inbound)
}

// look reads the page, and fails unless it shows what its controls say.
func (w *historyWalk) look() (s walkScreen, want []string) {
	w.t.Helper()
	w.page.WaitFor(`document.readyState === "complete" && !("covered" in document.body.dataset)`)
	if !w.page.Visible(".history-form, #choose") {
		w.fail("the page has no form: %s", w.page.Text("main"))
	}
	s = browsertest.Value[walkScreen](w.page, readWalkScreen)
	for _, c := range w.stored {
		if w.picks(s, c) {
			want = append(want, c.ID.String())
		}
	}
	if reversed := s.control("to") != "" && s.control("from") > s.control("to"); reversed != (s.Advice == "From is after To") {
		w.fail("with the dates %s the page says %q", s.dates(), s.Advice)
	}
	if s.Total != strconv.Itoa(len(want)) {
		w.fail("%s has %s calls, but its controls %v pick %d", s.Address, s.Total, s.Controls, len(want))
	}
	return s, want
}

// arrive takes in a new page, whose rows must be those that follow the one named, or else the newest.
func (w *historyWalk) arrive(after string) walkScreen {
	w.t.Helper()
	s, want := w.look()
	want = want[slices.Index(want, after)+1:]
	if s.Path == "/calls" && !slices.Equal(s.Rows, want[:min(len(want), 50)]) {
		w.fail("%s lists other calls than its controls %v pick", s.Address, s.Controls)
	}
	// The same address may replace the page before or follow it. Back is only taken across different ones.
	if len(w.trail) > 0 && s.Address == w.here().Address {
		w.trail = nil
	}
	w.trail = append(w.trail, s)
	return s
}

// wantAsItWas fails unless the page is the last of the trail, controls and all.
func (w *historyWalk) wantAsItWas() {
	w.t.Helper()
	was := w.here()
	s, _ := w.look()
	was.Address = s.Address // Its parameters may come back in another order.
	if diff := cmp.Diff(was, s); diff != "" {
		w.fail("the page came back changed (-was +is):\n%s", diff)
	}
	w.trail[len(w.trail)-1] = s
}

// search looks for one of the two callers who have more than a page of calls.
func (w *historyWalk) search() {
	if w.here().Path != "/calls" {
		w.link(`nav a[href="/calls"]`)()
	}
	w.set("number", apptest.OneOf(w.random, slices.Sorted(maps.Keys(walkNumbers))...))
}

func (w *historyWalk) change() {
	day := func() string { return w.Config.Now().AddDate(0, 0, -1-w.random.IntN(24)).Format(time.DateOnly) }
	choices := [][2]string{{"site", "north"}, {"site", "south"}, {"from", day()}, {"to", day()}, {"hours", apptest.OneOf(w.random, "", "open")}}
	if w.here().Path == "/calls" {
		choices = append(choices, [][2]string{
			{"number", ""}, {"outcome", "answered"}, {"outcome", "abandoned"}, {"from", ""}, {"to", ""},
			{"queue_name", w.page.Eval(fmt.Sprintf(`document.querySelector("[name=queue_name]").options[%d].value`, w.random.IntN(2)))}, {"wait_min", apptest.OneOf(w.random, "", "5")},
			{"direction", apptest.OneOf(w.random, "", "inbound")}, {"weekday", apptest.OneOf(w.random, "", "", "mon")},
		}...)
	}
	choice := apptest.OneOf(w.random, choices...)
	w.set(choice[0], choice[1])
}

// set changes one control and sends the form. No other control may move.
func (w *historyWalk) set(name, value string) {
	was := w.here()
	w.steps = append(w.steps, fmt.Sprintf("change %s %q", name, value))
	w.page.Eval(fmt.Sprintf(`((form, name, value) => {
		const tick = form.querySelector("[type=checkbox][name=" + name + "][value=" + CSS.escape(value || "none") + "]");
		if (tick) return tick.click();
		form.elements[name].value = value;
		form.elements[name].dispatchEvent(new Event("change", {bubbles: true}));
	})(document.querySelector(".history-form, #choose"), %q, %q)`, name, value))
	sent := browsertest.Value[walkScreen](w.page, readWalkScreen)
	w.page.Follow(".history-fields > button, #choose > button")
	got := w.arrive("")

	// Only dates that nobody chose give way: to all dates, for a search or when they hold no calls.
	unchosen := sent.Controls["assumed"] != nil && sent.dates() == was.dates()
	if unchosen && (sent.control("number") != "" || got.control("from") == "") {
		delete(sent.Controls, "from")
	}
	w.wantControls(sent, got)
}

// wantControls fails if two pages' controls differ.
func (w *historyWalk) wantControls(was, got walkScreen) {
	w.t.Helper()
	for _, name := range []string{"number", "site", "outcome", "from", "to", "queue_name", "wait_min", "direction", "weekday", "hours"} {
		if was.control(name) != got.control(name) {
			w.fail("%s went from %q to %q", name, was.control(name), got.control(name))
		}
	}
}

// followOne follows one of the links that a selector finds, if there is any.
func (w *historyWalk) followOne(selector string) bool {
	n := browsertest.Value[int](w.page, fmt.Sprintf(`document.querySelectorAll(%q).length`, selector))
	if n == 0 {
		return false
	}
	text := w.page.Eval(fmt.Sprintf(`(a => (a.id = "chosen", a.innerText))(document.querySelectorAll(%q)[%d])`, selector, w.random.IntN(n)))
	w.steps = append(w.steps, "follow "+text)
	w.page.Follow("#chosen")
	return true
}

func (w *historyWalk) pageOn() {
	was := w.here()
	if !w.followOne(`a[rel="next"]`) {
		return
	}
	got := w.arrive(was.Rows[len(was.Rows)-1])
	w.wantControls(was, got)
	if was.control("assumed") != got.control("assumed") {
		w.fail("paging turned dates that nobody chose into a choice")
	}
}

// datesChip matches the step that removes the dates.
var datesChip = regexp.MustCompile(`^follow (Since|Up to|\d)`)

func (w *historyWalk) removeChip() {
	was := w.here()
	if !w.followOne(".history-chip") {
		return
	}
	if got := w.arrive(""); !datesChip.MatchString(w.steps[len(w.steps)-1]) && was.control("assumed") == "" && got.dates() != was.dates() {
		w.fail("the dates went from %s to %s", was.dates(), got.dates())
	}
}

func (w *historyWalk) link(selector string) func() {
	return func() {
		if w.followOne(selector) {
			w.arrive("")
		}
	}
}

func (w *historyWalk) back() {
	if len(w.trail) < 2 {
		return
	}
	w.steps, w.trail = append(w.steps, "back"), w.trail[:len(w.trail)-1]
	w.page.Eval(`setTimeout(() => history.back()); 0`)
	w.page.WaitFor(fmt.Sprintf(`location.href === %q`, w.here().Address))
	w.page.Eval(`document.getElementById("chosen")?.removeAttribute("id")`)
	w.wantAsItWas()
}

// lock leaves the screen until it locks, and gives the password.
func (w *historyWalk) lock() {
	w.steps = append(w.steps, "lock")
	// The session is aged, and not the clock moved, so that a walk of any length stays within one day.
	if _, err := w.Pool.Exec(w.t.Context(), `UPDATE sessions SET active_at = $1`, w.Config.Now().Add(-2*walkIdleLock)); err != nil {
		w.t.Fatal(err)
	}
	w.page.WaitFor(`location.pathname === "/locked" || !` + show)
	w.page.Type("#password", apptest.Password)
	w.page.Follow(".unlock .primary")
	w.wantAsItWas()
	// Back now leads through the lock's own page, which sends the browser on to this one.
	w.trail = w.trail[len(w.trail)-1:]
}

func TestBrowserHistoryAlwaysShowsWhatItsControlsSay(t *testing.T) {
	t.Parallel()
	w := &historyWalk{clinic: openClinic(t, func(config *app.Config) { config.IdleLock = walkIdleLock }), random: rand.New(rand.NewPCG(*walkSeed, 0))}
	w.stored = w.StoreRandomCalls(w.random, 1500, 24, w.north, w.south)
	w.page = w.signIn(auth.Manager)
	w.page.Go(w.Address + "/calls")
	w.arrive("")

	// Dealt like cards, so that even a short walk takes every kind of step.
	deck := []func(){
		w.change, w.change, w.change, w.change, w.change, w.search, w.search, w.search, w.pageOn, w.pageOn, w.pageOn, w.back, w.back, w.back, w.removeChip, w.lock,
		w.link(`[aria-label="Periods"] a`), w.link(`nav a[href="/calls"]`), w.link(`nav a[href="/reports"]`),
		w.link(`[data-figure=inbound] a, [data-figure=abandon_rate] a, .legend a`),
	}
	for len(w.steps) < *walkSteps {
		for _, i := range w.random.Perm(len(deck)) {
			if len(w.steps) < *walkSteps {
				deck[i]()
			}
		}
	}
	t.Log(strings.Join(w.steps, "; "))
}
