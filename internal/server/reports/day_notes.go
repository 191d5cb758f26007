package reports

// This file shows the notes on days in a report: its card, its charts and its export.

import (
	"strings"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/practice/daynote"
	"callvault/internal/server/format"
	pages "callvault/web/templates/reports"
)

// The most notes on a report's card, and under the pointer on one column of a chart.
const (
	dayNotesShown     = 40
	dayNotesPerColumn = 5
)

func (q query) dayNote(n daynote.Note) pages.DayNote {
	return pages.DayNote{ID: n.ID, Day: n.Day.Start(time.UTC).Format("Mon 2 Jan 2006"), Site: q.directory.Site(n.SiteID).Name, Text: n.Text}
}

func (c comparison) dayNotesCard() pages.DayNotes {
	shown := c.dayNotes[:min(len(c.dayNotes), dayNotesShown)]
	card := pages.DayNotes{URL: c.query.url(dayNotesPath), More: len(c.dayNotes) - len(shown)}
	for _, n := range shown {
		card.Notes = append(card.Notes, c.query.dayNote(n))
	}
	return card
}

// dayNotesOver is the notes on one column of a chart, a line each.
func (c comparison) dayNotesOver(d report.Dates) string {
	var lines []string
	for _, n := range c.dayNotes {
		if !d.From.After(n.Day) && !n.Day.After(d.To) {
			lines = append(lines, c.query.directory.Site(n.SiteID).Name+": "+n.Text)
		}
	}
	return strings.Join(format.FirstFew(lines, dayNotesPerColumn, "And %d more notes"), "\n")
}

func (c comparison) dayNoteRows() (rows []exportRow) {
	for _, n := range c.dayNotes {
		rows = append(rows, exportRow{
			"section": "day_note", "name": c.query.directory.Site(n.SiteID).Name, "from": n.Day.String(), "to": n.Day.String(), "note": n.Text,
		})
	}
	return rows
}

type dayNoteJSON struct {
	Site string `json:"site"`
	Day  string `json:"day"`
	Note string `json:"note"`
}

func dayNotesAsJSON(notes []daynote.Note, directory *practice.Directory) []dayNoteJSON {
	list := make([]dayNoteJSON, len(notes))
	for i, n := range notes {
		list[i] = dayNoteJSON{Site: directory.Site(n.SiteID).Slug, Day: n.Day.String(), Note: n.Text}
	}
	return list
}
