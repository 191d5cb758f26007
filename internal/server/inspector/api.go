package inspector

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/server"
	"callvault/internal/vault"
)

type eventJSON struct {
	ID         int64        `json:"id"`
	EventID    string       `json:"event_id"`
	Source     string       `json:"source"`
	ReceivedAt *string      `json:"received_at"`
	Deliveries int32        `json:"deliveries"`
	State      vault.State  `json:"state"`
	SetAside   bool         `json:"set_aside"`
	Attempts   int32        `json:"attempts"`
	LastError  *string      `json:"last_error"`
	Origin     vault.Origin `json:"origin"`
	Pruned     bool         `json:"pruned"`
}

type eventsJSON struct {
	Events []eventJSON `json:"events"`
	Next   *string     `json:"next"`
}

func (h *Handlers) apiEvents(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	params, err := server.ReadAPIParams(r, append([]string{"limit", "cursor"}, eventFilters...)...)
	if err != nil {
		return err
	}
	q, err := h.newQuery(r.Context(), params, time.UTC)
	if err != nil {
		return err
	}
	listing, named, err := h.eventListing(r.Context(), q)
	if err != nil {
		return err
	}
	if listing.Limit, err = params.Limit(); err != nil {
		return err
	}
	auditEventSearch(r, q.filters(named))
	entries, more, err := vault.List(r.Context(), h.DB, listing)
	if err != nil {
		return err
	}
	reply := eventsJSON{Events: make([]eventJSON, len(entries))}
	for i, e := range entries {
		reply.Events[i] = eventJSON{
			ID: e.ID, EventID: e.Key, Source: e.Source, ReceivedAt: server.NullTime(e.ReceivedAt),
			Deliveries: e.Deliveries, State: e.State, SetAside: e.SetAside, Attempts: e.Attempts, LastError: server.NullText(e.LastError),
			Origin: e.Origin, Pruned: e.Pruned,
		}
		if more {
			reply.Next = new(strconv.FormatInt(e.ID, 10))
		}
	}
	return server.SendJSON(w, http.StatusOK, reply)
}

func (h *Handlers) apiEventRaw(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	params, err := server.ReadAPIParams(r, "part", "download")
	if err != nil {
		return err
	}
	part, err := server.Choice(params, "part", []string{"body", "query"})
	if err != nil {
		return err
	}
	download, err := server.Choice(params, "download", []string{"1"})
	if err != nil {
		return err
	}
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return server.BadParam("id", "give an event's `id`, which is a whole number")
	}
	event, err := vault.Get(r.Context(), h.DB, id)
	if err != nil {
		return err
	}
	raw := event.Body
	// A webhook sent by GET has all that it says in the query.
	if part == "query" {
		_, query, _ := strings.Cut(event.URL, "?")
		raw = []byte(query)
	}
	// An outsider wrote these bytes. Whatever type they came as, a browser may only show them.
	w.Header().Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox")
	contentType := "text/plain; charset=utf-8"
	if download != "" {
		contentType = "application/octet-stream"
		w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="event-%d.txt"`, id))
	}
	server.Send(w, http.StatusOK, contentType, raw)
	return nil
}
