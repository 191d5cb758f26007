package server

import (
	"net/http"
	"net/url"
	"time"

	"callvault/internal/auth"
	"callvault/internal/board"
	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/report"
	"callvault/web/templates"
)

// historyQuery is what the history page was asked for. It has no filter by
// number, because an address ends up in browser history and proxy logs.
type historyQuery struct {
	report.Filter
	site         string // as in the address; empty for all in scope
	cursor       report.Cursor
	today        practice.Date
	datesAssumed bool
}

// historyDaysDefault keeps the first page's figures quick however long the history is.
const historyDaysDefault = 7

func readHistoryQuery(r *http.Request, directory *practice.Directory, v auth.Viewer, now time.Time) (historyQuery, error) {
	params, err := readParams(r)
	if err != nil {
		return historyQuery{}, err
	}
	q := historyQuery{site: params.Get("site")}
	params.Del("site")
	if q.Range, err = params.callRange(directory, v); err != nil {
		return q, err
	}
	if q.site != "" {
		site, err := chosenSite(q.site, directory, v.Scope)
		if err != nil {
			return q, err
		}
		q.Sites = []practice.Site{site}
	}
	if q.Outcome, err = apiChoice(params, "outcome", call.Outcomes); err != nil {
		return q, err
	}
	if q.Direction, err = apiChoice(params, "direction", call.Directions); err != nil {
		return q, err
	}
	if q.cursor, err = report.ParseCursor(params.Get("cursor")); err != nil {
		return q, badRequest("The link to this page is damaged. Open Calls and start from the newest.")
	}

	q.today = homeSite(directory, q.Sites).Day(now)
	switch {
	case q.TodayOnly:
		q.From, q.To = practice.Date{}, practice.Date{}
	case !params.Has("from") && !params.Has("to"):
		q.From, q.datesAssumed = q.today.AddDays(1-historyDaysDefault), true
	}
	return q, nil
}

func chosenSite(slug string, directory *practice.Directory, scope practice.Scope) (practice.Site, error) {
	site, exists := directory.SiteBySlug(slug)
	if slug == board.UnassignedSlug {
		site, exists = directory.Unassigned(), true
	}
	switch {
	case exists && scope.Allows(site.ID):
		return site, nil
	case scope.All:
		return site, badRequest("There is no site with that name. Open Calls and choose one from the list.")
	default:
		return site, errSiteForbidden
	}
}

// url is the address of the same calls from another place in the list.
func (q historyQuery) url(cursor report.Cursor) string {
	values := url.Values{}
	for name, value := range map[string]string{
		"site": q.site, "outcome": string(q.Outcome), "direction": string(q.Direction), "to": q.To.String(), "cursor": cursor.String(),
	} {
		if value != "" {
			values.Set(name, value)
		}
	}
	if !q.TodayOnly {
		values.Set("from", q.From.String()) // Even when empty, which asks for all dates.
	}
	return (&url.URL{Path: "/calls", RawQuery: values.Encode()}).String()
}

func (q historyQuery) title() string {
	if q.TodayOnly {
		return "Today’s calls"
	}
	return "Call history"
}

// lede says the filter in words, since the form is left off a printed page.
func (q historyQuery) lede() string {
	where := "All your sites"
	if len(q.Sites) == 1 && (q.site != "" || q.Sites[0].ID != call.Unassigned) {
		where = q.Sites[0].Name
	}
	lede := where + " · " + q.dates()
	if q.Direction != "" {
		lede += " · " + directionWords[q.Direction]
	}
	if q.Outcome != "" {
		lede += " · " + outcomeBadges[q.Outcome].Text
	}
	return lede
}

func (q historyQuery) dates() string {
	spell := func(d practice.Date) string { return d.Start(time.UTC).Format("2 January 2006") }
	switch {
	case q.TodayOnly:
		return spell(q.today)
	case q.From.IsZero() && q.To.IsZero():
		return "All dates"
	case q.From.IsZero():
		return "Up to " + spell(q.To)
	case q.To.IsZero():
		return "Since " + spell(q.From)
	case q.From == q.To:
		return spell(q.From)
	default:
		return spell(q.From) + " to " + spell(q.To)
	}
}

func (q historyQuery) form(inScope []practice.Site) templates.FilterView {
	f := templates.FilterView{
		Site:      templates.Choice{Chosen: q.site, Options: []templates.Option{{Label: "All your sites"}}},
		Outcome:   templates.Choice{Chosen: string(q.Outcome), Options: []templates.Option{{Label: "Any outcome"}}},
		Direction: templates.Choice{Chosen: string(q.Direction), Options: []templates.Option{{Label: "Any direction"}}},
		Dated:     !q.TodayOnly, From: q.From.String(), To: q.To.String(),
	}
	for _, site := range inScope {
		f.Site.Options = append(f.Site.Options, templates.Option{Value: board.Slug(site), Label: site.Name})
	}
	for _, o := range call.Outcomes {
		f.Outcome.Options = append(f.Outcome.Options, templates.Option{Value: string(o), Label: outcomeBadges[o].Text})
	}
	for _, d := range call.Directions {
		f.Direction.Options = append(f.Direction.Options, templates.Option{Value: string(d), Label: directionWords[d]})
	}
	if f.Dated {
		var open practice.Date
		yesterday := q.today.AddDays(-1)
		f.Periods = []templates.Period{
			q.period("Today", q.today, q.today),
			q.period("Yesterday", yesterday, yesterday),
			q.period("7 days", q.today.AddDays(-6), open),
			q.period("30 days", q.today.AddDays(-29), open),
			q.period("All", open, open),
		}
	}
	return f
}

func (q historyQuery) period(label string, from, to practice.Date) templates.Period {
	current := q.From == from && q.To == to
	q.From, q.To = from, to
	return templates.Period{Label: label, URL: q.url(report.Cursor{}), Current: current}
}

// advice is what to say when no call matches.
func (q historyQuery) advice() templates.Empty {
	narrowed := q.site != "" || q.Outcome != "" || q.Direction != "" || !q.From.IsZero() || !q.To.IsZero() || !q.cursor.IsZero()
	switch {
	case narrowed:
		return templates.Empty{
			Title: "No calls match", Advice: "Try another site or outcome, or fewer filters.",
			LinkText: "Clear the filters", LinkURL: "/calls",
		}
	case q.TodayOnly:
		return templates.Empty{Title: "No calls yet today", Advice: "Calls are listed here as soon as they begin. For earlier days, ask a manager."}
	default:
		return templates.Empty{Title: "No calls yet", Advice: "Ring one of your sites, then reload this page. If the call is not here, an administrator can see why under Status."}
	}
}
