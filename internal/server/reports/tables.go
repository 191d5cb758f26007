package reports

import (
	"cmp"
	"slices"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

// namesShown is how many queues or people the page lists. The export has them all.
const namesShown = 60

func (c comparison) figureTable(id, title, first string) pages.Table {
	t := pages.Table{ID: id, Title: title, Heads: slices.Concat([]string{first}, figureHeads)}
	if c.Inbound() > c.Offered() { // The columns would seem not to add up.
		t.Hint = "Calls also counts those left in the menu, in progress or with an unknown outcome"
	}
	return t
}

// standingRow draws dashes where there is no data, because zeros would say that nobody rang.
func (q query) standingRow(name string, f *report.Figures, standing report.Standing, troubled bool) pages.Row {
	row := pages.Row{Name: name, URL: q.page(), Values: figureValues(q.set(f)), Standing: standingBadge(standing), Shaded: troubled}
	if standing == report.NoData && f.Inbound() == 0 {
		clear(row.Values)
	}
	return row
}

func (c comparison) byDay() pages.Table {
	steps, unit := c.query.elapsed().Steps()
	t := c.figureTable("days", "By "+unit, "Date")
	for _, d := range steps {
		tally := c.Over(d)
		t.Rows = append(t.Rows, c.query.over(d).standingRow(c.query.short(d), &tally.Figures, tally.Standing, tally.Troubled))
	}
	return t
}

func (c comparison) byQueue() pages.Table {
	t := c.figureTable("queues", "By queue", "Queue")
	for _, queue := range busiest(c.Queues, &t) {
		calls := c.query.set(&queue.Figures, "queue_name", cmp.Or(queue.Key, report.Unnamed))
		t.Rows = append(t.Rows, pages.Row{Name: cmp.Or(queue.Name, "No queue"), Values: figureValues(calls)})
	}
	return t
}

func (c comparison) byPerson() pages.Table {
	t := pages.Table{
		ID: "people", Title: "By person", Hint: "Inbound calls that each answered",
		Heads: []string{"Taken by", "Answered", "Share", "Average wait", "Average talk", "Total talk"},
	}
	for _, person := range busiest(c.People, &t) {
		calls := c.query.set(&person.Figures, "agent_name", cmp.Or(person.Key, report.Unnamed))
		answered := calls.Outcome(call.Answered)
		t.Rows = append(t.Rows, pages.Row{Name: cmp.Or(person.Name, "Not known"), Values: []templates.Value{
			answered, shareValue(answered, person.Answered, c.Answered, templates.Vague),
			calls.Wait(format.Seconds(person.MeanWaitS())), calls.Talk(person.MeanTalkS()), calls.Talk(person.TalkS()),
		}})
	}
	return t
}

// busiest returns as many as the table shows, and has it say so if that is not all.
func busiest(all []report.Named, t *pages.Table) []report.Named {
	if len(all) <= namesShown {
		return all
	}
	t.Foot = "The busiest " + templates.Count(namesShown) + " of " + templates.Count(len(all)) + ". Choose fewer sites, or download the workbook, to see the rest."
	return all[:namesShown]
}
