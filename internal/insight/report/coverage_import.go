package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/insight/insightdb"
	"callvault/internal/insight/rollup"
	"callvault/internal/practice"
)

const (
	// quietEdge is the most opening time that a whole day may have before its first call, or after its last.
	quietEdge = time.Hour
	// On a day with no opening or closing time, calls are expected between these hours.
	daytimeFrom, daytimeTo = 8 * time.Hour, 18 * time.Hour
)

// expected returns the part of a day in which a lack of calls suggests a lack of data.
func expected(site practice.Site, day practice.Period) practice.Periods {
	var open practice.Periods
	for p := range site.Openings(day.From, day.To) {
		open = open.Plus(p)
	}
	if len(open) == 0 || open.Covers(day) {
		return practice.Periods{{From: day.From.Add(daytimeFrom), To: day.From.Add(daytimeTo)}}
	}
	return open
}

// unheard is the part of a day for which there was neither a source nor a file,
// and whether a file leaves out some of the time in which calls are expected.
func (w *siteSources) unheard(date practice.Date, day practice.Period) (unheard practice.Periods, partlyImported bool) {
	if w.listening.Covers(day) {
		return nil, false
	}
	calls, ok := w.importedCalls[date]
	if !ok {
		return practice.Periods{day}.Minus(w.listening...), false
	}
	// A file speaks for the time from its first call to its last. One call says nothing of its neighbours.
	edge := min(calls.To.Sub(calls.From), quietEdge)
	filed := practice.Period{From: calls.From.Add(-edge), To: calls.To.Add(edge + time.Microsecond)}
	var text string
	if len(w.files) > 0 {
		text = date.String()
	}
	for _, file := range w.files {
		if file.FirstDay < text && text <= file.LastDay {
			filed.From = day.From
		}
		if file.FirstDay <= text && text < file.LastDay {
			filed.To = day.To
		}
	}
	if !filed.From.After(day.From) && !filed.To.Before(day.To) {
		return nil, false
	}
	if unheard = (practice.Periods{day}).Minus(w.listening...).Minus(filed); len(unheard) > 0 && slices.ContainsFunc(unheard, expected(w.site, day).Overlaps) {
		return unheard, true
	}
	return nil, false
}

// readImported finds the calls from times when nothing listened, and the files that they may have come from.
func (r *Reader) readImported(ctx context.Context, sites []*siteSources) error {
	var unheard []rollup.Stretch
	bySite := map[int32]*siteSources{}
	for _, w := range sites {
		bySite[w.site.ID] = w
		for _, p := range practice.Periods(nil).Plus(w.span.Within(w.sinceFirstCall)).Minus(w.listening...) {
			unheard = append(unheard, rollup.Stretch{Period: p, Site: &w.site})
		}
	}
	found := false
	err := r.callSpans(ctx, unheard, func(site *practice.Site, calls practice.Period) {
		w := bySite[site.ID]
		if w.importedCalls == nil {
			w.importedCalls = make(map[practice.Date]practice.Period, min(int(w.span.To.Sub(w.span.From).Hours()/24), daysMost))
		}
		w.importedCalls[site.Day(calls.From)], found = calls, true
	})
	if err != nil || !found {
		return err
	}
	files, err := insightdb.New(r.q).CoverageFiles(ctx)
	if err != nil {
		return fmt.Errorf("read which days the imported files span: %w", err)
	}
	for _, file := range files {
		for _, w := range sites {
			// Calls that were imported as unassigned may have been placed at any site since.
			if w.site.HadSlug(file.Site) || file.Site == "" {
				w.files = append(w.files, file)
			}
		}
	}
	return nil
}
