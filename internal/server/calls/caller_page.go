package calls

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/google/uuid"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/caller"
	"callvault/internal/insight/report"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice/patient"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/calls"
)

// The most calls of one caller on a page, and in a complaint file.
const (
	callerPerPage = 200
	callerPerFile = 2000
)

func (h *CallerHandlers) page(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := h.readCallerQuery(r, v)
	if q.params.Get("number") != "" {
		return h.find(w, r, v) // Someone wrote it into the address, where it must not stay.
	}
	if err != nil {
		return h.askForNumber(w, r, q, err)
	}
	cursor, err := report.ParseCursor(q.params.Get("cursor"))
	if err != nil {
		return refusal.Invalid("The link to this page is damaged. Open the caller again.")
	}
	view, history, err := h.callerView(r, q, cursor, callerPerPage)
	if err != nil {
		return err
	}
	if view.Patients, err = h.listedPatients(r.Context(), q); err != nil {
		return err
	}
	view.Frame = h.PageFrame(v, templates.SectionCalls, "One caller")
	view.Form = q.form()
	view.PrintURL, view.ExportURL = q.address.At("/caller/print"), q.address.With("from").With("to").At("/caller/export")
	if !cursor.IsZero() {
		view.NewestURL = q.address.At("/caller")
	}
	if !history.Next.IsZero() {
		view.OlderURL = q.address.With("cursor", history.Next.String()).At("/caller")
	}
	return server.Render(w, r, http.StatusOK, pages.Caller(view))
}

// complaintFile leaves out the listed names, since it may go to one member of a household.
func (h *CallerHandlers) complaintFile(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := h.readCallerQuery(r, v)
	if err != nil {
		return h.askForNumber(w, r, q, err)
	}
	view, _, err := h.callerView(r, q, report.Cursor{}, callerPerFile)
	if err != nil {
		return err
	}
	view.Frame, view.BackURL = h.PageFrame(v, templates.SectionCalls, "Record of phone calls"), q.address.At("/caller")
	return server.Render(w, r, http.StatusOK, pages.ComplaintFile(view))
}

func (h *CallerHandlers) callerView(r *http.Request, q callerQuery, after report.Cursor, limit int32) (view pages.CallerView, history caller.History, err error) {
	ctx := r.Context()
	if history, err = h.Callers.Read(ctx, q.Query, after, limit); err != nil {
		return view, history, err
	}
	if err := h.auditCaller(r, q.Query, history, q.openedBy); err != nil {
		return view, history, err
	}
	totals, err := h.Callers.Count(ctx, q.Query)
	if err != nil {
		return view, history, err
	}
	words, err := h.entryWords(ctx, q.directory)
	if err != nil {
		return view, history, err
	}
	view = pages.CallerView{Number: q.spelled(), Period: q.period(), Figures: callerFigures(totals), Days: words.days(history.Entries())}
	if totals.Later {
		view.LaterURL = q.address.With("to").At("/caller")
	}
	switch total := totals.Inbound.Total() + totals.Outbound.Total(); {
	case history.ActionsCut:
		view.Partial = fmt.Sprintf("Only the latest %s things that staff did are listed. Choose a shorter period to see the others.", templates.Count(caller.ActionLimit))
	case !after.IsZero():
		view.Partial = fmt.Sprintf("Only %s of this period’s %s calls are listed here.", templates.Count(len(history.Calls)), templates.Count(total))
	case !history.Whole():
		view.Partial = fmt.Sprintf("Only the latest %s of this period’s %s calls are listed here. Choose a shorter period to see the others.",
			templates.Count(len(history.Calls)), templates.Count(total))
	}
	if err := h.addMarks(ctx, q, &view); err != nil {
		return view, history, err
	}
	view.Statement, err = h.statement(ctx, q)
	return view, history, err
}

func callerFigures(t caller.Totals) []templates.Figure {
	unreached := t.Inbound[call.Abandoned] + t.Inbound[call.Missed] + t.Inbound[call.Voicemail]
	figures := []templates.Figure{
		{Label: "Calls from this number", Value: templates.Count(t.Inbound.Total())},
		{Label: "Answered", Value: templates.Count(t.Inbound[call.Answered])},
		{Label: "Did not get through", Value: templates.Count(unreached)},
	}
	if rest := t.Inbound.Total() - t.Inbound[call.Answered] - unreached; rest > 0 {
		figures = append(figures, templates.Figure{Label: "Left in menu, or not known", Value: templates.Count(rest)})
	}
	return append(figures, templates.Figure{Label: "Calls to this number", Value: templates.Count(t.Outbound.Total())})
}

// listedPatients names nobody unless the viewer's sites have dealt with the number, or any number could be looked up in the list.
func (h *CallerHandlers) listedPatients(ctx context.Context, q callerQuery) ([]patient.Patient, error) {
	if known, err := h.Callers.AnyCall(ctx, q.Query); err != nil || known == uuid.Nil {
		return nil, err
	}
	matches, err := patient.Lookup(ctx, h.DB, q.Number)
	return matches.For(q.Number, q.viewer.Scope), err
}

func (q callerQuery) form() pages.CallerForm {
	form := pages.CallerForm{From: q.address.get("from"), To: q.address.get("to"), Typed: q.typed, Length: searchLength}
	if q.Number != "" {
		form.Call, form.Search = q.address.get("call"), q.address.get("search")
	}
	return form
}

// askForNumber answers an address that gives no caller or no period with the form, and what
// to change. It returns any other error as it is.
func (h *CallerHandlers) askForNumber(w http.ResponseWriter, r *http.Request, q callerQuery, refused error) error {
	if q.directory == nil {
		return refused
	}
	p := server.ProblemOf(refused)
	status := p.Status
	view := pages.CallerSearchView{Frame: h.PageFrame(q.viewer, templates.SectionCalls, "One caller"), Form: q.form()}
	switch {
	case errors.Is(refused, errNoCaller):
		status = http.StatusOK
	case errors.Is(refused, errSearchEnded):
		view.Result.Error = p.Detail
	case errors.Is(refused, report.ErrDatesReversed):
		view.Result.Error = "Choose a From date that is on or before the To date."
	case errors.Is(refused, caller.ErrNotWhole):
		view.Result.Error = "Type one whole phone number, with its area code. To search by its last digits, use Calls."
	case errors.Is(refused, caller.ErrNoCountry):
		view.Result.Error = "Type the number with a + and its country code."
	default:
		return refused
	}
	return server.Render(w, r, status, pages.CallerSearch(view))
}
