package server

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"callvault/internal/access/auth"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server/board"
)

const (
	apiLimitDefault = 100
	apiLimitMax     = 1000
)

// apiParams is a query string whose values PostgreSQL will take as text.
type apiParams struct{ url.Values }

// readAPIParams also refuses a name that the route does not take. Pages do not,
// because links gather stray parameters and a page shows which filters it applied.
func readAPIParams(r *http.Request, taken ...string) (apiParams, error) {
	params, err := readParams(r)
	for name := range params.Values {
		if !slices.Contains(taken, name) {
			return apiParams{}, badParam(name, "no such parameter; this route takes "+cmp.Or(strings.Join(taken, ", "), "none"))
		}
	}
	return params, err
}

// readParams refuses what r.URL.Query would drop in silence: a filter that
// went missing would widen the answer.
func readParams(r *http.Request) (apiParams, error) {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return apiParams{}, badRequest("the query string is malformed; percent-encode each value")
	}
	return checkedParams(values)
}

func checkedParams(values url.Values) (apiParams, error) {
	for name, list := range values {
		if len(list) > 1 && name != "site" && name != "outcome" {
			return apiParams{}, badParam(name, "give it only once")
		}
		if slices.ContainsFunc(list, func(v string) bool { return !utf8.ValidString(v) || strings.ContainsRune(v, 0) }) {
			return apiParams{}, badParam(name, "give UTF-8 text with no NUL byte")
		}
	}
	return apiParams{values}, nil
}

func badParam(name, cure string) error {
	return badRequest(fmt.Sprintf("%.40s: %s", name, cure))
}

// sites returns the sites asked for, or else all that the viewer may see.
func (p apiParams) sites(directory *practice.Directory, scope practice.Scope) ([]practice.Site, error) {
	var sites []practice.Site
	for _, slug := range slices.Compact(slices.Sorted(slices.Values(p.Values["site"]))) {
		site, exists := directory.SiteBySlug(slug)
		if slug == board.UnassignedSlug {
			site, exists = directory.Unassigned(), true
		}
		switch {
		case slug == "":
		case exists && scope.Allows(site.ID):
			sites = append(sites, site)
		case scope.All:
			return nil, badParam("site", fmt.Sprintf("there is no site %.40q; /api/v1/live lists them", slug))
		default:
			// The same whether or not it exists, which is not this viewer's to learn.
			return nil, errSiteForbidden
		}
	}
	if sites == nil {
		return directory.InScope(scope), nil
	}
	return sites, nil
}

// callRange returns the sites and days asked for, cut down to what the viewer may see.
func (p apiParams) callRange(directory *practice.Directory, v auth.Viewer) (report.Range, error) {
	in := report.Range{TodayOnly: !v.Role.AtLeast(auth.Manager)}
	var err error
	if in.Sites, err = p.sites(directory, v.Scope); err != nil {
		return in, err
	}
	in.From, in.To, err = p.dates()
	return in, err
}

// dates returns the dates even when it refuses them for their order.
func (p apiParams) dates() (from, to practice.Date, err error) {
	if from, err = p.date("from"); err != nil {
		return from, to, err
	}
	if to, err = p.date("to"); err == nil && !from.IsZero() && !to.IsZero() && from.After(to) {
		err = errDatesReversed
	}
	return from, to, err
}

func (p apiParams) date(name string) (practice.Date, error) {
	if p.Get(name) == "" {
		return practice.Date{}, nil
	}
	date, err := practice.ParseDate(p.Get(name))
	if err != nil {
		return date, badParam(name, "give a date as YYYY-MM-DD")
	}
	return date, nil
}

func (p apiParams) limit() (int32, error) {
	if p.Get("limit") == "" {
		return apiLimitDefault, nil
	}
	n, err := strconv.ParseInt(p.Get("limit"), 10, 32)
	if err != nil || n < 1 || n > apiLimitMax {
		return 0, badParam("limit", fmt.Sprintf("give a whole number from 1 to %d", apiLimitMax))
	}
	return int32(n), nil
}

func apiChoice[T ~string](p apiParams, name string, allowed []T) (T, error) {
	value := T(p.Get(name))
	if value != "" && !slices.Contains(allowed, value) {
		return "", badParam(name, fmt.Sprintf("give one of %v", allowed))
	}
	return value, nil
}

var (
	errBadCursor     = badParam("cursor", "give the `next` of the page before")
	errDatesReversed = badParam("from", "give a date that is not after `to`")
	errWaitsReversed = badParam("wait_min", "give a wait that is not above `wait_max`")
)
