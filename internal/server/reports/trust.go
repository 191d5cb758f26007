package reports

import (
	"slices"
	"strings"
	"time"

	"callvault/internal/insight/report"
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

var standingVerdicts = map[report.Standing]string{
	report.Gap:         "Calls may be missing from this report",
	report.Provisional: "Some days have not been checked against the phone provider’s record",
	report.Imported:    "Imported days are as complete as their files were",
	report.Reconciled:  "Every day with data has been checked against the phone provider’s record",
	report.NoData:      "Callvault has no data for these days",
}

var standingDefinitions = []templates.Definition{
	{Term: "Provisional and reconciled", Meaning: "A day is provisional until it is over and the phone provider’s own record of it has been read. Then it is reconciled. Without API credentials it stays provisional."},
	{Term: "Known gap", Meaning: "For part of the day Callvault may not have heard of every call at some site, and nothing has fetched them since."},
}

func standingBadge(s report.Standing) templates.Badge {
	return templates.Badge{Text: s.Label(), Tone: standingTones[s]}
}

func (p period) trust() pages.Trust {
	worst := p.Standing()
	t := pages.Trust{Tone: standingTones[worst], Verdict: standingVerdicts[worst]}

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

// figureNotes tells what in the sites' settings, or in the waits that are known, bears on the figures.
func (c comparison) figureNotes() []string {
	q := c.query
	in := q.question(q.Dates).Range
	if c.before.HasData() {
		in.From = c.before.query.From
	}
	notes := []string{q.question(q.Dates).TargetsDiffer(q.now), in.TargetChanges(q.now), in.KeptTargets(q.now)}
	if q.open != nil {
		notes = append(notes, in.HoursChanges(q.now))
	}
	if closures := c.before.Closures(); len(closures) > 0 && c.before.HasData() {
		notes = append(notes, "The period before had "+templates.CountOf(len(closures), "closure")+".")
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
