package rota

import (
	"fmt"
	"math"
	"slices"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/insight/rota"
	"callvault/web/templates"
	pages "callvault/web/templates/rota"
)

func (q query) siteView(r *rota.Rota) *pages.Site {
	s := r.Summary()
	t := totals(s)
	view := &pages.Site{Notes: notes(r), Accuracy: accuracy(r), Basis: "From the calls of " + r.From.String(), Figures: []templates.Figure{
		{Label: "Calls expected", Value: t.Calls, Note: "In opening hours"},
		{Label: "Staff hours needed", Value: t.StaffHours, Note: fmt.Sprintf("To answer %s%% within %d s", q.goal, r.Site.TermsOn(r.Days[6].Date).TargetS)},
		{Label: "Busiest half hour", Value: t.Busiest},
		{Label: "Half hours short of staff", Value: t.ShortHalfHours, Note: "If staffed as in recent weeks"},
	}}
	if t.PeakStaff != "" {
		view.Figures[2].Note = "Staff needed: " + t.PeakStaff
	}
	view.Days, view.Rows = grid(r)
	for _, c := range slices.Backward(r.Checks) {
		view.Checks = append(view.Checks, pages.Check{
			Week: weekFrom(c.Monday).String(), Calls: templates.Count(c.Calls), Forecast: percent(c.Error()), LastWeek: percent(c.LastWeekError()),
		})
	}
	return view
}

// percent rounds as the sentence above the table does.
func percent(share float64) string { return fmt.Sprintf("%.0f%%", math.Round(share*100)) }

// grid has a column for each day that is open or has a closure, and a row for each half hour in which any is open.
func grid(r *rota.Rota) (headings []string, rows []pages.Row) {
	var days []*rota.Day
	for d := range r.Days {
		day := &r.Days[d]
		if slices.ContainsFunc(day.Slots[:], func(s rota.Slot) bool { return s.Open }) || len(r.Site.ClosuresIn(day.Date, day.Date)) > 0 {
			days, headings = append(days, day), append(headings, day.Date.Start(time.UTC).Format("Mon 2 Jan"))
		}
	}
	for i := range report.HalfHours {
		if !slices.ContainsFunc(days, func(d *rota.Day) bool { return d.Slots[i].Open }) {
			continue
		}
		row := pages.Row{Time: clock(rota.When{Date: r.Days[0].Date, HalfHour: i}).Format("15:04")}
		for _, day := range days {
			slot := day.Slots[i]
			row.Cells = append(row.Cells, pages.Cell{Open: slot.Open, Short: slot.Short, Calls: whole(slot.Calls), Needed: people(slot.Needed), Had: whole(slot.Answering)})
		}
		rows = append(rows, row)
	}
	return headings, rows
}
