package inspector

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/replay"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/inspector"
)

const (
	replaysListed  = 20
	changesPerPage = 25
)

var effectBadges = map[replay.Effect]templates.Badge{
	replay.Added:   {Text: "Would be added", Tone: templates.Good},
	replay.Changed: {Text: "Would change", Tone: templates.Busy},
	replay.Removed: {Text: "Would be removed", Tone: templates.Warn},
	"":             {Text: "No longer differs", Tone: templates.Plain},
}

func replayPath(run replay.Run) string { return fmt.Sprint("/vault/replay/", run.ID) }

func (h *Handlers) replaysPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := h.readQuery(r)
	if err != nil {
		return err
	}
	return h.drawReplays(w, r, v, q, nil)
}

func (h *Handlers) drawReplays(w http.ResponseWriter, r *http.Request, v auth.Viewer, q query, refused error) error {
	status, result, err := server.FormResult(refused)
	if err != nil {
		return err
	}
	runs, err := h.Replays.Recent(r.Context(), replaysListed)
	if err != nil {
		return err
	}
	view := pages.ReplaysView{Frame: h.PageFrame(v, templates.SectionVault, "Replay"), Range: q.form(), Result: result}
	for _, run := range runs {
		view.Runs = append(view.Runs, q.replayRow(run))
	}
	return server.Render(w, r, status, pages.Replays(view))
}

// replayStart makes a dry run unless the form says outright to replay.
func (h *Handlers) replayStart(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := h.readQuery(r)
	if err != nil {
		return err
	}
	chosen, err := q.replay()
	if err != nil {
		return h.drawReplays(w, r, v, q, err)
	}
	run, err := h.Replays.Start(r.Context(), chosen, q.Get("do") != "replay", v.Name)
	if err != nil {
		return h.drawReplays(w, r, v, q, err)
	}
	row := q.replayRow(run)
	server.AuditDetail(r, row.Title+": "+row.Range)
	return server.Redirect(w, r, row.URL)
}

func (h *Handlers) replayInPath(r *http.Request) (replay.Run, error) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return replay.Run{}, server.ErrNotFound
	}
	return h.Replays.Get(r.Context(), id)
}

func (h *Handlers) replayStop(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	run, err := h.replayInPath(r)
	if err != nil {
		return err
	}
	if err := h.Replays.Stop(r.Context(), run.ID, v.Name); err != nil {
		return err
	}
	return server.Redirect(w, r, replayPath(run))
}

func (h *Handlers) replayPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	run, view, err := h.replayView(r, v)
	if err != nil {
		return err
	}
	if run.DryRun && run.Ended() {
		return server.Redirect(w, r, replayPath(run)+"/changes")
	}
	// A refresh takes the keyboard's place on the page, so it can be turned off.
	if view.Refreshes = !run.Ended() && !r.URL.Query().Has("still"); view.Refreshes {
		w.Header().Set("Refresh", "2")
	}
	return server.Render(w, r, http.StatusOK, pages.Replay(view))
}

func (h *Handlers) replayChanges(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	run, view, err := h.replayView(r, v)
	if err != nil {
		return err
	}
	if !run.DryRun || !run.Ended() {
		return server.Redirect(w, r, replayPath(run))
	}
	var skip uint64
	if text := r.URL.Query().Get("skip"); text != "" {
		if skip, err = strconv.ParseUint(text, 10, 30); err != nil {
			return server.BadParam("skip", "give a whole number of calls")
		}
	}
	tally, err := h.Replays.Tally(r.Context(), run)
	if err != nil {
		return err
	}
	differences, err := h.Replays.Differences(r.Context(), run, int32(skip), changesPerPage)
	if err != nil {
		return err
	}
	server.AuditDetail(r, view.Title+": "+view.Range)
	view.Found = findingsView(tally, differences)
	if skip > 0 {
		view.Found.NewestURL = r.URL.Path
	}
	if next := int64(skip) + changesPerPage; next < tally.Total() {
		view.Found.OlderURL = fmt.Sprint(r.URL.Path, "?skip=", next)
	}
	return server.Render(w, r, http.StatusOK, pages.Replay(view))
}

func (h *Handlers) replayView(r *http.Request, v auth.Viewer) (replay.Run, pages.ReplayView, error) {
	run, err := h.replayInPath(r)
	if err != nil {
		return run, pages.ReplayView{}, err
	}
	q, err := h.readQuery(r)
	if err != nil {
		return run, pages.ReplayView{}, err
	}
	view := pages.ReplayView{
		ReplayRow: q.replayRow(run), DryRun: run.DryRun, Ended: run.Ended(), StoppedBy: run.StoppedBy,
		Percent: run.Percent(), Failed: run.Failed, Pruned: run.Pruned, Chosen: url.Values{"source": {q.sourceName(run.SourceID)}},
		Idle: !run.Ended() && run.Events == 0 && h.Now().Sub(run.StartedAt) > 15*time.Second,
	}
	for name, t := range map[string]time.Time{"from": run.Since, "until": run.Until} {
		if !t.IsZero() {
			view.Chosen.Set(name, t.UTC().Format(time.RFC3339Nano))
		}
	}
	view.Frame = h.PageFrame(v, templates.SectionVault, view.Title)
	return run, view, nil
}

func findingsView(tally replay.Tally, differences []replay.Difference) *pages.FindingsView {
	view := &pages.FindingsView{
		Total: tally.Total(), Changed: tally.Calls[replay.Changed], Added: tally.Calls[replay.Added], Removed: tally.Calls[replay.Removed],
	}
	for field, calls := range tally.Fields {
		view.Fields = append(view.Fields, templates.Figure{Label: field, Value: templates.Count(calls)})
	}
	for _, d := range differences {
		found := pages.FoundCall{ProviderID: d.ProviderCallID, Effect: effectBadges[d.Effect]}
		if !d.StartedAt.IsZero() {
			found.Lede = d.Site.Name + " · " + d.StartedAt.In(d.Site.Zone).Format("2 Jan 2006 at 15:04")
			if d.Effect != replay.Added {
				found.URL = "/calls/" + d.CallID.String()
			}
		}
		for _, c := range d.Changes {
			found.Changes = append(found.Changes, templates.Change{Label: c.Field, Before: c.Before, After: c.After})
		}
		view.Calls = append(view.Calls, found)
	}
	return view
}

func (q query) sourceName(id int32) string {
	for _, source := range q.sources {
		if source.ID == id {
			return source.Name
		}
	}
	return ""
}

func (q query) replayRow(run replay.Run) pages.ReplayRow {
	row := pages.ReplayRow{
		URL: replayPath(run), Title: fmt.Sprint("Replay ", run.ID), Range: "All events", Events: run.Events,
		When: q.spell(run.StartedAt), By: run.StartedBy, State: templates.Badge{Text: "Finished", Tone: templates.Good},
	}
	if run.DryRun {
		row.Title = fmt.Sprint("Dry run ", run.ID)
	}
	if run.DeadOnly {
		row.Range = "Dead events"
	}
	if run.SourceID != 0 {
		row.Range += " of " + q.sourceName(run.SourceID)
	}
	if !run.Since.IsZero() {
		row.Range += " from " + q.spell(run.Since)
	}
	if !run.Until.IsZero() {
		row.Range += " until " + q.spell(run.Until)
	}
	if run.StoppedBy != "" {
		row.State = templates.Badge{Text: "Stopped", Tone: templates.Warn}
	} else if !run.Ended() {
		row.State = format.InProgressBadge
	}
	return row
}
