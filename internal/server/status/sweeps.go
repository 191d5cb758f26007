package status

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"callvault/internal/ingest/reconcile"
	"callvault/internal/server/format"
	pages "callvault/web/templates/status"
)

const (
	// Many more are read than shown, because most fold away.
	sweepsRead  = 1000
	sweepsShown = 15
)

var causeWords = map[reconcile.Cause]string{
	reconcile.Scheduled: "Scheduled",
	reconcile.Backfill:  "Backfill",
	reconcile.Gap:       "Calls were missing",
	reconcile.Lapse:     "Subscription lapsed",
	reconcile.Manual:    "Asked for",
	reconcile.Restore:   "After a restore",
}

func (s *Handlers) readSweeps(ctx context.Context, words statusWords) ([]pages.SweepView, error) {
	sweeps, err := reconcile.RecentSweeps(ctx, s.DB, sweepsRead)
	runs := sweepRuns(sweeps)
	var views []pages.SweepView
	for _, run := range runs[:min(len(runs), sweepsShown)] {
		views = append(views, words.sweep(run))
	}
	return views, err
}

// sweepRun is one sweep, or several in a row that found nothing.
type sweepRun struct {
	reconcile.Sweep
	count int
}

// sweepRuns folds each source's uneventful routine sweeps together, so that they
// cannot push the ones that mattered off the page. Both lists run newest first.
func sweepRuns(sweeps []reconcile.Sweep) []sweepRun {
	var runs []sweepRun
	open := map[string]map[reconcile.Cause]int{} // by source, the runs that an older sweep may still join
	for _, s := range sweeps {
		routine := s.Cause == reconcile.Backfill || s.Cause == reconcile.Scheduled
		if !routine || s.Recovered+s.Corrected > 0 || s.Error != "" {
			delete(open, s.Source)
			runs = append(runs, sweepRun{s, 1})
			continue
		}
		i, joins := open[s.Source][s.Cause]
		if !joins {
			if open[s.Source] == nil {
				open[s.Source] = map[reconcile.Cause]int{}
			}
			open[s.Source][s.Cause] = len(runs)
			runs = append(runs, sweepRun{s, 1})
			continue
		}
		run := &runs[i]
		run.count++
		if s.From.Before(run.From) {
			run.From = s.From
		}
		if s.To.After(run.To) {
			run.To = s.To
		}
	}
	return runs
}

func (w statusWords) sweep(run sweepRun) pages.SweepView {
	v := pages.SweepView{
		Started: w.moment(run.StartedAt), Source: run.Source, Cause: cmp.Or(causeWords[run.Cause], string(run.Cause)),
		Window: w.window(run.From, run.To), Result: run.Summary(), Found: run.Recovered+run.Corrected > 0, Error: run.Error,
	}
	if run.count > 1 {
		v.Cause += fmt.Sprintf(", %d in a row", run.count)
	}
	return v
}

// window names a day once, and leaves out the time of day over long stretches.
func (w statusWords) window(from, to time.Time) string {
	from, to = from.In(w.now.Location()), to.In(w.now.Location())
	switch {
	case to.Sub(from) > 72*time.Hour:
		return format.Day(from, w.now) + " to " + format.Day(to, w.now)
	case from.YearDay() == to.YearDay():
		return w.minute(from) + " to " + to.Format("15:04")
	default:
		return w.minute(from) + " to " + w.minute(to)
	}
}
