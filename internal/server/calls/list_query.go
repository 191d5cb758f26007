package calls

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
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
)

// listQuery is what the history page was asked for.
type listQuery struct {
	report.Filter
	// address leaves out the dates only while nobody has chosen any, so that
	// links neither turn the default into a choice nor a choice into the default.
	address      Address
	typed        string // the searched number or name, as it was typed
	typedBadly   bool
	name         nameSearch
	cursor       report.Cursor
	region       templates.Choice
	today        practice.Date
	datesAssumed bool
}

// daysDefault keeps the first page's figures quick however long the history is.
const daysDefault = 7

func (h *Handlers) readListQuery(r *http.Request, params server.Params, directory *practice.Directory, v auth.Viewer, now time.Time) (listQuery, error) {
	q := listQuery{address: addressOf(params)}
	// The other filters are read even if the search has ended, so that the form can keep them.
	params, errSearch := h.openSearch(r, params)
	params.Del("provider_call_id") // The page has no such filter.
	q.typed = params.Get("number")
	var errName error
	q.name, errName = h.takeName(r.Context(), params, v)
	if _, err := numberParam(params); err != nil {
		q.typedBadly = true
		params.Del("number")
	}
	var err error
	q.Filter, err = readFilter(params, directory, v)
	if err := cmp.Or(err, errSearch, errName); err != nil {
		return q, err
	}
	q.Parties, q.region = q.name.numbers, server.RegionChoice(directory, v.Scope, params.Get("group"))
	if q.cursor, err = report.ParseCursor(params.Get("cursor")); err != nil {
		return q, refusal.Invalid("The link to this page is damaged. Choose Show calls to start from the newest.")
	}

	q.today = server.HomeSite(directory, q.Sites).Day(now)
	switch {
	case q.TodayOnly:
		q.From, q.To, q.address = practice.Date{}, practice.Date{}, q.address.With("from").With("to")
	case !params.Has("from") && !params.Has("to") && q.typed == "":
		q.From, q.datesAssumed = q.today.AddDays(1-daysDefault), true
	default:
		q.address = q.pinned()
	}
	return q, nil
}

// pinned is the address with its dates spelt out, for a link to where there is no default.
func (q listQuery) pinned() Address {
	if q.TodayOnly {
		return q.address
	}
	return q.address.Between(q.From, q.To)
}

// Address is the filters in an address of the history page. It never holds a number or a name.
type Address url.Values

var listParams = append(slices.Clone(server.CommonFilterParams), "search")

func addressOf(p server.Params) Address {
	a := Address{}
	for _, name := range listParams {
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

func (a Address) get(name string) string { return url.Values(a).Get(name) }

// With returns a copy in which a parameter has these values, or is left out if there are none.
func (a Address) With(name string, values ...string) Address {
	a = maps.Clone(a)
	if a[name] = values; len(values) == 0 {
		delete(a, name)
	}
	return a
}

func (a Address) without(name, value string) Address {
	return a.With(name, slices.DeleteFunc(slices.Clone(a[name]), func(v string) bool { return v == value })...)
}

// Between sets the dates. A zero one is no bound.
func (a Address) Between(from, to practice.Date) Address {
	return a.With("from", from.String()).With("to", to.String()).without("to", "")
}

// At is the same filters on another page.
func (a Address) At(path string) string {
	return server.WithQuery(path, url.Values(a))
}

func (a Address) page() string { return a.At("/calls") }

// search takes the history page's form, and sends the browser to an address that it can come back to.
func (h *Handlers) search(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	params, err := server.ReadQueryOrForm(r)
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
		sealed, err := h.sealSearch(r, typed)
		if err != nil {
			return err
		}
		address = address.With("search", sealed)
	}
	return server.Redirect(w, r, address.page())
}
