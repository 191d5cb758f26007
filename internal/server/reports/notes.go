package reports

import (
	"slices"
	"strings"

	"callvault/internal/server/format"
)

// figureNotes tells what in the sites' settings, or in the waits that are known, bears on the figures.
func (c comparison) figureNotes() []string {
	q := c.query
	in := q.question(q.Dates).Range
	if c.before.HasData() {
		in.From = c.before.query.From
	}
	notes := []string{in.TargetChanges(q.now)}
	if q.open != nil {
		notes = append(notes, in.HoursChanges(q.now))
	}
	if closures := c.before.Closures(); len(closures) > 0 && c.before.HasData() {
		notes = append(notes, "The period before had "+format.CountOf(len(closures), "closure", "closures")+".")
	}
	for _, site := range q.sites {
		notes = append(notes, site.ZoneWarning())
	}
	notes = append(notes, c.WaitNotes()...)
	if c.Untimed() > 0 && !c.TooFewWaits() {
		notes = append(notes, "Where that is over a tenth of a row’s answered calls, its service level is a dash.")
	}
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

// noteRows is the export's part of the same, with the closures.
func (c comparison) noteRows() (rows []exportRow) {
	for _, closure := range c.Closures() {
		rows = append(rows, exportRow{
			"section": "closure", "name": closure.Where(), "from": closure.First.String(), "to": closure.Last.String(),
			"note": closure.When() + ". " + closure.What(),
		})
	}
	rows = append(rows, exportRow{"section": "note", "name": "Target", "note": c.query.question(c.query.Dates).Targets(c.query.now)})
	if notes := c.figureNotes(); len(notes) > 0 {
		rows = append(rows, exportRow{"section": "note", "name": "Figures", "note": strings.Join(notes, " ")})
	}
	return rows
}
