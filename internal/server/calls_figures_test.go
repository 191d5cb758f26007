package server_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
	"callvault/internal/testkit/apptest"
	"callvault/web/templates"
)

var (
	figureSeed  = flag.Uint64("figure-seed", 1, "chooses the calls and filters that figures are checked under")
	figurePages = flag.Int("figure-pages", 4, "how many reports, and as many pages of history, have their figures checked")
)

func init() { leastRoles["GET /reports/callers"] = auth.Manager }

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func hasClass(n *html.Node, class string) bool {
	return slices.Contains(strings.Fields(attribute(n, "class")), class)
}

func textOf(n *html.Node) string {
	var text strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text.WriteString(d.Data)
		}
	}
	return strings.TrimSpace(text.String())
}

func elements(n *html.Node, wanted func(*html.Node) bool) (found []*html.Node) {
	for d := range n.Descendants() {
		if d.Type == html.ElementNode && wanted(d) {
			found = append(found, d)
		}
	}
	return found
}

// shownFigure is a number on a page, and the list that it opens.
type shownFigure struct {
	place         string // its card, and its name or column
	text, address string
	promise       string // what the pointer says that it opens
	average       bool   // of several days, so not the length of anything
}

var (
	// chartTitle is the end of what a chart says of one column.
	chartTitle = regexp.MustCompile(`: ([\d,]+%?) (calls|within target)$`)
	notZero    = regexp.MustCompile(`[1-9]`)
)

// figuresOn finds figures by where they stand, and not by their links, so that one without a link is found too.
func figuresOn(page *html.Node) (figures []shownFigure) {
	for _, n := range elements(page, func(*html.Node) bool { return true }) {
		card := ""
		for up := range n.Ancestors() {
			card = cmp.Or(card, attribute(up, "id"))
		}
		f := shownFigure{text: textOf(n), average: card == "heat-calls"}
		switch {
		case n.Data == "a" && n.Namespace == "svg":
			if said := chartTitle.FindStringSubmatch(f.text); said != nil {
				figures = append(figures, shownFigure{place: card, text: said[1], address: attribute(n, "href")})
			}
			continue
		case n.Data == "dd" && hasClass(n.Parent, "figure") && (!hasClass(n, "hint") || hasClass(n, "against")):
			if f.place = attribute(n.Parent, "data-figure") + attribute(n, "class"); hasClass(n, "against") {
				f.text = textOf(n.LastChild)
			}
		case n.Data == "h2" && attribute(n, "data-figure") != "":
			f.place, f.text = "headline", strings.Fields(f.text)[0]
		case n.Data == "a" && n.Parent.Data == "p" && hasClass(n, "opens") && strings.HasPrefix(card, "report-"):
			f.address, f.promise = attribute(n, "href"), attribute(n, "title")
			f.place, f.text = "sentence "+strings.Join(strings.Fields(f.promise)[2:], "-"), strings.Fields(f.text)[0]
		case n.Data == "td" && !hasClass(n, "words") && (strings.HasPrefix(card, "report-") || strings.HasPrefix(card, "heat-")):
			f.place = strconv.Itoa(slices.Index(slices.Collect(n.Parent.ChildNodes()), n))
			if strings.HasPrefix(card, "heat-") {
				f.place = "cell"
			}
		case n.Data == "a" && card == "left-out" && hasClass(n, "opens"):
			f.address, f.promise = attribute(n, "href"), attribute(n, "title")
		case n.Data == "b" && hasClass(n.Parent.Parent, "legend"):
			f.place = "legend"
		case n.Data == "li" && attribute(n, "data-fate") != "":
			f.place, f.text = attribute(n, "data-fate"), strings.Fields(f.text)[0]
		default:
			continue
		}
		if links := elements(n, func(d *html.Node) bool { return d.Data == "a" }); len(links) > 0 {
			f.address, f.promise = attribute(links[0], "href"), attribute(links[0], "title")
		}
		f.place = card + " " + f.place
		figures = append(figures, f)
	}
	return figures
}

// figureReader reads pages as one manager, and each list only once.
type figureReader struct {
	client
	lengths map[string]int
	checked map[string]int // figures, by their place
}

func newFigureReader(c client) figureReader {
	return figureReader{c, map[string]int{}, map[string]int{}}
}

func (r figureReader) page(address string) *html.Node {
	r.t.Helper()
	got := r.get(address)
	page, err := html.Parse(strings.NewReader(got.body))
	if err != nil || got.status != http.StatusOK {
		r.t.Fatalf("%s: status %d, %v", address, got.status, err)
	}
	return page
}

