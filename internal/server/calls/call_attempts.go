package calls

import (
	"fmt"
	"net/http"
	"slices"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/calls"
)

const attemptsShown = 12

// attempts lists the calls from and to the person at the other end of c, as far as the viewer may see them.
func (h *Handlers) attempts(r *http.Request, v auth.Viewer, c call.Call, directory *practice.Directory) (pages.Attempts, error) {
	var view pages.Attempts
	f := report.Filter{Party: c.From}
	if c.Direction == call.Outbound {
		f.Party = c.To
	}
	if f.Party == "" || c.Direction == call.Internal {
		return view, nil
	}
	var err error
	if f.Range, err = (server.Params{}).CallRange(directory, v); err != nil {
		return view, err
	}
	matches, err := h.Reports.Count(r.Context(), f)
	if err != nil {
		return view, err
	}
	page, err := h.Reports.Calls(r.Context(), f, report.Cursor{}, attemptsShown)
	if err == nil && !slices.ContainsFunc(page.Calls, func(other report.Record) bool { return other.ID == c.ID }) {
		// Around an old call, what came next matters more than what came last.
		f.To = directory.Site(c.SiteID).Day(c.StartedAt).AddDays(1)
		page, err = h.Reports.Calls(r.Context(), f, report.Cursor{}, attemptsShown)
	}
	if err != nil {
		return view, err
	}

	view.Summary = attemptsSummary(matches.Total(), len(page.Calls), f.TodayOnly)
	for _, other := range page.Calls {
		row := callRow(other.Call, directory, h.Now())
		row.Current = other.ID == c.ID
		view.Rows = append(view.Rows, row)
	}
	if phone.IsNumber(f.Party) && matches.Total() > 1 {
		sealed, err := h.sealSearch(r, f.Party)
		if err != nil {
			return view, err
		}
		view.AllURL = Address{"search": {sealed}}.page()
	}
	return view, nil
}

func attemptsSummary(total int64, shown int, todayOnly bool) string {
	where := "at your sites"
	if todayOnly {
		where += " today"
	}
	switch {
	case total == 1:
		return "This is the only one " + where + "."
	case total > int64(shown):
		return fmt.Sprintf("%d of %s calls %s, newest first.", shown, templates.Count(total), where)
	default:
		return fmt.Sprintf("%d calls %s, newest first.", total, where)
	}
}
