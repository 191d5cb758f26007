package server_test

import (
	"encoding/csv"
	"fmt"
	"html"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/web/templates"
)

// changeDay is a practice late on the Sunday on which London's clocks go back
// and New York's do not, with the scripts of its calls as the truth.
type changeDay struct {
	manager client
	now     time.Time
	sites   []practice.Site
	calls   []scripted // newest first
}

type scripted struct {
	sim.Call
	site practice.Site
	live bool
}

func (s scripted) local() time.Time { return s.Start.In(s.site.Zone) }
func (s scripted) on(day int) bool  { return s.local().Day() == day }
func (s scripted) waited() int32    { return int32(s.Wait / time.Second) }

func (s scripted) is(outcome call.Outcome) bool { return !s.live && s.Outcome == outcome }

func (s scripted) metTarget() bool {
	return !s.Outbound && s.is(call.Answered) && s.waited() <= s.site.TargetS
}

func (s scripted) missedTarget() bool {
	short := s.is(call.Abandoned) && s.waited() < s.site.ShortS
	return !s.Outbound && !s.live && !short && !s.metTarget()
}

func newChangeDay(t *testing.T) changeDay {
	t.Helper()
	d := changeDay{now: time.Date(2026, time.October, 25, 23, 59, 50, 0, time.UTC)}
	a := apptest.Start(t, apptest.NewClock(d.now).Use)
	lines := []string{"+442079460100", "+12025550100"}
	for i, zone := range []string{"Europe/London", "America/New_York"} {
		site := practice.Site{Slug: []string{"london", "york"}[i], Name: zone, TargetS: []int32{20, 60}[i], ShortS: 5, CreatedAt: d.now}
		a.Change(func(e *practice.Editor) (err error) {
			if site.Zone, err = practice.ParseZone(zone); err != nil {
				return err
			}
			if site.Hours, err = practice.ParseHours("sat 20:00-01:30, sun 09:00-17:00"); err != nil {
				return err
			}
			if site.ID, err = e.AddSite(t.Context(), site); err != nil {
				return err
			}
			return e.Map(t.Context(), site.ID, call.Place{Kind: call.PlaceNumber, Value: lines[i]}, nil)
		})
		d.sites = append(d.sites, site)
	}
	twilio := twiliosim.Account{URL: a.AddSource("main", "twilio", "token"), Token: "token"}
	d.manager = stranger(t, a).bearing(a.AddToken("manager", auth.Manager))

	// Both sides of each midnight, both passes through London's 01:00 to 02:00, and a caller still waiting.
	midnight := time.Date(2026, time.October, 25, 0, 0, 0, 0, time.UTC)
	starts := []time.Duration{
		-3 * time.Hour, -time.Hour - time.Second, -time.Hour, 10 * time.Minute, 30 * time.Minute, 70 * time.Minute, 90 * time.Minute,
		4*time.Hour - time.Second, 4 * time.Hour, 9*time.Hour - time.Second, 9 * time.Hour, 13 * time.Hour, 17 * time.Hour,
		21 * time.Hour, 23*time.Hour + 30*time.Minute, 24*time.Hour - 40*time.Second,
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, start := range starts {
		for i, site := range d.sites {
			n := len(d.calls)
			c := sim.Call{
				ID: fmt.Sprintf("CA%032d", n), Line: lines[i], Patient: fmt.Sprintf("+131255501%02d", 10+random.IntN(12)),
				Queue: []string{"Reception", "Results"}[random.IntN(2)], Start: midnight.Add(start), Outcome: call.Abandoned,
				Wait: time.Duration([]int{4, 5, 20, 21, 60, 61, 130}[n%7]) * time.Second,
			}
			switch {
			case start == starts[len(starts)-1]:
				c.Wait = time.Hour
			case n%3 == 0:
				c.Outcome, c.Talk, c.Agent = call.Answered, time.Minute, []string{"Desk 1", "Desk 2"}[random.IntN(2)]
			case n%11 == 0:
				c.Patient = ""
			case n == 20:
				c.Outbound, c.Queue, c.Outcome, c.Talk = true, "", call.Answered, time.Minute
			}
			if err := sim.NewSteps(twilio, c).Until(t.Context(), d.now); err != nil {
				t.Fatal(err)
			}
			d.calls = append(d.calls, scripted{c, site, c.End().After(d.now)})
		}
	}
	slices.SortFunc(d.calls, func(a, b scripted) int {
		if order := b.Start.Compare(a.Start); order != 0 {
			return order
		}
		return strings.Compare(recordID(b.Call), recordID(a.Call))
	})
	a.Settle()
	a.Trust.Check(t.Context())
	return d
}

func (d changeDay) ids(keep func(scripted) bool) []string {
	var ids []string
	for _, c := range d.calls {
		if keep(c) {
			ids = append(ids, recordID(c.Call))
		}
	}
	return ids
}

// unreached picks the calls within `in` of callers who have no answered one within it.
func (d changeDay) unreached(in func(scripted) bool) func(scripted) bool {
	return func(c scripted) bool {
		return in(c) && !c.Outbound && c.Patient != "" && !slices.ContainsFunc(d.calls, func(o scripted) bool {
			return in(o) && o.Patient == c.Patient && !o.Outbound && o.is(call.Answered)
		})
	}
}

func (d changeDay) listed(query string) (ids []string) {
	type page struct {
		Calls []struct{ ID string }
		Next  string
	}
	for p, first := (page{}), true; first || p.Next != ""; first = false {
		p = fetch[page](d.manager, "calls?limit=7&cursor="+p.Next+"&"+query)
		for _, c := range p.Calls {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func (d changeDay) exported(t *testing.T, query string) (ids []string) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(d.manager.get("/api/v1/calls.csv?"+query).body, "\ufeff"))).ReadAll()
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	for _, row := range rows[1:] {
		ids = append(ids, row[slices.Index(rows[0], "id")])
	}
	return ids
}

var (
	linkToCall = regexp.MustCompile(`href="/calls/([0-9a-f-]{36})"`)
	anyTag     = regexp.MustCompile(`<[^>]*>`)
)

func linkedCalls(page string) (ids []string) {
	for _, m := range linkToCall.FindAllStringSubmatch(page, -1) {
		ids = append(ids, m[1])
	}
	return ids
}

func visibleWords(page string) string {
	return strings.Join(strings.Fields(html.UnescapeString(anyTag.ReplaceAllString(page, " "))), " ") + " "
}

func TestEveryViewAgreesOnADayThatTheClocksChange(t *testing.T) {
	t.Parallel()
	d := newChangeDay(t)
	d.checkFilters(t)
	d.checkFigures(t)
	for _, query := range []string{
		"wait_min=-1", "wait_min=1.5", "wait_max=9999999999", "wait_min=9&wait_max=8", "service=yes", "hours=late",
		"weekday=7", "slot=08:15", "slot=24:00", "unreached=0", "outcome=missed&outcome=lost", "queue=a&queue=b",
	} {
		d.manager.wantAPIError("calls?"+query, http.StatusBadRequest)
		d.manager.wantAPIError("calls.csv?"+query, http.StatusBadRequest)
	}
}

func (d changeDay) checkFilters(t *testing.T) {
	t.Helper()
	const sunday = "from=2026-10-25&to=2026-10-25"
	london := func(c scripted) bool { return c.site.Slug == "london" }
	all := func(scripted) bool { return true }
	clock := func(c scripted, from, to string) bool {
		return c.local().Format("15:04") >= from && c.local().Format("15:04") < to
	}
	for query, keep := range map[string]func(scripted) bool{
		"site=london&site=york":                all,
		sunday:                                 func(c scripted) bool { return c.on(25) },
		"to=2026-10-24":                        func(c scripted) bool { return c.on(24) },
		"site=london&" + sunday:                func(c scripted) bool { return london(c) && c.on(25) },
		"direction=outbound":                   func(c scripted) bool { return c.Outbound },
		"outcome=in_progress":                  func(c scripted) bool { return c.live },
		"outcome=answered&outcome=in_progress": func(c scripted) bool { return c.live || c.is(call.Answered) },
		"queue=Results":                        func(c scripted) bool { return c.Queue == "Results" },
		"queue=-":                              func(c scripted) bool { return c.Queue == "" },
		"agent=Desk+2":                         func(c scripted) bool { return c.Agent == "Desk 2" },
		"direction=inbound&wait_min=5&wait_max=20": func(c scripted) bool { return !c.Outbound && c.waited() >= 5 && c.waited() <= 20 },
		"service=met":             scripted.metTarget,
		"service=missed":          scripted.missedTarget,
		"hours=open":              func(c scripted) bool { return c.site.OpenAt(c.Start) },
		"hours=closed":            func(c scripted) bool { return !c.site.OpenAt(c.Start) },
		"weekday=sat":             func(c scripted) bool { return c.on(24) },
		"weekday=sun":             func(c scripted) bool { return c.on(25) },
		"slot=01:00":              func(c scripted) bool { return clock(c, "01:00", "01:30") },
		"slot=23:30&weekday=sun":  func(c scripted) bool { return clock(c, "23:30", "24:00") && c.on(25) },
		"slot=01:00&hours=closed": func(c scripted) bool { return clock(c, "01:00", "01:30") && !c.site.OpenAt(c.Start) },
		"unreached=1":             d.unreached(all),
		"unreached=1&site=london": d.unreached(london),
		"unreached=1&" + sunday:   d.unreached(func(c scripted) bool { return c.on(25) }),
	} {
		want := d.ids(keep)
		if len(want) == 0 {
			t.Errorf("%s: no scripted call tries this filter", query)
		}
		page := d.manager.get("/calls?" + query).body
		for view, got := range map[string][]string{"API": d.listed(query), "export": d.exported(t, query), "page": linkedCalls(page)} {
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s, %s (-want +got):\n%s", query, view, diff)
			}
		}
		if !strings.Contains(page, fmt.Sprintf(`id="matches">%d call`, len(want))) {
			t.Errorf("%s: the page does not say %d calls", query, len(want))
		}
	}
}