// length counts a list's different rows over all its pages, and holds the total that it states against them.
func (r figureReader) length(address string) int {
	r.t.Helper()
	if n, known := r.lengths[address]; known {
		return n
	}
	rows, stated := map[string]bool{}, ""
	for next := address; next != ""; {
		list := elements(r.page(next), func(n *html.Node) bool { return attribute(n, "data-total") != "" })[0]
		stated, next = attribute(list, "data-total"), ""
		for _, link := range elements(list, func(n *html.Node) bool { return n.Data == "a" }) {
			if to := attribute(link, "href"); attribute(link, "rel") == "next" {
				next = to
			} else if strings.HasPrefix(to, "/calls/") {
				rows[to] = true
			}
		}
	}
	if stated != strconv.Itoa(len(rows)) {
		r.t.Errorf("%s says that it has %s rows, and has %d", address, stated, len(rows))
	}
	r.lengths[address] = len(rows)
	return len(rows)
}

// rate works a percentage out from the lengths of two lists. It is false for one that is not made so.
func (r figureReader) rate(f shownFigure) (string, bool) {
	address, _ := url.Parse(f.address)
	other := func(name string, values ...string) int {
		query := address.Query()
		query[name] = values
		return r.length(address.Path + "?" + query.Encode())
	}
	var part, whole int
	switch query := address.Query(); {
	case query.Has("service"):
		part = other("service", "met")
		whole = part + other("service", "missed")
	case query.Has("unreached"):
		part, whole = r.length(f.address), other("unreached")
	case strings.Contains(f.place, "abandon_rate"), strings.HasPrefix(f.place, "report-outcomes"):
		part, whole = r.length(f.address), other("outcome", "answered", "abandoned", "voicemail", "missed")
	default:
		return "", false
	}
	return templates.Percent(new(float64(part) / float64(whole))), true
}

var (
	wholeNumber   = regexp.MustCompile(`^[\d,]+$`)
	promisedCount = regexp.MustCompile(`^Open ([\d,]+) `)
)

// check wants a link on every figure of a page, and follows one from each place on it.
func (r figureReader) check(address string, random *rand.Rand) {
	r.t.Helper()
	page := r.page(address)
	figures, followed := figuresOn(page), map[string]bool{}
	for _, link := range elements(page, func(n *html.Node) bool { return hasClass(n, "opens") }) {
		if !slices.ContainsFunc(figures, func(f shownFigure) bool { return f.address == attribute(link, "href") }) {
			r.t.Errorf("%s: figuresOn does not know the place of the figure that says %q", address, attribute(link, "title"))
		}
	}
	random.Shuffle(len(figures), func(i, j int) { figures[i], figures[j] = figures[j], figures[i] })
	for _, f := range figures {
		if f.address == "" && notZero.MatchString(f.text) {
			r.t.Errorf("%s: %s shows %s and opens nothing", address, f.place, f.text)
		}
		if f.address == "" || followed[f.place] {
			continue
		}
		// To stay quick, a place that has been tried twice is tried on one page in three.
		if followed[f.place] = true; r.checked[f.place] < 2 || random.IntN(3) == 0 {
			r.open(address, f)
		}
	}
}

// open holds one figure of the page at an address against its list.
func (r figureReader) open(address string, f shownFigure) {
	r.t.Helper()
	r.checked[f.place]++
	length := templates.Count(r.length(f.address))
	if promised := promisedCount.FindStringSubmatch(f.promise); f.promise != "" && (promised == nil || promised[1] != length) {
		r.t.Errorf("%s: %s says %q, but %s has %s", address, f.place, f.promise, f.address, length)
	}
	if wholeNumber.MatchString(f.text) && !f.average && f.text != length {
		r.t.Errorf("%s: %s shows %s, but %s has %s", address, f.place, f.text, f.address, length)
	}
	if strings.HasSuffix(f.text, "%") {
		if want, known := r.rate(f); known && want != f.text {
			r.t.Errorf("%s: %s shows %s, but the lists around %s give %s", address, f.place, f.text, f.address, want)
		}
	}
}

// openAll opens every figure of a page whose link holds some text.
func (r figureReader) openAll(address, holding string) {
	r.t.Helper()
	figures := slices.DeleteFunc(figuresOn(r.page(address)), func(f shownFigure) bool { return !strings.Contains(f.address, holding) })
	if len(figures) == 0 {
		r.t.Errorf("%s has no figure with %s", address, holding)
	}
	for _, f := range figures {
		r.open(address, f)
	}
}

