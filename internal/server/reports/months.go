package reports

// This file draws each site's service level month by month.

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/insight/summary"
	pages "callvault/web/templates/reports"
)

func (h *Handlers) months(ctx context.Context, q query) (*pages.Months, error) {
	table, err := h.summaries().ByMonth(ctx, q.summaryQuestion())
	if err != nil || len(table.Months) < 2 { // One month shows no trend.
		return &pages.Months{}, err
	}
	view := &pages.Months{Hint: fmt.Sprintf("Answered in time, by calendar month. A cross marks a month that missed the %d%% goal, and hatching a known gap.", q.goal)}
	if table.Judged < len(table.Months) {
		view.Hint += " “First to last” leaves out this month, which is not over."
	}
	for _, month := range table.Months {
		label := month.From.Start(time.UTC).Format("Jan 2006")
		if !q.today.After(month.To) {
			label += " so far"
		}
		view.Heads = append(view.Heads, label)
	}
	for _, site := range table.Sites {
		own := q.at(site.Site)
		row := pages.MonthRow{Name: site.Site.Name, URL: own.page(), Trend: change(site.Trend, asPoints, higherBetter)}
		for i := range site.Months {
			month := &site.Months[i]
			row.Cells = append(row.Cells, pages.MonthCell{
				Value:  own.over(table.Months[i]).set(&month.Figures).ServiceLevelLink(),
				Missed: summary.Judge(&month.Figures, q.goal) == summary.Missed, Shaded: month.Troubled,
			})
		}
		view.Rows = append(view.Rows, row)
	}
	return view, nil
}
