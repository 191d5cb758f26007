package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"callvault/internal/auth"
	"callvault/internal/vault"
)

type eventJSON struct {
	ID         int64       `json:"id"`
	EventID    string      `json:"event_id"`
	Source     string      `json:"source"`
	ReceivedAt *string     `json:"received_at"`
	Deliveries int32       `json:"deliveries"`
	State      vault.State `json:"state"`
	Attempts   int32       `json:"attempts"`
	LastError  *string     `json:"last_error"`
}

type eventsJSON struct {
	Events []eventJSON `json:"events"`
	Next   *string     `json:"next"`
}

func (s *Server) apiEvents(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	params, err := readAPIParams(r, "source", "limit", "cursor")
	if err != nil {
		return err
	}
	listing, err := s.eventListing(r.Context(), params)
	if err != nil {
		return err
	}
	entries, more, err := vault.List(r.Context(), s.Queries, listing)
	if err != nil {
		return err
	}
	reply := eventsJSON{Events: make([]eventJSON, len(entries))}
	for i, e := range entries {
		reply.Events[i] = eventJSON{
			ID: e.ID, EventID: e.Key, Source: e.Source, ReceivedAt: nullTime(e.ReceivedAt),
			Deliveries: e.Deliveries, State: e.State, Attempts: e.Attempts, LastError: nullText(e.LastError),
		}
		if more {
			reply.Next = new(strconv.FormatInt(e.ID, 10))
		}
	}
	return sendJSON(w, http.StatusOK, reply)
}

func (s *Server) eventListing(ctx context.Context, params apiParams) (vault.Listing, error) {
	var listing vault.Listing
	var err error
	if listing.Limit, err = params.limit(); err != nil {
		return listing, err
	}
	if cursor := params.Get("cursor"); cursor != "" {
		if listing.BeforeID, err = strconv.ParseInt(cursor, 10, 64); err != nil || listing.BeforeID < 1 {
			return listing, errBadCursor
		}
	}
	name := params.Get("source")
	if name == "" {
		return listing, nil
	}
	sources, err := s.Queries.SourceNames(ctx)
	if err != nil {
		return listing, fmt.Errorf("read sources: %w", err)
	}
	// A removed source keeps its events. If its name was used again, the newest holder is meant.
	for _, source := range sources {
		if source.Name == name {
			listing.SourceID = max(listing.SourceID, source.ID)
		}
	}
	if listing.SourceID == 0 {
		return listing, badParam("source", fmt.Sprintf(`there is no source %.40q; "callvault source list" shows them`, name))
	}
	return listing, nil
}

func (s *Server) apiEventRaw(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	params, err := readAPIParams(r, "part")
	if err != nil {
		return err
	}
	part, err := apiChoice(params, "part", []string{"body", "query"})
	if err != nil {
		return err
	}
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return badParam("id", "give an event's `id`, which is a whole number")
	}
	event, err := vault.Get(r.Context(), s.Queries, id)
	if errors.Is(err, vault.ErrNoEvent) {
		return errNotFound
	}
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
	send(w, http.StatusOK, "text/plain; charset=utf-8", raw)
	return nil
}