// variedSites gives the south another clock, on the weekend that it goes forward, and both sites hours and targets that change.
func (c *clinic) variedSites(t *testing.T) {
	t.Helper()
	c.Change(func(e *practice.Editor) error {
		for i, slug := range []string{"north", "south"} {
			site, err := e.Site(slug)
			if err != nil {
				return err
			}
			if site.Zone, err = practice.ParseZone([]string{"UTC", "America/New_York"}[i]); err != nil {
				return err
			}
			hours, err := practice.ParseHours([]string{"mon-sat 08:15-18:30", "mon-sun 22:00-06:00"}[i])
			if err != nil {
				return err
			}
			change := practice.Amendment{Since: practice.Date{Year: 2026, Month: 3, Day: 5 + 2*i}, Hours: &hours, TargetS: new(int32(20)), ShortS: new(int32(10))}
			if err := cmp.Or(site.Amend(change, c.clock.Now()), e.ChangeSite(t.Context(), site)); err != nil {
				return err
			}
		}
		return nil
	})
}

func TestEveryFigureEqualsTheLengthOfTheListThatItOpens(t *testing.T) {
	t.Parallel()
	c, random := newClinic(t), rand.New(rand.NewPCG(*figureSeed, 0))
	// A week on, the clinic's waiting callers have expired. Two more are still waiting.
	c.clock.Set(clinicNoon.AddDate(0, 0, 7))
	c.variedSites(t)
	c.StoreRandomCalls(random, 600, 16, c.north, c.north, c.south, c.south, practice.Site{})
	_, err := c.Pool.Exec(t.Context(), `UPDATE calls SET state = 'waiting', outcome = '', ended_at = NULL, expires_at = $1::timestamptz + interval '1 hour'
		WHERE id IN (SELECT id FROM calls WHERE direction = 'inbound' ORDER BY started_at DESC LIMIT 2)`, c.clock.Now())
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range linkedCalls(c.admin.get("/reports/callbacks?show=waiting&from=2026-03-06&to=2026-03-10").body)[:3] {
		wantStatus(t, "closing a call-back", c.admin.post("/callbacks", url.Values{"call": {id}, "do": {"record"}, "outcome": {"wrong_number"}}), http.StatusSeeOther)
	}
	mark := url.Values{"number": {apptest.RandomCaller(10)}, "site": {"north"}, "reason": {"Sales"}}
	wantStatus(t, "marking a frequent caller", c.admin.post("/reports/ignored/new", mark), http.StatusSeeOther)
	r := newFigureReader(c.admin)

	views := []string{"", "days", "hours", "waits", "callers", "people"}
	for _, view := range views {
		r.check("/reports?from=2026-03-03&to=2026-03-10&view="+view, random)
	}
	// Few of the callers were rung back, so this takes in every day that has calls.
	r.check("/reports?from=2026-02-20&to=2026-03-10&view=callers", random)
	for range *figurePages {
		to := clinicNoon.AddDate(0, 0, random.IntN(9)-1)
		query := url.Values{
			"from": {to.AddDate(0, 0, -apptest.OneOf(random, 0, 1, 3, 6)).Format("2006-01-02")}, "to": {to.Format("2006-01-02")},
			"site":  apptest.OneOf(random, nil, []string{"north"}, []string{"south"}, []string{"north", "south"}, []string{"south", "_unassigned"}),
			"hours": apptest.OneOf(random, nil, []string{"open"}, []string{"closed"}),
		}
		r.check("/reports?"+query.Encode(), random)
		r.check("/reports?view="+apptest.OneOf(random, views[1:]...)+"&"+query.Encode(), random)
		// History has its figures only while nothing else narrows it, and otherwise its outcomes.
		query.Del("hours")
		r.check("/calls?"+query.Encode(), random)
		r.check(fmt.Sprintf("/calls?%s&%s", query.Encode(), apptest.OneOf(random,
			"hours=closed", "queue=-", "direction=outbound", "wait_min=5&wait_max=60", "service=missed", "unreached=1", "outcome=missed&outcome=menu")), random)
	}

	for _, place := range []string{"callers", "unreached", "owed", "median_callback", "waiting", "closed", "called_back", "offered", "legend", "volume-chart", "level-chart", "heat-level", "report-people", "left-out",
		"headline", "sentence", "report-sites", "report-regions"} {
		if !slices.ContainsFunc(slices.Collect(maps.Keys(r.checked)), func(checked string) bool { return slices.Contains(strings.Fields(checked), place) }) {
			t.Errorf("no figure was checked at %q, only at %q", place, slices.Sorted(maps.Keys(r.checked)))
		}
	}
	t.Logf("followed figures in %d places to %d lists", len(r.checked), len(r.lengths))
}
