package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"callvault/internal/insight/report"
	"callvault/internal/insight/summary"
	"callvault/internal/outbound/remote"
	"callvault/internal/platform/spell"
)

// rowsMost keeps a large group's e-mail short enough that no mail program cuts it off.
const rowsMost = 20

const dash = "–"

// content is what both parts of a letter say. The only words in it that a user wrote are the names
// of sites and regions: notes on days and reasons for closures may name a patient, so none is read.
type content struct {
	Subject, Kind, Where, Dates, Headline string
	Verdict                               string
	Missed, Gap                           bool
	Findings                              []summary.Finding
	Earlier                               string
	Figures                               []figure
	Tables                                []table
	Notes                                 []string
	ReportURL, OffURL                     string
}

// figure is one line, for this period and the earlier one.
type figure struct {
	Label, Now, Before string
	Part               bool // of the calls above it
}

type table struct {
	Title, Noun, More string
	Rows              []row
}

type row struct {
	Name, Note, Calls, Level, Verdict, Change string
	Missed                                    bool
}

func contentOf(s *summary.Summary, r Reader, p Period, publicURL string) content {
	sites := s.SiteRows()
	c := content{
		Kind: p.Adjective(), Where: "Your " + spell.CountOf(len(sites), "site"), Dates: s.Dates.String(), Headline: s.Headline(),
		Verdict: s.Verdict().String(), Missed: s.Verdict() == summary.Missed, Gap: s.HasGap(),
		Findings: s.Findings(), Earlier: s.Before.Dates.String(), Figures: figuresOf(s), Notes: slices.Concat(s.Cautions(), s.Notes()),
		ReportURL: fmt.Sprintf("%s/reports?from=%s&to=%s", publicURL, s.Dates.From, s.Dates.To), OffURL: publicURL + SettingsPath,
	}
	if len(sites) == 1 {
		c.Where = sites[0].Name
	} else if len(sites) == 0 || slices.ContainsFunc(sites, func(site summary.Row) bool { return site.Sites[0].Slug == "" }) {
		c.Where = "All your sites" // Unassigned is not one to count, and closed sites are not listed.
	}
	if leftOut := s.LeftOutText(); leftOut != nil {
		c.Notes = append(c.Notes, leftOut.String())
	}
	for _, t := range []table{tableOf("Region", s.RegionRows(r.directory)), tableOf("Site", sites)} {
		if len(t.Rows) > 1 {
			c.Tables = append(c.Tables, t)
		}
	}
	c.Subject = remote.OneLine(c.Where, 60) + ", " + c.Dates + ": " + c.Headline
	if c.Gap {
		c.Subject += " (the data has a gap)"
	}
	return c
}

func figuresOf(s *summary.Summary) (all []figure) {
	line := func(label string, of func(*report.Figures) string) figure {
		f := figure{Label: label, Now: dash, Before: dash}
		if s.HasData() {
			f.Now = cmp.Or(of(&s.Figures), dash)
		}
		if s.Before.HasData() {
			f.Before = cmp.Or(of(&s.Before.Figures), dash)
		}
		return f
	}
	part := func(label string, of func(*report.Figures) int64) {
		if of(&s.Figures)+of(&s.Before.Figures) > 0 {
			f := line(label, func(f *report.Figures) string { return spell.Count(of(f)) })
			f.Part = true
			all = append(all, f)
		}
	}
	all = append(all, line("Calls", func(f *report.Figures) string { return spell.Count(f.Inbound()) }))
	part("Answered", func(f *report.Figures) int64 { return f.Answered })
	part("Hung up waiting", func(f *report.Figures) int64 { return f.Abandoned })
	part("Voicemail", func(f *report.Figures) int64 { return f.Voicemail })
	part("Missed", func(f *report.Figures) int64 { return f.Missed })
	part("Left in menu", func(f *report.Figures) int64 { return f.Menu })
	part("Unknown", func(f *report.Figures) int64 { return f.Unknown })
	part("In progress", func(f *report.Figures) int64 { return f.InProgress })
	within := s.Within()
	if s.TargetChanged() { // The line heads both periods' figures.
		within = "within target"
	}
	return append(all,
		line("Answered "+within, func(f *report.Figures) string { return spell.Percent(f.ServiceLevel()) }),
		line("Share who hung up waiting", func(f *report.Figures) string { return spell.Percent(f.AbandonRate()) }),
		line("Average wait", func(f *report.Figures) string { return spell.Seconds(f.MeanWaitS()) }),
	)
}

func tableOf(noun string, rows []summary.Row) table {
	t := table{Title: noun + "s, lowest first", Noun: noun}
	slices.SortStableFunc(rows, summary.WorstFirst)
	if len(rows) > rowsMost {
		t.More, rows = fmt.Sprintf("The report has %d more.", len(rows)-rowsMost), rows[:rowsMost]
	}
	for _, r := range rows {
		line := row{
			Name: r.Name, Calls: spell.Count(r.Inbound()), Level: cmp.Or(spell.Percent(r.ServiceLevel()), dash),
			Verdict: r.Verdict.String(), Missed: r.Verdict == summary.Missed, Change: changeOf(r.Change),
		}
		var notes []string
		if r.Target != "" {
			notes = append(notes, "Target "+r.Target)
		}
		if r.Unknown() {
			line.Calls, notes = dash, append(notes, "No data")
		} else if r.Standing == report.Gap {
			notes = append(notes, "Calls may be missing")
		}
		line.Note = strings.Join(notes, " · ")
		t.Rows = append(t.Rows, line)
	}
	return t
}

func changeOf(points *float64) string {
	switch {
	case points == nil:
		return dash
	case *points > 0:
		return "up " + spell.CountOf(int(*points), "point")
	case *points < 0:
		return "down " + spell.CountOf(int(-*points), "point")
	}
	return "the same"
}
