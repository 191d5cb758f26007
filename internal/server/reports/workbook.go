package reports

// This file writes the report as a workbook. Each sheet is one plain table, so that it can be sorted, pivoted or loaded.

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/insight/report"
	"callvault/internal/insight/summary"
	"callvault/internal/platform/table"
	"callvault/internal/practice"
	"callvault/internal/server"
)

func (h *Handlers) apiWorkbook(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	if _, err := server.ReadAPIParams(r, "site", "group", "from", "to", "hours", "period", "against", "goal"); err != nil {
		return err
	}
	return h.workbook(w, r, v)
}

func (h *Handlers) workbook(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	c, err := h.readWhole(r, v)
	if err != nil {
		return err
	}
	q := c.query
	months, err := h.summaries().ByMonth(r.Context(), q.summaryQuestion())
	if err != nil {
		return err
	}

	var body bytes.Buffer
	b := book{table.NewWorkbook(&body)}
	b.summary(c)
	b.totals(c)
	b.league("Regions", c.summary.RegionRows(q.directory))
	b.league("Sites", c.summary.SiteRows())
	b.months(months)
	b.days(c)
	b.halfHours(c)
	b.named("Queues", "Queue", "No queue", c.Queues)
	b.named("People", "Person", "Not known", c.People)
	b.notes(c)
	if err := b.Close(); err != nil {
		return fmt.Errorf("write the report's workbook: %w", err)
	}
	q.sendFile(w, "xlsx", table.WorkbookType, body.Bytes())
	return nil
}

type book struct{ *table.Workbook }

func (b book) row(cells ...[]table.Cell) {
	_ = b.Row(slices.Concat(cells...)...) // Close reports a failure.
}

func cells(all ...table.Cell) []table.Cell { return all }

func dateCell(d practice.Date) table.Cell { return table.Date(d.Start(time.UTC)) }

func standingCell(s report.Standing) table.Cell { return table.Text(standingBadge(s).Text) }

// figureSheet begins a sheet with its own columns, then those of figureCells, then more of its own.
func (b book) figureSheet(name string, first []string, last ...string) {
	figures := []string{
		"Calls", "Answered", hungUp, "Voicemail", "Missed", "Left in menu", "Unknown", "In progress",
		"Answered in time", "Share who hung up", "Average wait (s)", "Average talk (s)",
	}
	var columns []table.Column
	for _, head := range slices.Concat(first, figures, last) {
		columns = append(columns, table.Column{Name: head, Width: 12})
	}
	columns[0].Width = 26
	b.Sheet(name, columns...)
}

// figureCells leaves every cell empty where nothing is known, because zeros would say that nobody rang.
func figureCells(f *report.Figures, standing report.Standing) []table.Cell {
	all := cells(
		table.Int(f.Inbound()), table.Int(f.Answered), table.Int(f.Abandoned), table.Int(f.Voicemail), table.Int(f.Missed),
		table.Int(f.Menu), table.Int(f.Unknown), table.Int(f.InProgress),
		table.Optional(f.ServiceLevel(), table.Percent), table.Optional(f.AbandonRate(), table.Percent),
		table.Optional(f.MeanWaitS(), table.Decimal), table.Optional(f.MeanTalkS(), table.Decimal),
	)
	if standing == report.NoData && f.Inbound() == 0 {
		clear(all)
	}
	return all
}

func (b book) summary(c comparison) {
	b.Sheet("Summary", table.Column{Name: "Question", Width: 30}, table.Column{Name: "Answer", Width: 150})
	say := func(question, answer string) { b.row(cells(table.Text(question), table.Text(answer))) }
	say("Report", c.query.title()+", against "+c.before.Dates.String())
	say("Sites and hours", c.query.where()+", "+c.query.hours())
	for _, f := range c.summary.Findings() {
		say(f.Heading, f.Text.String())
	}
	if text := c.summary.LeftOutText(); text != nil {
		say("Left out", text.String())
	}
}

