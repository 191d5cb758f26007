package inspector

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/ingest/source"
	"callvault/internal/insight/lookup"
	"callvault/internal/server"
	"callvault/internal/vault"
	"callvault/web/templates"
	pages "callvault/web/templates/inspector"
)

// eventFilters are the parameters that choose events, on the pages and in the API.
var eventFilters = []string{"source", "state", "origin", "from", "until", "call"}

// query is a request's choice of events.
type query struct {
	server.Params
	sources []source.Named
	zone    *time.Location // of times that name none
}

// readQuery reads a page's address or form. The vault belongs to no site, so it keeps the first site's clock.
func (h *Handlers) readQuery(r *http.Request) (query, error) {
	params, err := server.ReadQueryOrForm(r)
	if err != nil {
		return query{}, err
	}
	directory := h.Practice.Current()
	return h.newQuery(r.Context(), params, server.HomeSite(directory, directory.Sites()).Zone)
}

func (h *Handlers) newQuery(ctx context.Context, params server.Params, zone *time.Location) (query, error) {
	sources, err := source.Names(ctx, h.DB)
	if err != nil {
		return query{}, err
	}
	return query{params, sources, zone}, nil
}

// replay returns the source and the period.
func (q query) replay() (chosen vault.Replay, err error) {
	if name := q.Get("source"); name != "" {
		// A removed source keeps its events. If its name was used again, the id of any holder stands for them all.
		for _, source := range q.sources {
			if source.Name == name {
				chosen.SourceID = max(chosen.SourceID, source.ID)
			}
		}
		if chosen.SourceID == 0 {
			return chosen, server.BadParam("source", fmt.Sprintf(`there is no source %.40q; "callvault source list" shows them`, name))
		}
	}
	if chosen.Since, err = q.moment("from"); err != nil {
		return chosen, err
	}
	if chosen.Until, err = q.moment("until"); err != nil {
		return chosen, err
	}
	return chosen, chosen.Check()
}

// minuteLayout is how a browser's field for a date and time writes its value.
const minuteLayout = "2006-01-02T15:04"

func (q query) moment(name string) (time.Time, error) {
	text := strings.TrimSpace(q.Get(name))
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{minuteLayout, minuteLayout + ":05", time.DateOnly, time.RFC3339} {
		if t, err := time.ParseInLocation(layout, text, q.zone); err == nil && t.Year() >= 1970 {
			return t, nil
		}
	}
	return time.Time{}, server.BadParam(name, "give a time since 1970, like 2026-03-02, 2026-03-02T09:00 or 2026-03-02T09:00:00Z")
}

// field gives a time back to its field, which takes only one of the forms that moment reads.
func (q query) field(name string) string {
	t, err := q.moment(name)
	if err != nil || t.IsZero() {
		return q.Get(name)
	}
	return strings.TrimSuffix(t.In(q.zone).Format(minuteLayout+":05"), ":00")
}

func (q query) listing() (vault.Listing, error) {
	chosen, err := q.replay()
	listing := vault.Listing{SourceID: chosen.SourceID, Since: chosen.Since, Until: chosen.Until}
	if err != nil {
		return listing, err
	}
	if listing.State, err = server.Choice(q.Params, "state", vault.States); err != nil {
		return listing, err
	}
	if listing.Origin, err = server.Choice(q.Params, "origin", vault.Origins); err != nil {
		return listing, err
	}
	if cursor := q.Get("cursor"); cursor != "" {
		if listing.BeforeID, err = strconv.ParseInt(cursor, 10, 64); err != nil || listing.BeforeID < 1 {
			return listing, server.ErrBadCursor
		}
	}
	return listing, nil
}

// eventListing also returns what the id that was asked for names.
func (h *Handlers) eventListing(ctx context.Context, q query) (listing vault.Listing, named lookup.Found, err error) {
	typed := strings.TrimSpace(q.Get("call"))
	if listing, err = q.listing(); err != nil || typed == "" {
		return listing, named, err
	}
	if named, err = h.Finder.Find(ctx, typed); err == nil {
		listing.Among, err = h.Finder.Events(ctx, named)
	}
	return listing, named, err
}

// filters returns the parameters in force, once they have been checked. What was
// typed for the call is left out, since it could be a caller's number.
func (q query) filters(named lookup.Found) url.Values {
	values := url.Values{}
	for _, name := range eventFilters {
		if name != "call" && q.Get(name) != "" {
			values.Set(name, strings.TrimSpace(q.Get(name)))
		}
	}
	if !named.Empty() {
		values.Set("call", named.String())
	}
	return values
}

func auditEventSearch(r *http.Request, filters url.Values) {
	var parts []string
	for _, name := range eventFilters {
		if filters.Has(name) {
			parts = append(parts, name+" "+filters.Get(name))
		}
	}
	server.AuditDetail(r, cmp.Or(strings.Replace(strings.Join(parts, ", "), "call event ", "event ", 1), "all events"))
}

func (q query) form() pages.RangeForm {
	var names []string
	for _, source := range q.sources {
		names = append(names, source.Name)
	}
	form := pages.RangeForm{
		Source: templates.Choice{Chosen: q.Get("source"), Options: []templates.Option{{Label: "Every source"}}},
		From:   q.field("from"), Until: q.field("until"), Zone: q.zone.String(),
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		form.Source.Options = append(form.Source.Options, templates.Option{Value: name, Label: name})
	}
	return form
}

func (q query) spell(t time.Time) string { return t.In(q.zone).Format("2 Jan 2006 15:04:05") }
