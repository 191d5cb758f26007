package status

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/reconcile"
	"callvault/internal/ingest/source"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/status"
)

var sweepReaches = map[string]time.Duration{"day": 24 * time.Hour, "week": 7 * 24 * time.Hour}

// sweepNow asks for a sweep. Whichever instance reconciles picks it up within a second.
func (h *Handlers) sweepNow(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	reach, ok := sweepReaches[r.PostForm.Get("back")]
	if !ok {
		return server.BadParam("back", "give day or week")
	}
	src, ok := h.Sources.Find(r.PostForm.Get("source"))
	if !ok || !src.Reconciled() {
		return server.BadParam("source", "give a source that has API credentials")
	}
	if err := reconcile.RequestSweep(r.Context(), h.DB, src.ID, h.Now().Add(-reach), reconcile.Manual); err != nil {
		return err
	}
	return server.Redirect(w, r, "/status#reconciliation")
}

func (w wording) standing(src source.Source, status reconcile.Status) pages.StandingView {
	info := src.Provider.Info()
	v := pages.StandingView{Name: src.Name, Provider: info.Title}
	switch {
	case info.CustodyOnly:
		v.Badge = templates.Badge{Text: "Custody only", Tone: templates.Plain}
		v.Advice = "Its events are verified and kept. They are not calls, so there is nothing to reconcile and no board depends on them."
		return v
	case src.Locked != nil:
		v.Badge = templates.Badge{Text: "Locked", Tone: templates.Bad}
		v.Advice = "Its credentials cannot be read, so nothing is fetched. The remedy is at the top of this page."
		return v
	case !src.Reconciled():
		v.Badge = templates.Badge{Text: "No API credentials", Tone: templates.Warn}
		v.Advice = "A webhook that is lost stays lost. Let Callvault read " + info.Title + "’s own record: add API credentials under Settings, Sources, or run"
		v.Command = "callvault source change " + src.Name + info.ExampleAPIFlags()
		return v
	}

	v.CanSweep = true
	v.Facts = []templates.Figure{{Label: "Swept to", Value: "Not yet"}, {Label: "History read back to", Value: "Not yet"}}
	if !status.SweptTo.IsZero() {
		v.Facts[0].Value, v.Facts[0].Note = w.moment(status.SweptTo), templates.Span(w.now.Sub(status.SweptTo))+" ago"
	}
	if !status.BackfilledTo.IsZero() {
		v.Facts[1].Value = format.Day(status.BackfilledTo.In(w.now.Location()), w.now)
		v.Facts[1].Note = templates.Span(w.now.Sub(status.BackfilledTo)) + " ago"
	}
	problem := func(what, text string) {
		if text != "" {
			v.Problems = append(v.Problems, what+" failed: "+text+".")
		}
	}
	problem("The last sweep", status.SweepError)
	problem("The last probe", status.ProbeError)
	problem("The last poll", status.PollError)
	problem("Reading the directory", status.DirectoryError)
	problem("Reading who is free", status.StaffError)
	if status.StaffUnlisted && status.StaffError != "" {
		v.Problems = append(v.Problems, "Until the phone system lists all its staff, its sites show no counts of who is free, and no warnings about them.")
	}
	sub := status.Subscription
	if !src.HasWebhooks() {
		sub, v.Advice = nil, "It has no secret for webhooks, so its live calls are polled in opening hours."
	}
	if sub != nil {
		v.Facts = append(v.Facts, w.subscription(*sub)...)
		problem("Checking the subscription", sub.Error)
	}

	switch {
	case sub != nil && !sub.Active:
		v.Badge = templates.Badge{Text: "No subscription", Tone: templates.Bad}
	case len(v.Problems) > 0:
		v.Badge = templates.Badge{Text: "Failing", Tone: templates.Warn}
	case status.Wanted:
		v.Badge = templates.Badge{Text: "Sweeping", Tone: templates.Busy}
	case status.SweptTo.IsZero():
		v.Badge = templates.Badge{Text: "Starting", Tone: templates.Busy}
	default:
		v.Badge = templates.Badge{Text: "Working", Tone: templates.Good}
	}
	if status.Wanted {
		v.Advice = "A sweep has been asked for. Refresh in a moment to see it under Recent sweeps."
	}
	return v
}

func (w wording) subscription(sub reconcile.Subscription) []templates.Figure {
	state := templates.Figure{Label: "Subscription", Value: "Not delivering", Note: "Checked " + w.moment(sub.CheckedAt)}
	if sub.Active {
		state.Value = "Active"
		if !sub.ExpiresAt.IsZero() {
			state.Note = "Expires " + w.minute(sub.ExpiresAt)
		}
	}
	lapse := templates.Figure{Label: "Last lapse", Value: "None"}
	if !sub.LapsedAt.IsZero() {
		restored := "Not restored yet"
		if !sub.RestoredAt.IsZero() {
			restored = "Restored " + w.moment(sub.RestoredAt)
		}
		lapse.Value, lapse.Note = w.moment(sub.LapsedAt), fmt.Sprintf("%s. Reason: %s", restored, cmp.Or(sub.LapseReason, "none given"))
	}
	return []templates.Figure{state, lapse}
}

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

func (h *Handlers) readSweeps(ctx context.Context, words wording) ([]pages.SweepView, error) {
	sweeps, err := reconcile.RecentSweeps(ctx, h.DB, sweepsRead)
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

func (w wording) sweep(run sweepRun) pages.SweepView {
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
func (w wording) window(from, to time.Time) string {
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
