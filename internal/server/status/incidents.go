package status

import (
	"cmp"
	"context"

	"callvault/internal/insight/trust"
	"callvault/internal/provider"
	"callvault/internal/vault"
	"callvault/web/templates"
	pages "callvault/web/templates/status"
)

const incidentsShown = 20

func (h *Handlers) readIncidents(ctx context.Context, q query, words wording) (view pages.IncidentsView, err error) {
	incidents, err := trust.RecentIncidents(ctx, h.DB, int32((q.page-1)*incidentsShown), incidentsShown+1)
	if err != nil {
		return view, err
	}
	if len(incidents) > incidentsShown {
		incidents, view.OlderURL = incidents[:incidentsShown], query{q.period, q.page + 1}.url("incidents")
	}
	if q.page > 1 {
		view.NewerURL = query{q.period, q.page - 1}.url("incidents")
	}
	recoveries, err := trust.ReadRecoveries(ctx, h.DB, incidents)
	if err != nil {
		return view, err
	}
	swept, err := h.Reports.Swept(ctx, incidents)
	for _, incident := range incidents {
		row := words.incident(incident)
		if calls, applies := recoveries[incident.ID]; applies {
			row.Recovered, row.RecoveredNote = recoveryWords(calls, swept[incident.ID])
		}
		view.Rows = append(view.Rows, row)
	}
	return view, err
}

// sourceName is empty for no source in particular.
func (w wording) sourceName(id int32) string {
	if id == 0 {
		return ""
	}
	return cmp.Or(w.sourceNames[id], "(removed)")
}

func (w wording) incident(i trust.Incident) pages.IncidentView {
	v := pages.IncidentView{
		Badge: reasonBadge(i.Code, i.SiteID), Started: w.moment(i.StartedAt), Where: w.where(i.SiteID, w.sourceName(i.SourceID)), Message: i.Message,
		Ended: "Still open", Lasted: templates.Span(w.now.Sub(i.StartedAt)) + " so far", Recovered: "Does not apply",
	}
	if !i.EndedAt.IsZero() {
		v.Ended, v.Lasted, v.Badge.Tone = w.moment(i.EndedAt), "after "+templates.Span(i.EndedAt.Sub(i.StartedAt)), templates.Plain
	}
	return v
}

// recoveryWords says that no call was missed only once a sweep has looked.
func recoveryWords(calls int64, swept bool) (text, note string) {
	text = templates.CountOf(calls, "call")
	switch {
	case swept:
		return text, "Swept in full"
	case calls > 0:
		return text, "So far"
	default:
		return "None", "Not swept in full"
	}
}

func (h *Handlers) readRejections(ctx context.Context, words wording) ([]pages.ReasonView, error) {
	list, err := vault.ReadRejections(ctx, h.DB, words.now.Add(-trafficWindow))
	cures := map[int32]provider.Cures{}
	for _, src := range h.Sources.Current() {
		cures[src.ID] = src.Provider.Info().Cures
	}
	var views []pages.ReasonView
	for _, r := range list {
		explanation := trust.Explain(r.Cause, cures[r.SourceID])
		count, because := templates.Count(r.Deliveries)+" deliveries", ", the last because "
		if r.Deliveries == 1 {
			count, because = "1 delivery", ", because "
		}
		if r.Cause != vault.NoSource {
			count += " to " + words.sourceName(r.SourceID)
		}
		when := words.minute(r.LastAt)
		if !r.FirstAt.Equal(r.LastAt) {
			when = words.window(r.FirstAt, r.LastAt)
		}
		views = append(views, pages.ReasonView{
			Badge:   templates.Badge{Text: explanation.Title, Tone: templates.Plain},
			Message: count + because + r.Detail + ".", Remedy: explanation.Remedy, Detail: when,
		})
	}
	return views, err
}
