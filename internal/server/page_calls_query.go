package server

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

// historyQuery is what the history page was asked for.
type historyQuery struct {
	report.Filter
	// address leaves out the dates only while nobody has chosen any, so that
	// links neither turn the default into a choice nor a choice into the default.
	address      historyAddress
	typed        string // the searched number, as it was typed
	typedBadly   bool
	cursor       report.Cursor
	today        practice.Date
	datesAssumed bool
}

// historyDaysDefault keeps the first page's figures quick however long the history is.
const historyDaysDefault = 7

func (s *Server) readHistoryQuery(r *http.Request, params apiParams, directory *practice.Directory, v auth.Viewer, now time.Time) (historyQuery, error) {
	q := historyQuery{address: addressOf(params)}
	// The other filters are read even if the search has ended, so that the form can keep them.
	params, errSearch := s.openSearch(r, params)
	params.Del("provider_call_id") // The page has no such filter.
	q.typed = params.Get("number")
	if _, err := params.number(); err != nil {
		q.typedBadly = true
		params.Del("number")
	}
	var err error
	q.Filter, err = params.callFilter(directory, v)
	if err := cmp.Or(err, errSearch); err != nil {
		return q, err
	}
	if q.cursor, err = report.ParseCursor(params.Get("cursor")); err != nil {
		return q, badRequest("The link to this page is damaged. Choose Show calls to start from the newest.")
	}

	q.today = homeSite(directory, q.Sites).Day(now)
	switch {
	case q.TodayOnly:
		q.From, q.To, q.address = practice.Date{}, practice.Date{}, q.address.with("from").with("to")
	case !params.Has("from") && !params.Has("to") && q.typed == "":
		q.From, q.datesAssumed = q.today.AddDays(1-historyDaysDefault), true
	default:
		q.address = q.pinned()
	}
	return q, nil
}

// pinned is the address with its dates spelt out, for a link to where there is no default.
func (q historyQuery) pinned() historyAddress {
	if q.TodayOnly {
		return q.address
	}
	return q.address.between(q.From, q.To)
}

// historyAddress is the filters in an address of the history page. It never holds a number.
type historyAddress url.Values

var historyPageParams = append(slices.Clone(commonFilterParams), "search")

func addressOf(p apiParams) historyAddress {
	a := historyAddress{}
	for _, name := range historyPageParams {
		values := slices.DeleteFunc(slices.Clone(p.Values[name]), func(v string) bool { return v == "" })
		if len(values) > 0 {
			a[name] = values
		}
	}
	if (p.Has("from") || p.Has("to")) && a["from"] == nil {
		a["from"] = []string{""} // which asks for all dates, and not the default
	}
	return a
}

func (a historyAddress) get(name string) string { return url.Values(a).Get(name) }

// with returns a copy in which a parameter has these values, or is left out if there are none.
func (a historyAddress) with(name string, values ...string) historyAddress {
	a = maps.Clone(a)
	if a[name] = values; len(values) == 0 {
		delete(a, name)
	}
	return a
}

func (a historyAddress) without(name, value string) historyAddress {
	return a.with(name, slices.DeleteFunc(slices.Clone(a[name]), func(v string) bool { return v == value })...)
}

func (a historyAddress) between(from, to practice.Date) historyAddress {
	return a.with("from", from.String()).with("to", to.String()).without("to", "")
}

func (a historyAddress) at(path string) string {
	return (&url.URL{Path: path, RawQuery: url.Values(a).Encode()}).String()
}

func (a historyAddress) page() string { return a.at("/calls") }

// callsSearch takes the history page's form, and sends the browser to an address that it can come back to.
func (s *Server) callsSearch(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	params, err := historyParams(r)
	if err != nil {
		return err
	}
	// Dates that nobody chose must not hide a searched number's older calls.
	if params.Has("assumed") && params.Get("assumed") == params.Get("from") && params.Get("to") == "" {
		params.Del("from")
		params.Del("to")
	}
	address := addressOf(params)
	if typed := strings.TrimSpace(params.Get("number")); typed != "" {
		sealed, err := s.sealSearch(r, typed)
		if err != nil {
			return err
		}
		address = address.with("search", sealed)
	}
	http.Redirect(w, r, address.page(), http.StatusSeeOther)
	return nil
}
