package calls

// Staff see today's calls. Given a caller's whole number they also see that caller's last seven
// days, to answer "I rang yesterday". Nothing else opens an earlier call to them, not even its id.

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/google/uuid"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/insight/caller"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server"
)

// callerWeekDaysBefore makes seven days, with today.
const callerWeekDaysBefore = 6

// numberHeader gives the API a number, which then stays out of the address and so out of proxies' logs.
const numberHeader = "Callvault-Number"

// widenToCallerWeek lets a filter that is held to today reach back a week, if its number is whole.
func widenToCallerWeek(f *report.Filter, typed string, directory *practice.Directory) {
	if !f.TodayOnly {
		return
	}
	if whole, notWhole := caller.WholeNumber(typed, directory, f.Sites); notWhole == nil {
		f.Number, f.DaysBefore = phone.Number(whole), callerWeekDaysBefore
	}
}

// inCallerWeek reports whether a number that a viewer gave opens a call to them.
func inCallerWeek(c call.Call, typed string, v auth.Viewer, directory *practice.Directory, now time.Time) bool {
	site, party := directory.Site(c.SiteID), c.From
	if c.Direction == call.Outbound {
		party = c.To
	}
	// A number in national form may be whole at the call's site, or only at another of the viewer's.
	names := func(sites []practice.Site) bool {
		whole, notWhole := caller.WholeNumber(typed, directory, sites)
		return notWhole == nil && whole == party
	}
	inWeek := !site.Day(now).AddDays(-callerWeekDaysBefore).After(site.Day(c.StartedAt))
	return inWeek && (names([]practice.Site{site}) || names(directory.InScope(v.Scope)))
}

// callOfCaller is allowedCall for a viewer who may have given the caller's number.
func (h *Handlers) callOfCaller(ctx context.Context, v auth.Viewer, id uuid.UUID, typed string) (report.Record, *practice.Directory, error) {
	c, directory, refused := h.allowedCall(ctx, v, id)
	if typed == "" || !errors.Is(refused, errNotToday) {
		return c, directory, refused
	}
	c, err := h.Reports.Call(ctx, id)
	if err == nil {
		directory, err = h.Directory(ctx)
	}
	if err != nil || !inCallerWeek(c.Call, typed, v, directory, h.Now()) {
		return report.Record{}, nil, cmp.Or(err, refused)
	}
	return c, directory, nil
}

// auditCallerWeek notes in the audit log that staff looked past today, and not whose calls.
func auditCallerWeek(r *http.Request, f report.Filter) {
	if f.DaysBefore > 0 {
		server.AuditDetail(r, "one caller’s last seven days")
	}
}

// withSearch carries a sealed search to a call's page, where it stands for the number.
func withSearch(page, sealed string) string {
	return server.WithQuery(page, url.Values{"search": {sealed}})
}

// searchedNumber is the number that the address of a call's page carries, if any.
func (h *Handlers) searchedNumber(r *http.Request) (string, error) {
	params, err := server.ReadParams(r)
	if err != nil {
		return "", err
	}
	params.Del("number") // It is never taken in the clear.
	params, err = h.openSearch(r, params)
	return params.Get("number"), err
}

// takeNumberHeader makes the header the `number` parameter.
func takeNumberHeader(r *http.Request, params server.Params) error {
	typed := r.Header.Get(numberHeader)
	switch {
	case typed == "":
	case params.Has("number"):
		return server.BadParam("number", "give it in the "+numberHeader+" header or in the address, and not in both")
	default:
		params.Set("number", typed)
	}
	return nil
}
