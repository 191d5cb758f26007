package calls

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/caller"
	"callvault/internal/insight/report"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
)

var (
	errNoCaller = refusal.Invalid("Open a caller from one of their calls, or search for their number.")
	errNoNumber = refusal.NotFound("This call has no number to go by: it was withheld, erased or one of the practice’s own.").Titled("No caller’s page")
)

// callerQuery is the caller and the days that an address asks for. It names the caller by
// one of their calls, which lasts and can be shared, or else by a sealed search.
type callerQuery struct {
	caller.Query
	params    server.Params
	address   Address
	directory *practice.Directory
	viewer    auth.Viewer
	typed     string
	openedBy  uuid.UUID // the call in the address, if there is one
}

// callerAddress keeps only what a caller's pages take.
func callerAddress(p server.Params) Address {
	a := Address{}
	for _, name := range []string{"call", "search", "from", "to"} {
		if p.Get(name) != "" {
			a[name] = []string{p.Get(name)}
		}
	}
	return a
}

// callerURL leads to the page of whoever is at the other end of a call, and is empty if there is none for the viewer.
func callerURL(c call.Call, v auth.Viewer) string {
	if !v.Role.AtLeast(auth.Manager) || c.Direction == call.Internal || c.OutsideParty() == "" {
		return ""
	}
	return Address{"call": {c.ID.String()}}.At("/caller")
}

// callerURL leads from a search in history to its caller, if it was for a whole number or found only one.
func (q listQuery) callerURL(page report.Page, directory *practice.Directory, v auth.Viewer) string {
	if !v.Role.AtLeast(auth.Manager) || q.typed == "" {
		return ""
	}
	address := Address{}.Between(q.From, q.To).without("from", "")
	if _, err := caller.WholeNumber(q.typed, directory, directory.InScope(v.Scope)); err == nil {
		return address.With("search", q.address.get("search")).At("/caller")
	}
	for _, c := range page.Calls {
		if callerURL(c.Call, v) == "" || c.OutsideParty() != page.Calls[0].OutsideParty() {
			return ""
		}
		address = address.With("call", c.ID.String())
	}
	if len(page.Calls) == 0 || !page.Next.IsZero() {
		return ""
	}
	return address.At("/caller")
}

func (h *CallerHandlers) readCallerQuery(r *http.Request, v auth.Viewer) (q callerQuery, err error) {
	if q.params, err = server.ReadParams(r); err != nil {
		return q, err
	}
	if q.directory, err = h.Directory(r.Context()); err != nil {
		return q, err
	}
	q.viewer, q.address, q.Sites = v, callerAddress(q.params), q.directory.InScope(v.Scope)
	switch {
	case q.params.Get("call") != "":
		if q.openedBy, err = uuid.Parse(q.params.Get("call")); err != nil {
			return q, server.ErrNotFound
		}
		q.Number, err = h.numberOfCall(r, v, q.openedBy)
	case q.params.Get("search") != "":
		if q.typed, err = h.unseal(r, q.params.Get("search")); err == nil {
			q.Number, err = caller.WholeNumber(q.typed, q.directory, q.Sites)
		}
	default:
		err = errNoCaller
	}
	if err == nil {
		q.From, q.To, err = q.params.Dates()
	}
	return q, err
}

func (h *CallerHandlers) numberOfCall(r *http.Request, v auth.Viewer, id uuid.UUID) (string, error) {
	c, _, err := h.allowedCall(r.Context(), v, id)
	if errors.Is(err, server.ErrSiteForbidden) {
		// Another site may have handed its caller to one of the viewer's.
		if row, notHanded := h.Callers.Callbacks.Find(r.Context(), callback.Actor{Name: v.Name, Scope: v.Scope}, id); notHanded == nil {
			c.Call, err = call.Call{Direction: call.Inbound, From: row.Number}, nil
		}
	}
	if err == nil && callerURL(c.Call, v) == "" {
		err = errNoNumber
	}
	return c.OutsideParty(), err
}

// find takes the form of a caller's page, and sends the browser to an address without the number.
func (h *CallerHandlers) find(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	params, err := server.ReadQueryOrForm(r)
	if err != nil {
		return err
	}
	address := callerAddress(params)
	if typed := strings.TrimSpace(params.Get("number")); typed != "" {
		sealed, err := h.sealSearch(r, typed)
		if err != nil {
			return err
		}
		address = address.With("call").With("search", sealed)
	}
	return server.Redirect(w, r, address.At("/caller"))
}

// auditCaller says whose records were read by naming one of their calls.
func (h *CallerHandlers) auditCaller(r *http.Request, q caller.Query, history caller.History, openedBy uuid.UUID) (err error) {
	id := cmp.Or(history.LatestCall(), openedBy)
	if id == uuid.Nil {
		if id, err = h.Callers.AnyCall(r.Context(), q); err != nil {
			return err
		}
	}
	detail := "a number with no calls"
	if id != uuid.Nil {
		detail = "the caller of call " + id.String()
	}
	server.AuditDetail(r, detail+auditDates(q.Range))
	return nil
}

func auditDates(in report.Range) (text string) {
	if !in.From.IsZero() {
		text += ", from " + in.From.String()
	}
	if !in.To.IsZero() {
		text += ", to " + in.To.String()
	}
	return text
}

// spelled is the number as the practice would dial it.
func (q callerQuery) spelled() string {
	return format.Number(q.Number, format.PracticeLine(call.Call{SiteID: server.HomeSite(q.directory, q.Sites).ID}, q.directory))
}

func (q callerQuery) period() string {
	switch {
	case q.From.IsZero() && q.To.IsZero():
		return "All dates"
	case q.From == q.To:
		return spellDay(q.From)
	case q.To.IsZero():
		return "From " + format.Date(q.From)
	case q.From.IsZero():
		return "Up to " + format.Date(q.To)
	}
	return format.Date(q.From) + " to " + format.Date(q.To)
}

func spellDay(d practice.Date) string { return d.Start(time.UTC).Format("Monday 2 January 2006") }
