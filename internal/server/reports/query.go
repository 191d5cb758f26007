package reports

import (
	"cmp"
	"fmt"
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
	"callvault/internal/practice"
	"callvault/internal/practice/ignore"
	"callvault/internal/server"
	"callvault/internal/server/calls"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

const (
	monthsOffered = 24
	goalDefault   = 80
	monthLayout   = "2006-01"
)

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
	// allCallers waits for the different callers, however many calls there are.
	allCallers bool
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
	if err := cmp.Or(errSites, errHours, errGoal); err != nil {
		return query{}, err
	}

	q := query{
		directory: directory, sites: sites, inScope: directory.InScope(v.Scope), open: open, goal: goalDefault,
		now: h.Now(), kept: url.Values{}, allCallers: params.Has("callers"),
	}
	for _, name := range []string{"group", "site", "hours", "goal"} {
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
	if q.From, q.To, err = params.Dates(); err == nil {
		q.Dates, err = readDates(params.Get("month"), report.Range{From: q.From, To: q.To}, q.today)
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

func readDates(month string, in report.Range, today practice.Date) (report.Dates, error) {
	d := report.Dates{To: cmp.Or(in.To, today)}
	d.From = cmp.Or(in.From, d.To.AddDays(-6))
	if month != "" {
		first, err := time.Parse(monthLayout, month)
		if err != nil {
			return d, server.BadParam("month", "give a month as YYYY-MM")
		}
		d = report.MonthOf(practice.DateOf(first))
	}
	return d, d.Check(today)
}

// elapsed is the days that have begun.
func (q query) elapsed() report.Dates { return q.UpTo(q.today) }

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

// calls is the history's list of the report's calls.
func (q query) calls() calls.Address {
	list := calls.Address(q.kept).With("goal").Between(q.From, q.To).With("direction", string(call.Inbound))
	if q.marked {
		return list.Counted()
	}
	return list
}

func (q query) where() string {
	if region, chosen := q.directory.RegionByName(q.region.Chosen); chosen && !q.kept.Has("site") {
		return q.regionName(region, q.sites)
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

func (q query) form() pages.Form {
	f := pages.Form{
		From: q.From.String(), To: q.To.String(), SitesLabel: q.where(), Region: q.region, Month: q.months(),
		Hours: templates.Choice{Chosen: q.kept.Get("hours"), Options: hoursOptions},
		Goal:  templates.Choice{Chosen: strconv.Itoa(q.goal)},
	}
	f.Goal.Options = templates.Options(goals, func(goal string) string { return goal + "% in target" })
	for _, site := range q.inScope {
		slug := site.SlugOrUnassigned()
		f.Sites = append(f.Sites, templates.SiteTick{Slug: slug, Name: site.Name, Ticked: slices.Contains(q.kept["site"], slug)})
	}
	for _, name := range slices.Sorted(maps.Keys(q.kept)) {
		for _, value := range q.kept[name] {
			f.Kept = append(f.Kept, templates.Option{Label: name, Value: value})
		}
	}
	period := func(label string, d report.Dates) {
		f.Periods = append(f.Periods, templates.Period{Label: label, URL: q.over(d).url("/reports"), Current: d == q.Dates})
	}
	yesterday, month := q.today.AddDays(-1), report.MonthOf(q.today)
	monday := q.today.AddDays(-int(q.today.Weekday()+6) % 7)
	period("Today", report.Dates{From: q.today, To: q.today})
	period("Yesterday", report.Dates{From: yesterday, To: yesterday})
	period("7 days", report.Dates{From: q.today.AddDays(-6), To: q.today})
	period("Last week", report.Dates{From: monday.AddDays(-7), To: monday.AddDays(-1)})
	period("This month", month)
	period("Last month", report.MonthOf(month.From.AddDays(-1)))
	return f
}

// months offers the latest months, and the report's own however old it is.
func (q query) months() templates.Choice {
	option := func(month report.Dates) templates.Option {
		return templates.Option{Value: month.From.Start(time.UTC).Format(monthLayout), Label: month.String()}
	}
	own := option(report.MonthOf(q.From))
	choice := templates.Choice{Chosen: own.Value}
	for month := report.MonthOf(q.today); len(choice.Options) < monthsOffered; month = report.MonthOf(month.From.AddDays(-1)) {
		choice.Options = append(choice.Options, option(month))
	}
	if !slices.Contains(choice.Options, own) {
		choice.Options = append(choice.Options, own)
	}
	return choice
}

// slotTime is the time of day at which a half hour begins.
func slotTime(halfHour int) string { return fmt.Sprintf("%02d:%02d", halfHour/2, halfHour%2*30) }
