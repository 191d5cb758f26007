package inspector

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/callstore"
	"callvault/internal/insight/lookup"
	"callvault/internal/server"
	"callvault/internal/vault"
	"callvault/web/templates"
	pages "callvault/web/templates/inspector"
)

const eventsPerPage = 50

var (
	stateBadges = map[vault.State]templates.Badge{
		vault.Pending: {Text: "Pending", Tone: templates.Busy},
		vault.Done:    {Text: "Done", Tone: templates.Good},
		vault.Dead:    {Text: "Dead", Tone: templates.Bad},
	}
	originWords = map[vault.Origin]string{vault.Webhook: "Webhook", vault.Poll: "Poll", vault.Sweep: "Sweep", vault.Import: "Import"}

	errNoSuchCall = server.BadParam("call", "no event speaks of a call with that id, or has it as its own. Give the whole id of a call, a leg or an event. "+
		"To go by a phone number, find the call under Calls and choose “All its events”")
)

// search takes the form by POST, so that a number typed in place of a call's id never reaches an address.
func (h *Handlers) search(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	return h.findEvents(w, r, v, func(q query, _ vault.Listing, named lookup.Found) error {
		return server.Redirect(w, r, server.WithQuery("/vault", q.filters(named)))
	})
}

func (h *Handlers) listPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	return h.findEvents(w, r, v, func(q query, listing vault.Listing, named lookup.Found) error {
		filters := q.filters(named)
		auditEventSearch(r, filters)
		listing.Limit = eventsPerPage
		entries, more, err := vault.List(r.Context(), h.DB, listing)
		if err != nil {
			return err
		}
		view := h.listView(v, q)
		if view.Rows, err = h.eventRows(r, q, entries); err != nil {
			return err
		}
		if view.Held, err = vault.Count(r.Context(), h.DB); err != nil {
			return err
		}
		backlog, err := vault.ReadBacklog(r.Context(), h.DB)
		if err != nil {
			return err
		}
		view.Searched, view.Waiting, view.Dead, view.SetAside = true, backlog.Depth, backlog.Dead, backlog.SetAside
		view.Empty = eventsAdvice(filters)
		if n, err := strconv.ParseUint(q.Get("retried"), 10, 63); err == nil {
			view.Result.Done = retriedWords(int64(n))
		}
		if len(named.Calls) > 0 {
			page := "/calls/" + named.Calls[0].String()
			if slices.ContainsFunc(view.Rows, func(row pages.EventRow) bool { return slices.Contains(row.CallURLs, page) }) {
				view.CallURL = page
			}
		}
		if listing.BeforeID != 0 {
			view.NewestURL = server.WithQuery("/vault", filters)
		}
		if more {
			filters.Set("cursor", strconv.FormatInt(entries[len(entries)-1].ID, 10))
			view.OlderURL = server.WithQuery("/vault", filters)
		}
		for _, name := range []string{"cursor", "state", "origin", "call"} {
			filters.Del(name)
		}
		view.ReplayURL = server.WithQuery("/vault/replay", filters)
		return server.Render(w, r, http.StatusOK, pages.List(view))
	})
}

// findEvents hands on a search that makes sense, and gives any other back in its form.
func (h *Handlers) findEvents(w http.ResponseWriter, r *http.Request, v auth.Viewer, found func(query, vault.Listing, lookup.Found) error) error {
	q, err := h.readQuery(r)
	if err != nil {
		return err
	}
	listing, named, err := h.eventListing(r.Context(), q)
	if err == nil && listing.Among != nil && named.Empty() {
		err = errNoSuchCall
	}
	if err == nil {
		return found(q, listing, named)
	}
	view := h.listView(v, q)
	var status int
	if status, view.Result, err = server.FormResult(err); err != nil {
		return err
	}
	return server.Render(w, r, status, pages.List(view))
}

func (h *Handlers) listView(v auth.Viewer, q query) pages.ListView {
	states := templates.Options(vault.States, func(s vault.State) string { return stateBadges[s].Text }, templates.Option{Label: "Any state"})
	origins := templates.Options(vault.Origins, func(o vault.Origin) string { return originWords[o] }, templates.Option{Label: "Any way"})
	return pages.ListView{
		Frame: h.PageFrame(v, templates.SectionVault, "Vault"), Range: q.form(), Call: q.Get("call"), ReplayURL: "/vault/replay",
		State: templates.Choice{Chosen: q.Get("state"), Options: states}, Origin: templates.Choice{Chosen: q.Get("origin"), Options: origins},
	}
}

func (h *Handlers) eventRows(r *http.Request, q query, entries []vault.Entry) ([]pages.EventRow, error) {
	ids := make([]int64, len(entries))
	for i, e := range entries {
		ids[i] = e.ID
	}
	links, err := callstore.Links(r.Context(), h.DB, ids)
	if err != nil {
		return nil, err
	}
	calls := map[int64][]string{}
	for _, link := range links {
		if link.IsCall {
			calls[link.EventID] = append(calls[link.EventID], "/calls/"+link.CallID.String())
		}
	}
	rows := make([]pages.EventRow, len(entries))
	for i, e := range entries {
		rows[i] = pages.EventRow{
			ID: e.ID, Received: q.spell(e.ReceivedAt), Source: e.Source, Origin: originWords[e.Origin], Key: e.Key,
			Deliveries: e.Deliveries, State: eventBadge(e), Pruned: e.Pruned, CallURLs: calls[e.ID],
		}
		if e.State != vault.Done {
			rows[i].Error = e.LastError
		}
	}
	return rows, nil
}

func eventsAdvice(filters url.Values) templates.Empty {
	switch {
	case len(filters) == 0:
		return templates.Empty{
			Title: "No events yet", Advice: "Everything that a phone provider sends is kept here. Add a source and ring the practice.",
			LinkText: "Open sources", LinkURL: string(templates.TabSources),
		}
	case len(filters) == 1 && filters.Get("state") == string(vault.Dead):
		return templates.Empty{
			Title: "No dead events", Advice: "An event that fails five times, or is too large, is parked here. There is nothing to do.",
			LinkText: "Show all events", LinkURL: "/vault",
		}
	default:
		return templates.Empty{Title: "No events match", Advice: "Try a longer period, or fewer filters.", LinkText: "Show all events", LinkURL: "/vault"}
	}
}