func (b book) totals(c comparison) {
	more := []string{"Half within (s)", "9 in 10 within (s)", "Left out", "Different callers", "Never got through", "Of those, rung back", "Times that a call was owed"}
	for _, outcome := range []string{"Answered", hungUp} {
		for _, band := range report.BandNames {
			more = append(more, outcome+": "+band)
		}
	}
	b.figureSheet("Totals", []string{"Period", "From", "To", "Data"}, more...)
	for i, p := range []period{c.period, c.before} {
		rungBack := table.Int(p.reach.RungBack)
		if p.reach.Tracing != summary.Traced {
			rungBack = table.Cell{}
		}
		rest := cells(
			table.Optional(p.MedianWaitS, table.Int), table.Optional(p.P90WaitS, table.Int), table.Int(p.LeftOut),
			table.Int(p.reach.Callers), table.Int(p.reach.Unreached), rungBack, table.Int(p.callbacks.Owed),
		)
		for _, n := range slices.Concat(p.AnsweredBands[:], p.AbandonedBands[:]) {
			rest = append(rest, table.Int(n))
		}
		if !p.HasData() {
			rest = nil
		}
		b.row(cells(table.Text([]string{"This period", "Before"}[i]), dateCell(p.Dates.From), dateCell(p.Elapsed().To), standingCell(p.Standing())),
			figureCells(&p.Figures, p.Standing()), rest)
	}
}

func (b book) league(name string, rows []summary.Row) {
	b.figureSheet(name, []string{"Name", "Region", "Target", "Goal", "Data"}, "Answered in time before", "Change (points)", "Left out")
	for _, r := range rows {
		leftOut := table.Int(r.LeftOut)
		if r.Unknown() && r.LeftOut == 0 {
			leftOut = table.Cell{}
		}
		b.row(cells(table.Text(r.Name), table.Text(r.Region.Name), table.Text(r.Target), table.Text(r.Verdict.String()), standingCell(r.Standing)),
			figureCells(&r.Figures, r.Standing),
			cells(table.Optional(r.Before.ServiceLevel(), table.Percent), table.Optional(r.Change, func(by float64) table.Cell { return table.Int(int(by)) }), leftOut))
	}
}

func (b book) months(t summary.MonthTable) {
	b.figureSheet("Sites by month", []string{"Site", "Month", "Data"})
	for _, site := range t.Sites {
		for i, month := range site.Months {
			b.row(cells(table.Text(site.Site.Name), dateCell(t.Months[i].From), standingCell(month.Standing)), figureCells(&month.Figures, month.Standing))
		}
	}
}

func (b book) days(c comparison) {
	b.figureSheet("Days", []string{"Date", "Weekday", "Data"}, "Notes")
	for day, last := c.Dates.From, c.Elapsed().To; !day.After(last); day = day.AddDays(1) {
		one := report.Dates{From: day, To: day}
		tally := c.Over(one)
		b.row(cells(dateCell(day), table.Text(day.Weekday().String()), standingCell(tally.Standing)),
			figureCells(&tally.Figures, tally.Standing), cells(table.Text(c.dayNotesOver(one))))
	}
}

func (b book) halfHours(c comparison) {
	b.figureSheet("Half hours", []string{"Weekday", "From"}, "Calls on an average day")
	for _, day := range practice.Week {
		for i, slot := range c.week[day] {
			if slot.Inbound() > 0 {
				b.row(cells(table.Text(day.String()), table.Clock(time.Duration(i)*report.HalfHour)),
					figureCells(&slot.Figures, c.Standing()), cells(table.Optional(slot.Typical, table.Decimal)))
			}
		}
	}
}

func (b book) named(sheet, head, unnamed string, all []report.Named) {
	b.figureSheet(sheet, []string{head})
	for _, one := range all {
		b.row(cells(table.Text(cmp.Or(one.Name, unnamed))), figureCells(&one.Figures, report.Provisional))
	}
}

func (b book) notes(c comparison) {
	b.Sheet("Notes", table.Column{Name: "Kind", Width: 14}, table.Column{Name: "Date", Width: 12}, table.Column{Name: "Where", Width: 26}, table.Column{Name: "Note", Width: 120})
	note := func(kind string, day table.Cell, where, text string) {
		b.row(cells(table.Text(kind), day, table.Text(where), table.Text(text)))
	}
	for _, n := range c.dayNotes {
		note("Note on a day", dateCell(n.Day), c.query.directory.Site(n.SiteID).Name, n.Text)
	}
	for _, i := range c.Coverage.Incidents {
		note("Incident", dateCell(i.Sites[0].Day(i.From)), i.Where(), i.Note())
	}
	for _, closure := range c.Closures() {
		note("Closure", dateCell(closure.First), closure.Where(), closure.When()+". "+closure.What())
	}
	for _, text := range slices.Concat(c.summary.Cautions(), c.summary.Notes()) {
		note("Figures", table.Cell{}, "", text)
	}
	for _, d := range c.query.definitions(c.summary.Question.Range, tabs[0].terms) {
		note("Definition", table.Cell{}, "", d.Term+": "+d.Meaning)
	}
}
