package server

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"callvault/internal/access/auth"
	"callvault/internal/insight/report"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

const (
	apiLimitDefault = 100
	apiLimitMax     = 1000
)

// Params is a query string whose values PostgreSQL will take as text.
type Params struct{ url.Values }

// ReadAPIParams also refuses a name that the route does not take. Pages do not,
// because links gather stray parameters and a page shows which filters it applied.
func ReadAPIParams(r *http.Request, taken ...string) (Params, error) {
	params, err := ReadParams(r)
	for name := range params.Values {
		if !slices.Contains(taken, name) {
			return Params{}, BadParam(name, "no such parameter; this route takes "+cmp.Or(strings.Join(taken, ", "), "none"))
		}
	}
	return params, err
}

// ReadAPIRequest is ReadAPIParams with the directory, for a route that takes sites.
func (s *Server) ReadAPIRequest(r *http.Request, taken ...string) (Params, *practice.Directory, error) {
	params, err := ReadAPIParams(r, taken...)
	if err != nil {
		return params, nil, err
	}
	directory, err := s.Directory(r.Context())
	return params, directory, err
}

// ReadParams refuses what r.URL.Query would drop in silence: a filter that
// went missing would widen the answer.
func ReadParams(r *http.Request) (Params, error) {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return Params{}, refusal.Invalid("the query string is malformed; percent-encode each value")
	}
	return checkedParams(values)
}

func checkedParams(values url.Values) (Params, error) {
	for name, list := range values {
		if len(list) > 1 && !slices.Contains([]string{"site", "outcome", "column", "word", "keep"}, name) {
			return Params{}, BadParam(name, "give it only once")
		}
		if slices.ContainsFunc(list, func(v string) bool { return !utf8.ValidString(v) || strings.ContainsRune(v, 0) }) {
			return Params{}, BadParam(name, "give UTF-8 text with no NUL byte")
		}
	}
	return Params{values}, nil
}

// BadParam refuses a parameter, and says what to give instead.
func BadParam(name, cure string) error {
	return refusal.Invalid("%s", cure).InField(name)
}

func (p Params) namedSites(directory *practice.Directory, scope practice.Scope) ([]practice.Site, error) {
	var sites []practice.Site
	for _, slug := range slices.Compact(slices.Sorted(slices.Values(p.Values["site"]))) {
		site, exists := directory.SiteBySlug(slug)
		if slug == practice.UnassignedSlug {
			site, exists = directory.Unassigned(), true
		}
		switch into, merged := directory.MergedInto(slug); {
		case slug == "":
		case exists && scope.Allows(site.ID):
			sites = append(sites, site)
		case merged && scope.Allows(into.ID):
			// Not answered with the remaining site's calls, which a script that adds up sites would count twice.
			return nil, BadParam("site", mergedWords(slug, into))
		case scope.All:
			return nil, BadParam("site", fmt.Sprintf("there is no site %.40q; /api/v1/live lists them", slug))
		default:
			// The same whether or not it exists, which is not this viewer's to learn.
			return nil, ErrSiteForbidden
		}
	}
	if sites == nil {
		return directory.InScope(scope), nil
	}
	return sites, nil
}

func mergedWords(slug string, into practice.Site) string {
	return fmt.Sprintf("the site %q was merged into %s (%s), which has its calls now; choose that site", slug, into.Name, into.Slug)
}

// CallRange returns the sites and days asked for, cut down to what the viewer may see.
func (p Params) CallRange(directory *practice.Directory, v auth.Viewer) (report.Range, error) {
	in := report.Range{TodayOnly: !v.Role.AtLeast(auth.Manager)}
	var err error
	if in.Sites, err = p.Sites(directory, v.Scope); err != nil {
		return in, err
	}
	in.From, in.To, err = p.Dates()
	return in, err
}

// Dates returns the dates even when it refuses them for their order.
func (p Params) Dates() (from, to practice.Date, err error) {
	if from, err = p.Date("from"); err != nil {
		return from, to, err
	}
	if to, err = p.Date("to"); err == nil {
		err = report.Range{From: from, To: to}.Check()
	}
	return from, to, err
}

// Date is zero if the parameter is left out.
func (p Params) Date(name string) (practice.Date, error) {
	if p.Get(name) == "" {
		return practice.Date{}, nil
	}
	date, err := practice.ParseDate(p.Get(name))
	if err != nil {
		return date, BadParam(name, "give a date as YYYY-MM-DD")
	}
	return date, nil
}

// Limit is how many rows an API call asks for.
func (p Params) Limit() (int32, error) {
	if p.Get("limit") == "" {
		return apiLimitDefault, nil
	}
	n, err := strconv.ParseInt(p.Get("limit"), 10, 32)
	if err != nil || n < 1 || n > apiLimitMax {
		return 0, BadParam("limit", fmt.Sprintf("give a whole number from 1 to %d", apiLimitMax))
	}
	return int32(n), nil
}

// Choice reads a parameter that is either left out or one of allowed.
func Choice[T ~string](p Params, name string, allowed []T) (T, error) {
	value := T(p.Get(name))
	if value != "" && !slices.Contains(allowed, value) {
		return "", BadParam(name, fmt.Sprintf("give one of %v", allowed))
	}
	return value, nil
}

// Refusals of parameters that several routes take.
var (
	ErrBadCursor     = BadParam("cursor", "give the `next` of the page before")
	ErrWaitsReversed = BadParam("wait_min", "give a wait that is not above `wait_max`")
)

// Either reads a choice of two words as true or false, and as nil if it is left out.
func (p Params) Either(name, yes, no string) (*bool, error) {
	word, err := Choice(p, name, []string{yes, no})
	if word == "" {
		return nil, err
	}
	return new(word == yes), nil
}

// ReadQueryOrForm reads the address and, after a POST, the form.
func ReadQueryOrForm(r *http.Request) (Params, error) {
	if r.Method != http.MethodPost {
		return ReadParams(r)
	}
	if err := r.ParseForm(); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return Params{}, errTooLarge
		}
		return Params{}, refusal.Invalid("The form is damaged. Open Calls and try again.")
	}
	return checkedParams(r.Form)
}

// WithQuery is the address of a page, with its parameters if it has any.
func WithQuery(page string, values url.Values) string {
	if len(values) == 0 {
		return page
	}
	return page + "?" + values.Encode()
}

// OwnSite finds a site of the viewer's. Someone with only some sites cannot tell which others exist.
func OwnSite(directory *practice.Directory, v auth.Viewer, slug string) (practice.Site, error) {
	site, ok := directory.SiteBySlug(slug)
	switch into, merged := directory.MergedInto(slug); {
	case !ok && merged && v.Scope.Allows(into.ID):
		return site, refusal.NotFound("%s", mergedWords(slug, into)).Titled("That site was merged")
	case !ok && v.Scope.All:
		return site, ErrNotFound
	case !ok || !v.Scope.Allows(site.ID):
		return practice.Site{}, ErrSiteForbidden
	}
	return site, nil
}
