package reports

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/insight/summary"
	"callvault/internal/practice"
	"callvault/internal/practice/ignore"
	"callvault/internal/server"
	"callvault/internal/server/calls"
	"callvault/web/templates"
)

// lastYear is the value of `against` that compares with the same period last year.
const lastYear = "last-year"

var goals = []string{"70", "80", "90", "95"}

// query is what a report was asked for.
type query struct {
	report.Dates
	directory      *practice.Directory
	sites, inScope []practice.Site
	region         templates.Choice
	open           *bool
	goal           int // percent of calls to answer within the target
	now            time.Time
	today          practice.Date
	// kept is the parameters besides the dates, which links to other reports carry over.
	kept url.Values
	// view and order say which part of the report is shown, and how its sites are sorted.
	view, order string
	// whole waits for the parts that would otherwise follow the page.
	whole bool
	// marked means that some number is marked as not a patient at these sites, so lists must leave its calls out too.
	marked bool
}

// readQuery returns the rest of the query, today included, when it refuses only the dates.
func (h *Handlers) readQuery(r *http.Request, v auth.Viewer) (query, error) {
	directory, err := h.Directory(r.Context())
	if err != nil {
		return query{}, err
	}
	params, err := server.ReadParams(r)
	if err != nil {
		return query{}, err
	}
	sites, errSites := params.Sites(directory, v.Scope)
	open, errHours := params.Either("hours", "open", "closed")
	goal, errGoal := server.Choice(params, "goal", goals)
	_, errAgainst := server.Choice(params, "against", []string{"before", lastYear})
	view, errView := server.Choice(params, "view", viewKeys())
	order, errOrder := server.Choice(params, "sort", orderKeys())
	if err := cmp.Or(errSites, errHours, errGoal, errAgainst, errView, errOrder); err != nil {
		return query{}, err
	}

	q := query{
		directory: directory, sites: sites, inScope: directory.InScope(v.Scope), open: open, goal: summary.DefaultGoal,
		now: h.Now(), kept: url.Values{}, whole: params.Has("callers"), view: view, order: order,
	}
	for _, name := range []string{"group", "site", "hours", "goal", "against"} {
		for _, value := range params.Values[name] {
			if value != "" {
				q.kept.Add(name, value)
			}
		}
	}
	q.region = server.RegionChoice(directory, v.Scope, params.Get("group"))
	if goal != "" {
		q.goal, _ = strconv.Atoi(goal) // It is one of goals.
	}
	if q.marked, err = ignore.AnyAt(r.Context(), h.DB, q.sites); err != nil {
		return query{}, err
	}
	q.today = latestDay(directory, q.sites, q.now)
	// A named period comes before dates, which the form sends too but shows only without one.
	if name := cmp.Or(params.Get("period"), params.Get("month")); name != "" {
		q.Dates, err = readPeriod(name, q.today)
	} else if q.From, q.To, err = params.Dates(); err == nil {
		q.Dates, err = readDates(report.Range{From: q.From, To: q.To}, q.today)
	}
	return q, err
}

// latestDay is the date at the site whose clock is furthest ahead.
func latestDay(directory *practice.Directory, sites []practice.Site, now time.Time) practice.Date {
	today := server.HomeSite(directory, sites).Day(now)
	for _, site := range sites {
		if day := site.Day(now); day.After(today) {
			today = day
		}
	}
	return today
}

func readDates(in report.Range, today practice.Date) (report.Dates, error) {
	d := report.Dates{To: cmp.Or(in.To, today)}
	d.From = cmp.Or(in.From, d.To.AddDays(-6))
	return d, d.Check(today)
}

// elapsed is the days that have begun.
func (q query) elapsed() report.Dates { return q.UpTo(q.today) }

// title says so when some of the days have not come, since the earlier period is then cut to match.
func (q query) title() string {
	if q.To.After(q.today) {
		return q.String() + " so far"
	}
	return q.String()
}

func (q query) question(d report.Dates) report.Query {
	return report.Query{Range: report.Range{Sites: q.sites, From: d.From, To: d.To}, Open: q.open}
}

func (q query) over(d report.Dates) query {
	q.Dates = d
	return q
}

func (q query) at(site practice.Site) query {
	q.kept = maps.Clone(q.kept)
	q.kept.Set("site", site.SlugOrUnassigned())
	return q
}

// url is a page for the same sites, days and hours. More parameters come as name and value.
func (q query) url(path string, more ...string) string {
	values := url.Values{"from": {q.From.String()}, "to": {q.To.String()}}
	maps.Copy(values, q.kept)
	for pair := range slices.Chunk(more, 2) {
		values.Add(pair[0], pair[1])
	}
	return path + "?" + values.Encode()
}

// page is the address of the report as it is shown, with its view and its order.
func (q query) page(more ...string) string {
	if q.view != "" {
		more = append(more, "view", q.view)
	}
	if q.order != "" {
		more = append(more, "sort", q.order)
	}
	return q.url("/reports", more...)
}

func (q query) in(view string) query {
	q.view = view
	return q
}

// calls is the history's list of the report's calls.
func (q query) calls() calls.Address {
	list := calls.Address(q.kept).With("goal").With("against").Between(q.From, q.To).With("direction", string(call.Inbound))
	if q.marked {
		return list.Counted()
	}
	return list
}

func (q query) where() string {
	if region, chosen := q.directory.RegionByName(q.region.Chosen); chosen && !q.kept.Has("site") {
		return summary.RegionName(q.directory, region, q.sites)
	}
	if len(q.sites) == 0 && q.region.Chosen != "" {
		return "None of the chosen sites is in " + q.region.Chosen
	}
	// Unassigned counts, or a site's name would head figures that are not its alone.
	if !q.kept.Has("site") && len(q.sites) > 1 {
		return "All your sites"
	}
	names := make([]string, len(q.sites))
	for i, site := range q.sites {
		names[i] = site.Name
	}
	return strings.Join(names, ", ")
}

var hoursOptions = []templates.Option{
	{Label: "All hours"}, {Value: "open", Label: "Opening hours"}, {Value: "closed", Label: "Out of hours"},
}

func (q query) hours() string {
	return hoursOptions[slices.IndexFunc(hoursOptions, func(o templates.Option) bool { return o.Value == q.kept.Get("hours") })].Label
}
