package rota

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/insight/rota"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/rota"
)

const goalDefault = "80"

var goals = []string{"70", goalDefault, "90", "95"}

// query is what a rota was asked for.
type query struct {
	rota.Request
	sites, inScope []practice.Site
	region         templates.Choice
	goal           string // in percent
	today          practice.Date
	// kept is the parameters that links to other rotas carry over.
	kept url.Values
}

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
	goal, errGoal := server.Choice(params, "goal", goals)
	week, errWeek := params.Date("week")
	if err := cmp.Or(errSites, errGoal, errWeek); err != nil {
		return query{}, err
	}
	q := query{
		sites: withDesks(sites), inScope: withDesks(directory.InScope(v.Scope)), goal: cmp.Or(goal, goalDefault),
		region: server.RegionChoice(directory, v.Scope, params.Get("group")), kept: url.Values{},
	}
	q.today = server.HomeSite(directory, q.sites).Day(h.Now())
	percent, _ := strconv.Atoi(q.goal) // It is one of goals.
	q.Request = rota.Request{Monday: rota.MondayOf(cmp.Or(week, q.today.AddDays(7))), Goal: float64(percent) / 100, Staff: directory.Names(practice.StaffNames)}
	for _, name := range []string{"group", "site", "goal", "week"} {
		if params.Get(name) != "" {
			q.kept[name] = params.Values[name]
		}
	}
	return q, rota.CheckWeek(q.Monday, q.today)
}

// withDesks leaves out Unassigned and the sites that have closed for good, which have nobody to plan for.
func withDesks(sites []practice.Site) []practice.Site {
	return slices.DeleteFunc(slices.Clone(sites), func(s practice.Site) bool { return s.ID == call.Unassigned || s.Closed() })
}

func weekFrom(monday practice.Date) report.Dates {
	return report.Dates{From: monday, To: monday.AddDays(6)}
}

// url is the same rota at a path, with one parameter changed.
func (q query) url(path, name, value string) string {
	values := maps.Clone(q.kept)
	values.Set(name, value)
	return path + "?" + values.Encode()
}

func (q query) weekURL(monday practice.Date) string {
	return q.url(pages.Path, "week", monday.String())
}

func (q query) where() string {
	switch {
	case len(q.sites) == 1:
		return q.sites[0].Name
	case q.kept.Has("site"):
		return templates.CountOf(len(q.sites), "site")
	}
	return cmp.Or(q.region.Chosen, "All your sites")
}

func (q query) form() pages.Form {
	f := pages.Form{
		Region: q.region, Week: q.Monday.String(), LatestWeek: rota.MondayOf(q.today).AddDays(7*rota.WeeksAheadMost + 6).String(),
		Goal: templates.Choice{Chosen: q.goal, Options: templates.Options(goals, func(goal string) string { return goal + "% of calls" })},
	}
	if len(q.inScope) > 1 {
		f.Site.Options = []templates.Option{{Label: "All sites"}}
		for _, site := range q.inScope {
			if q.region.Chosen == "" || site.Region.Name == q.region.Chosen {
				f.Site.Options = append(f.Site.Options, templates.Option{Value: site.Slug, Label: site.Name})
			}
		}
		if len(q.kept["site"]) == 1 {
			f.Site.Chosen = q.kept.Get("site")
		}
	}
	for i, label := range []string{"This week", "Next week", "Week after"} {
		monday := rota.MondayOf(q.today).AddDays(7 * i)
		f.Weeks = append(f.Weeks, templates.Period{Label: label, URL: q.weekURL(monday), Current: monday == q.Monday})
	}
	return f
}
