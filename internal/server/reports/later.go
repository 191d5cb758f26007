package reports

// This file holds the parts that follow a large report's page, since they take longer than all the rest.

import (
	"context"
	"net/http"

	"callvault/internal/insight/report"
	"callvault/internal/insight/summary"
	"callvault/internal/server"
	"callvault/internal/server/calls"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

// A page waits for its callers with up to so many calls, and for its months with up to so many sites.
const (
	callsAtOnceMost = 3000
	sitesAtOnceMost = 15
)

// The values of `part`.
const (
	callersPart = "callers"
	monthsPart  = "months"
)

func (q query) later(part string) pages.Later {
	return pages.Later{PartURL: q.page("part", part), WholeURL: q.page("callers", "1")}
}

func (h *Handlers) sendPart(w http.ResponseWriter, r *http.Request, q query, part string) error {
	switch part {
	case callersPart:
		view, err := h.callers(r.Context(), q)
		if err != nil {
			return err
		}
		return server.Render(w, r, http.StatusOK, pages.DrawReach(*view))
	case monthsPart:
		view, err := h.months(r.Context(), q)
		if err != nil {
			return err
		}
		return server.Render(w, r, http.StatusOK, pages.DrawMonths(*view))
	}
	return server.BadParam("part", "give callers or months")
}

func (h *Handlers) monthsOrLink(ctx context.Context, q query) (*pages.Months, error) {
	if len(q.sites) > sitesAtOnceMost && !q.whole {
		return &pages.Months{Later: q.later(monthsPart)}, nil
	}
	return h.months(ctx, q)
}

func (h *Handlers) callersOrLink(ctx context.Context, c comparison) (*pages.Reach, error) {
	if c.Inbound() > callsAtOnceMost && !c.query.whole {
		return &pages.Reach{Heading: summary.ReachHeading, Later: c.query.later(callersPart)}, nil
	}
	return h.callers(ctx, c.query)
}

func (h *Handlers) callers(ctx context.Context, q query) (*pages.Reach, error) {
	reach, err := h.summaries().Reach(ctx, q.question(q.Dates))
	if err != nil {
		return nil, err
	}
	counts := map[summary.Counted]int64{
		summary.AllCallers: reach.Callers, summary.Unreached: reach.Unreached, summary.RungBack: reach.RungBack, summary.StillOwed: reach.StillOwed,
	}
	view := &pages.Reach{Heading: summary.ReachHeading, Text: wordsOf(reach.Finding().Text, func(part summary.Part) templates.Value {
		return q.opensCallers(part.Words, counts[part.Counts], part.Counts)
	})}
	if q.view != callersView {
		return view, nil
	}

	earlier := q.over(q.summaryQuestion().Earlier())
	before, err := h.Reports.CountCallers(ctx, earlier.question(earlier.Dates))
	share := func(q query, d report.DistinctCallers) templates.Value {
		return q.opensCallers(templates.Percent(d.UnreachedShare()), d.Unreached, summary.Unreached)
	}
	unreached := calls.StatOf("unreached", "Never got through", share(q, reach.DistinctCallers))
	unreached.Before = share(earlier, before)
	unreached.Change = change(report.RateChange(reach.UnreachedShare(), before.UnreachedShare()), asPoints, lowerBetter)
	callers := calls.StatOf("callers", "Different callers", q.opensCallers(templates.Count(reach.Callers), reach.Callers, summary.AllCallers))
	callers.Note = "Calls with no number are left out"
	view.Stats = []templates.Stat{callers, unreached}
	return view, err
}
