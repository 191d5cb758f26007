package report

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// filterWindows turns a filter's hours, weekday and slot into instants. That is
// done here and not in SQL so that one calendar decides every clock change.
func (r *Reader) filterWindows(ctx context.Context, f Filter, in Bounds) (*Windows, error) {
	spans, err := insightdb.New(r.q).CallsSpan(ctx, insightdb.CallsSpanParams{SiteIds: in.IDs, Froms: in.Froms, Tos: in.Tos})
	if err != nil {
		return nil, fmt.Errorf("find the first and last call: %w", err)
	}
	w := &Windows{}
	if len(spans) == 0 {
		return w, nil
	}
	span := practice.Period{From: spans[0].First, To: spans[0].Last.Add(time.Second)}

	type place struct{ first, last int32 }
	placed := map[string]place{}
	for _, site := range f.Sites {
		key := site.CalendarKey()
		if _, ok := placed[key]; !ok {
			first := len(w.Edges) + 1
			for _, p := range f.clockWindows(site.Zone, span) {
				w.Edges = f.appendHours(w.Edges, site, p)
			}
			placed[key] = place{int32(first), int32(len(w.Edges))}
		}
		w.Firsts, w.Lasts = append(w.Firsts, placed[key].first), append(w.Lasts, placed[key].last)
	}
	return w, nil
}

// clockWindows returns the parts of span in which the wall clock shows the
// filter's weekday and slot. A half hour that a clock change repeats comes twice.
func (f Filter) clockWindows(zone *time.Location, span practice.Period) []practice.Period {
	if f.Weekday == nil && f.Slot == nil {
		return []practice.Period{span}
	}
	begins, lasts := time.Duration(0), 24*time.Hour
	if f.Slot != nil {
		begins, lasts = *f.Slot, 30*time.Minute
	}
	var windows []practice.Period
	for from := span.From.In(zone); from.Before(span.To); {
		_, to := from.ZoneBounds()
		if !to.After(from) || to.After(span.To) {
			to = span.To
		}
		fixed := time.FixedZone(from.Zone())
		for day := practice.DateOf(from); day.Start(fixed).Before(to); day = day.AddDays(1) {
			start := day.Start(fixed).Add(begins)
			p := practice.Period{From: start, To: start.Add(lasts)}.Within(practice.Period{From: from, To: to})
			if !p.Empty() && (f.Weekday == nil || day.Weekday() == *f.Weekday) {
				windows = append(windows, p)
			}
		}
		from = to.In(zone)
	}
	return windows
}

// appendHours appends the starts and ends of the parts of p that the filter's hours keep.
func (f Filter) appendHours(edges []time.Time, site practice.Site, p practice.Period) []time.Time {
	// Between p's own ends, the same edges enclose the closed times instead of the open ones.
	enclosed := f.Open == nil || !*f.Open
	if enclosed {
		edges = append(edges, p.From)
	}
	if f.Open != nil {
		for open := range site.Openings(p.From, p.To) {
			edges = append(edges, open.From, open.To)
		}
	}
	if enclosed {
		edges = append(edges, p.To)
	}
	return edges
}
