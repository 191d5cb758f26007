package reports

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/insight/summary"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

// incidentsShown keeps a bad year from burying the figures. The export has them all.
const incidentsShown = 12

// closuresShown has room for a year's public holidays.
const closuresShown = 15

var standingTones = map[report.Standing]templates.Tone{
	report.Gap: templates.Warn, report.Provisional: templates.Busy, report.Imported: templates.Vague,
	report.Reconciled: templates.Good, report.NoData: templates.Plain,
}

var standingLabels = map[report.Standing]string{report.Provisional: "Not yet checked", report.Reconciled: "Checked"}

var standingDefinitions = []templates.Definition{
	{Term: "Checked", Meaning: "A day is checked once it is over and the phone company’s own record of it has been read. That needs API credentials."},
	{Term: "Known gap", Meaning: "For part of the day Callvault may not have heard of every call at some site, and nothing has fetched them since."},
}

func standingBadge(s report.Standing) templates.Badge {
	return templates.Badge{Text: cmp.Or(standingLabels[s], s.Label()), Tone: standingTones[s]}
}

func (c comparison) trust() pages.Trust {
	t := c.period.trust()
	t.Notes = slices.Concat(c.summary.Cautions(), c.summary.Notes())
	return t
}

func (p period) trust() pages.Trust {
	worst := p.Standing()
	t := pages.Trust{Tone: standingTones[worst], Verdict: summary.StandingWords[worst]}

	// Those that cost calls are the last to be left out.
	missing := func(i report.Incident) bool { return i.Effect == report.Missing }
	incidents := p.Coverage.Incidents
	if len(incidents) > incidentsShown && slices.ContainsFunc(incidents, missing) {
		incidents = slices.DeleteFunc(slices.Clone(incidents), func(i report.Incident) bool { return !missing(i) })
	}
	for _, i := range incidents[:min(len(incidents), incidentsShown)] {
		t.Incidents = append(t.Incidents, pages.Incident{When: i.When(), Where: i.Where(), What: i.What()})
	}
	t.More = len(p.Coverage.Incidents) - len(t.Incidents)

	closures := p.Closures()
	for _, c := range closures[:min(len(closures), closuresShown)] {
		t.Closures = append(t.Closures, pages.Incident{When: c.When(), Where: c.Where(), What: c.What()})
	}
	t.MoreClosures = len(closures) - len(t.Closures)

	runs := p.StandingRuns()
	for _, standing := range report.Standings {
		var words []string
		for _, run := range runs[standing] {
			words = append(words, p.query.short(run))
		}
		if words != nil {
			t.Standings = append(t.Standings, pages.StandingDays{Badge: standingBadge(standing), Days: strings.Join(words, ", ")})
		}
	}
	return t
}

// short writes some of the report's days, with the year only if the report spans several.
func (q query) short(d report.Dates) string {
	layout := "2 Jan"
	if q.From.Year != q.To.Year {
		layout += " 2006"
	}
	from, to := d.From.Start(time.UTC), d.To.Start(time.UTC)
	switch {
	case d.From == d.To:
		return from.Format("Mon " + layout)
	case report.MonthOf(d.From) == report.MonthOf(d.To):
		return from.Format("2") + " to " + to.Format(layout)
	}
	return from.Format(layout) + " to " + to.Format(layout)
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
	if notes := c.summary.Notes(); len(notes) > 0 {
		rows = append(rows, exportRow{"section": "note", "name": "Figures", "note": strings.Join(notes, " ")})
	}
	return rows
}
