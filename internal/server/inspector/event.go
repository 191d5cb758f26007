package inspector

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/ingest/callstore"
	"callvault/internal/ingest/source"
	"callvault/internal/server"
	"callvault/internal/vault"
	"callvault/web/templates"
	pages "callvault/web/templates/inspector"
)

// describeEvent finds the event that a request names, and notes it for the audit log.
func (h *Handlers) describeEvent(r *http.Request, idText string) (vault.Entry, error) {
	id, err := strconv.ParseInt(idText, 10, 64)
	if err != nil {
		return vault.Entry{}, server.ErrNotFound
	}
	entry, err := vault.Describe(r.Context(), h.DB, id)
	if err == nil {
		server.AuditDetail(r, fmt.Sprint("event ", id))
	}
	return entry, err
}

func (h *Handlers) eventPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := h.readQuery(r)
	if err != nil {
		return err
	}
	entry, err := h.describeEvent(r, r.PathValue("id"))
	if err != nil {
		return err
	}
	view := eventView(entry, q)
	view.Frame = h.PageFrame(v, templates.SectionVault, fmt.Sprint("Event ", entry.ID))
	switch event, err := vault.Get(r.Context(), h.DB, entry.ID); {
	case errors.Is(err, vault.ErrPruned):
		view.Pruned = true
	case err != nil:
		return err
	default:
		view.Erased = event.Header.Get("Callvault-Erased") != ""
		view.Request, view.Headers, view.Payloads = rawText([]byte(event.Method+" "+event.URL)), rawPairs(event.Header), payloadsOf(event)
		if view.Notes, err = source.NotesOn(r.Context(), h.DB, event); err != nil {
			return err
		}
	}
	if view.Calls, err = h.eventFacts(r, entry.ID, q.zone); err != nil {
		return err
	}
	return server.Render(w, r, http.StatusOK, pages.Event(view))
}

func eventView(e vault.Entry, q query) pages.EventView {
	view := pages.EventView{
		ID: e.ID, State: eventBadge(e), SetAside: e.SetAside, Dead: e.State == vault.Dead, Pending: e.State == vault.Pending, Error: e.LastError,
		Lede: fmt.Sprintf("%s · %s · %s", e.Source, originWords[e.Origin], e.ReceivedAt.In(q.zone).Format("Monday 2 January 2006 at 15:04")),
		Record: []templates.Figure{
			{Label: "Source", Value: e.Source},
			{Label: "Came by", Value: originWords[e.Origin]},
			{Label: "First received", Value: e.ReceivedAt.In(q.zone).Format("2 Jan 2006 15:04:05.000 MST")},
			{Label: "Its own id", Value: e.Key},
			{Label: "Deliveries", Value: templates.Count(e.Deliveries)},
			{Label: "Attempts", Value: templates.Count(e.Attempts)},
		},
	}
	switch retried := q.Get("retried"); {
	case retried == "0":
		view.Result.Done = retriedWords(0)
	case retried == "1" && e.State == vault.Done:
		view.Result.Done = "It was retried, and this time it was read."
	case retried == "1" && e.State == vault.Pending:
		view.Result.Done = retriedWords(1)
	}
	return view
}

func (h *Handlers) eventFacts(r *http.Request, id int64, zone *time.Location) ([]pages.EventCall, error) {
	rows, err := callstore.Readings(r.Context(), h.DB, id)
	if err != nil {
		return nil, err
	}
	calls := make([]pages.EventCall, len(rows))
	for i, row := range rows {
		calls[i].EventsURL = "/vault?call=" + row.CallID.String()
		if row.IsCall {
			calls[i].URL = "/calls/" + row.CallID.String()
		}
		for _, f := range row.Facts {
			told, err := factRow(f, zone)
			if err != nil {
				return nil, err
			}
			calls[i].ProviderID, calls[i].Facts = f.Call, append(calls[i].Facts, told)
		}
	}
	return calls, nil
}

// factRow takes the details from the stored form, so that no field can be forgotten.
func factRow(f call.Fact, zone *time.Location) (pages.FactRow, error) {
	row := pages.FactRow{Kind: strings.ReplaceAll(string(f.Kind), "_", " "), Role: string(f.Role)}
	if !f.At.IsZero() {
		row.At = f.At.In(zone).Format("2 Jan 15:04:05")
	}
	var details map[string]json.RawMessage
	encoded, err := json.Marshal(f)
	if err = cmp.Or(err, json.Unmarshal(encoded, &details)); err != nil {
		return row, fmt.Errorf("spell out a fact: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(details)) {
		if slices.Contains([]string{"call", "kind", "role", "at", "source", "seen", "fetched"}, name) {
			continue
		}
		var text string
		if json.Unmarshal(details[name], &text) != nil {
			text = string(details[name])
		}
		row.Details = append(row.Details, templates.Figure{Label: strings.ReplaceAll(name, "_", " "), Value: text})
	}
	return row, nil
}

func eventBadge(e vault.Entry) templates.Badge {
	if e.SetAside {
		return templates.Badge{Text: "Set aside", Tone: templates.Plain}
	}
	return stateBadges[e.State]
}
