package rota

import (
	"bytes"
	"fmt"
	"net/http"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/insight/rota"
	"callvault/internal/platform/table"
	"callvault/internal/server"
)

var siteColumn = table.Column{Name: "Site", Width: 24}

// workbook sends every chosen site's half hours. Workbook.Close reports a failure of any row.
func (h *Handlers) workbook(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := h.readQuery(r, v)
	if err != nil {
		return err
	}
	rotas, err := h.Planner.Plan(r.Context(), q.sites, q.Request)
	if err != nil {
		return err
	}
	var body bytes.Buffer
	book := table.NewWorkbook(&body)
	writeHalfHours(book, rotas)
	writeChecks(book, rotas)
	q.writeNotes(book, rotas)
	if err := book.Close(); err != nil {
		return fmt.Errorf("write the rota: %w", err)
	}
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="rota-%s.xlsx"`, q.Monday))
	server.Send(w, http.StatusOK, table.WorkbookType, body.Bytes())
	return nil
}

func writeHalfHours(book *table.Workbook, rotas []*rota.Rota) {
	book.Sheet("Rota", []table.Column{
		siteColumn, {Name: "Date", Width: 12}, {Name: "Day", Width: 12}, {Name: "From", Width: 8}, {Name: "Calls expected"}, {Name: "Staff needed"},
		{Name: "Staff you had"}, {Name: "Answered within target"}, {Name: "Weeks used"}, {Name: "Note", Width: 20},
	}...)
	for _, r := range rotas {
		for when, slot := range r.OpenSlots() {
			note := ""
			if slot.Short {
				note = "Short"
			} else if slot.Calls == nil {
				note = "Too little history"
			}
			_ = book.Row(
				table.Text(r.Site.Name), table.Date(clock(when)), table.Text(when.Date.Weekday().String()), table.Clock(when.SinceMidnight()),
				table.Optional(slot.Calls, table.Decimal), table.Optional(slot.Needed, table.Int[int]), table.Optional(slot.Answering, table.Decimal),
				table.Optional(slot.ServiceLevel, table.Percent), table.Int(slot.Weeks), table.Text(note),
			)
		}
	}
}

func writeChecks(book *table.Workbook, rotas []*rota.Rota) {
	book.Sheet("Past weeks", []table.Column{
		siteColumn, {Name: "Week beginning"}, {Name: "Half hours compared"}, {Name: "Calls", Width: 10}, {Name: "Forecast out by"}, {Name: "Same as last week out by"},
	}...)
	for _, r := range rotas {
		for _, c := range r.Checks {
			_ = book.Row(table.Text(r.Site.Name), table.Date(c.Monday.Start(time.UTC)), table.Int(c.HalfHours), table.Int(c.Calls), table.Percent(c.Error()), table.Percent(c.LastWeekError()))
		}
	}
}

func (q query) writeNotes(book *table.Workbook, rotas []*rota.Rota) {
	book.Sheet("Notes", table.Column{Name: "About", Width: 24}, table.Column{Name: "Note", Width: 160})
	add := func(about, note string) { _ = book.Row(table.Text(about), table.Text(note)) }
	add("Goal", fmt.Sprintf("To answer %s%% of calls within each site’s target. An empty cell is not known.", q.goal))
	for _, d := range definitions {
		add(d.Term, d.Meaning)
	}
	for _, r := range rotas {
		for _, note := range append(notes(r), accuracy(r)) {
			add(r.Site.Name, note)
		}
	}
}