func (d changeDay) checkFigures(t *testing.T) {
	t.Helper()
	type figures struct {
		Inbound, Answered, Abandoned int
		InProgress                   int     `json:"in_progress"`
		ServiceLevel                 float64 `json:"service_level"`
	}
	for _, site := range d.sites {
		count := func(keep func(scripted) bool) int {
			return len(d.ids(func(c scripted) bool { return c.site.ID == site.ID && c.on(25) && !c.Outbound && keep(c) }))
		}
		met := count(scripted.metTarget)
		want := figures{
			Inbound:      count(func(scripted) bool { return true }),
			Answered:     count(func(c scripted) bool { return c.is(call.Answered) }),
			Abandoned:    count(func(c scripted) bool { return c.is(call.Abandoned) }),
			InProgress:   count(func(c scripted) bool { return c.live }),
			ServiceLevel: float64(met) / float64(met+count(scripted.missedTarget)),
		}
		if got := fetch[figures](d.manager, "report?from=2026-10-25&to=2026-10-25&site="+site.Slug); got != want {
			t.Errorf("%s: the report has %+v, want %+v", site.Slug, got, want)
		}

		var tile string
		target := templates.Span(time.Duration(site.TargetS) * time.Second)
		shows := fmt.Sprintf("Answered %d Answered within %s %s Hung up waiting %d ", want.Answered, target, templates.Percent(&want.ServiceLevel), want.Abandoned)
		t.Logf("waiting for the tile of %s to read %q", site.Slug, shows)
		apptest.Eventually(t, "the board to agree", func() bool {
			_, tile, _ = strings.Cut(d.manager.get("/").body, fmt.Sprintf(`data-site=%q`, site.Slug))
			tile, _, _ = strings.Cut(tile, `data-site=`)
			return strings.Contains(visibleWords(tile), shows) && strings.Contains(tile, fmt.Sprintf(`data-waiting="%d"`, want.InProgress))
		})
	}
}
