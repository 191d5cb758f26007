package reports

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/insight/report"
	"callvault/internal/insight/summary"
	"callvault/internal/platform/table"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/calls"
)

// exportColumns is one set for every row, so that a spreadsheet can filter and pivot by `section`.
var exportColumns = []string{
	"section", "name", "from", "to", "data", "note",
	"inbound", "answered", "abandoned", "voicemail", "missed", "menu", "unknown", "in_progress",
	"service_level", "abandon_rate", "mean_wait_s", "mean_talk_s", "wait_unknown",
	"answered_under_1_min", "answered_1_to_2_min", "answered_2_to_5_min", "answered_5_min_or_more",
	"abandoned_under_1_min", "abandoned_1_to_2_min", "abandoned_2_to_5_min", "abandoned_5_min_or_more",
	"median_wait_s", "p90_wait_s", "callers", "unreached_callers", "owed_callbacks", "median_callback_s", "p90_callback_s",
	"typical_calls", "staff_needed", "left_out",
}

// exportRow is cells by column. Those left out are empty.
type exportRow map[string]string

func (h *Handlers) export(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	c, err := h.readWhole(r, v)
	if err != nil {
		return err
	}
	var body bytes.Buffer
	out := table.NewWriter(&body, exportColumns)
	for _, row := range c.exportRows() {
		line := make([]string, len(exportColumns))
		for i, column := range exportColumns {
			line[i] = row[column]
		}
		_ = out.Write(line) // Close reports a failure.
	}
	if err := out.Close(); err != nil {
		return fmt.Errorf("write the report: %w", err)
	}
	c.query.sendFile(w, "csv", "text/csv; charset=utf-8", body.Bytes())
	return nil
}

func (q query) sendFile(w http.ResponseWriter, extension, contentType string, body []byte) {
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="report-%s-to-%s.%s"`, q.From, q.elapsed().To, extension))
	server.Send(w, http.StatusOK, contentType, body)
}

func (c comparison) exportRows() []exportRow {
	days, standing := c.query.elapsed(), c.Standing()
	rows := []exportRow{c.totalRow("total", c.before), c.before.totalRow("before", c.period)}
	for _, i := range c.Coverage.Incidents {
		site := i.Sites[0]
		rows = append(rows, exportRow{
			"section": "incident", "name": i.Where(), "from": site.Day(i.From).String(), "to": site.Day(i.To.Add(-1)).String(),
			"data": string(i.Effect), "note": i.Note(),
		})
	}
	rows = append(rows, c.noteRows()...)
	rows = append(append(rows, c.leftOutRow()), c.dayNoteRows()...)
	rows = append(rows, c.regionRows()...)
	for i, s := range c.Sites {
		if coverage := c.Coverage.Sites[i]; summary.Listed(coverage, s.Inbound() > 0) {
			rows = append(rows, figuresRow("site", s.Site.Name, days, coverage.Worst(), &s.Figures).noting(coverage.Troubled()))
		}
	}
	for _, queue := range c.Queues {
		rows = append(rows, figuresRow("queue", queue.Name, days, standing, &queue.Figures))
	}
	for _, person := range c.People {
		rows = append(rows, figuresRow("person", person.Name, days, standing, &person.Figures))
	}
	for day := days.From; !day.After(days.To); day = day.AddDays(1) {
		one := report.Dates{From: day, To: day}
		tally := c.Over(one)
		rows = append(rows, figuresRow("day", day.Weekday().String(), one, tally.Standing, &tally.Figures).noting(tally.Troubled))
	}
	for _, day := range practice.Week {
		for i, slot := range c.week[day] {
			if slot.Inbound() == 0 && !slot.Troubled {
				continue
			}
			row := figuresRow("half_hour", day.String()+" "+summary.ClockTime(i), days, standing, &slot.Figures).noting(slot.Troubled)
			row["data"], row["typical_calls"], row["staff_needed"] = "", numberCell(slot.Typical), numberCell(slot.Staff)
			if slot.Short {
				row["note"] += " It left a site with no time to average, so typical_calls and staff_needed are too low."
			}
			rows = append(rows, row)
		}
	}
	return append(rows, exportRow{"section": "note", "name": "Staff needed", "note": "Staff needed " + staffAssumptions(c.query.goal)})
}

func (p period) totalRow(section string, other period) exportRow {
	q := p.query
	row := figuresRow(section, q.where()+", "+q.hours(), q.elapsed(), p.Standing(), &p.Figures)
	if row["note"] = strings.TrimSpace(summary.StandingWords[p.Standing()] + ". " + summary.LackNote(p.Period, other.Period)); p.HasData() {
		row["median_wait_s"], row["p90_wait_s"] = numberCell(p.MedianWaitS), numberCell(p.P90WaitS)
		row["callers"], row["unreached_callers"] = numberCell(&p.reach.Callers), numberCell(&p.reach.Unreached)
	}
	if d := p.callbacks; p.HasData() {
		row["owed_callbacks"], row["median_callback_s"], row["p90_callback_s"] = numberCell(&d.Owed), numberCell(d.MedianS), numberCell(d.P90S)
	}
	return row
}

func figuresRow(section, name string, d report.Dates, standing report.Standing, f *report.Figures) exportRow {
	row := exportRow{"section": section, "name": name, "from": d.From.String(), "to": d.To.String(), "data": string(standing)}
	if standing == report.NoData && f.Inbound() == 0 {
		return row
	}
	row["inbound"], row["wait_unknown"] = numberCell(new(f.Inbound())), numberCell(&f.WaitUnknown)
	if !slices.Contains([]string{"queue", "person", "half_hour"}, section) {
		row["left_out"] = numberCell(&f.LeftOut)
	}
	for _, outcome := range calls.FilterOutcomes {
		row[string(outcome)] = numberCell(new(f.Count(outcome)))
	}
	row["service_level"], row["abandon_rate"] = numberCell(f.ServiceLevel()), numberCell(f.AbandonRate())
	row["mean_wait_s"], row["mean_talk_s"] = numberCell(f.MeanWaitS()), numberCell(f.MeanTalkS())
	for i, band := range []string{"under_1_min", "1_to_2_min", "2_to_5_min", "5_min_or_more"} {
		row["answered_"+band], row["abandoned_"+band] = numberCell(&f.AnsweredBands[i]), numberCell(&f.AbandonedBands[i])
	}
	return row
}

func (row exportRow) noting(troubled bool) exportRow {
	if troubled {
		row["note"] = "An incident or a gap fell in this time."
	}
	return row
}

func numberCell[N int | int32 | int64 | float64](n *N) string {
	if n == nil {
		return ""
	}
	return strconv.FormatFloat(float64(*n), 'f', -1, 64)
}
