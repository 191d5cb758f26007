package imports

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"callvault/internal/call"
	"callvault/internal/ingest/importer"
	"callvault/internal/ingest/layout"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/imports"
)

const previewedCalls = 8

func (h *Handlers) previewPage(w http.ResponseWriter, r *http.Request, d *draft) error {
	if d.Reason != "" {
		return server.Redirect(w, r, draftPath(d.Token))
	}
	return h.drawPreview(w, r, d, nil)
}

func (h *Handlers) drawPreview(w http.ResponseWriter, r *http.Request, d *draft, refused error) error {
	file, err := h.checkDraft(d)
	if err != nil {
		return h.drawChoices(w, r, d, err)
	}
	defer file.Close()
	view := pages.PreviewView{Frame: h.PageFrame(d.viewer, templates.SectionImport, "Preview the calls"), Draft: draftView(d), Revision: d.Revision}
	status, result, err := server.FormResult(refused)
	if err != nil {
		return err
	}
	t := totals{bySite: map[string]int{}}
	for c, err := range file.Calls() {
		if err != nil {
			return err
		}
		if t.add(c, d.directory.Site(c.SiteID)); len(view.Calls) < previewedCalls {
			view.Calls = append(view.Calls, callView(c, d.directory))
		}
	}
	view.Error, view.Count = result.Error, templates.CountOf(t.calls, "call")
	view.Empty, view.Figures, view.Notes = t.calls == 0, t.figures(), t.notes(file.Summary(), d.Mapping)
	if t.calls > 0 {
		view.Days = format.Date(t.first)
		if t.last != t.first {
			view.Days += " to " + format.Date(t.last)
		}
	}
	for _, outcome := range call.Outcomes {
		if n := t.inbound.Count(outcome); n > 0 {
			view.Outcomes = append(view.Outcomes, pages.Share{
				Badge: format.OutcomeBadge(outcome), Calls: templates.Count(n), Share: templates.Percent(report.Ratio(n, t.inbound.Inbound())),
			})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.bySite)) {
		view.Sites = append(view.Sites, pages.Site{Name: name, Calls: t.bySite[name]})
	}
	return server.Render(w, r, status, pages.Preview(view))
}

// totals sums a file's calls as a report would.
type totals struct {
	calls, unassigned int
	inbound           report.Figures
	first, last       practice.Date
	bySite            map[string]int
}

func (t *totals) add(c call.Call, site practice.Site) {
	day := site.Day(c.StartedAt)
	if t.calls == 0 || t.first.After(day) {
		t.first = day
	}
	if t.calls == 0 || day.After(t.last) {
		t.last = day
	}
	if t.calls++; c.Direction == call.Inbound {
		t.inbound.AddCall(c)
	}
	if t.bySite[site.Name]++; c.SiteID == call.Unassigned {
		t.unassigned++
	}
}

func (t *totals) figures() []templates.Figure {
	return []templates.Figure{
		{Label: "Calls to you", Value: templates.Count(t.inbound.Inbound())},
		{Label: "Other calls", Value: templates.Count(int64(t.calls) - t.inbound.Inbound()), Note: "Made by staff"},
		{Label: "Average wait", Value: format.Seconds(t.inbound.MeanWaitS()), Note: "Of answered calls"},
		{Label: "Average talk", Value: format.Seconds(t.inbound.MeanTalkS())},
	}
}

// notes tells of whatever a person would not expect from their choices.
func (t *totals) notes(s importer.Summary, m layout.Mapping) (notes []string) {
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(t.inbound.Answered > 0 && t.inbound.Timed() == 0, "No answered call has a wait, so reports will give no service level for them. If a column has the wait, or the time that it began, go back and choose it.")
	note(!m.Has(layout.Talk) && m.Has(layout.Total) && t.inbound.Talks() > 0 && !m.Has(layout.AnsweredAt), "Talk is taken as the whole call less the wait.")
	note(t.inbound.Answered > 0 && t.inbound.Answered == t.inbound.Inbound(), "Every call to you counts as answered. If the phone system lists missed calls in another file, import that too, or reports will flatter you.")
	note(t.unassigned > 0, fmt.Sprintf("Calls with no site: %s. They go under Unassigned, unless you go back and choose one.", templates.Count(t.unassigned)))
	note(s.Repeated > 0, fmt.Sprintf("Rows that repeat another's call, and count with it: %s.", templates.Count(s.Repeated)))
	note(s.NotCalls > 0, fmt.Sprintf("Rows left out as not calls: %s.", templates.Count(s.NotCalls)))
	return append(notes, importer.Import{Summary: importer.Summary{SkippedSheets: s.SkippedSheets}}.Notes()...)
}

func callView(c call.Call, directory *practice.Directory) pages.Call {
	view := pages.Call{
		When: format.Minute(c.StartedAt, directory.Site(c.SiteID)), Party: format.OtherParty(c, format.PracticeLine(c, directory)),
		Outcome: format.OutcomeBadge(c.Outcome), Wait: format.Seconds(c.WaitS), Talk: format.Seconds(c.TalkS), Agent: c.Agent,
	}
	view.Direction = cmp.Or(map[call.Direction]string{call.Inbound: "In", call.Outbound: "Out"}[c.Direction], "Internal")
	return view
}
