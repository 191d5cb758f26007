package summary

import (
	"fmt"
	"slices"

	"callvault/internal/insight/report"
	"callvault/internal/platform/spell"
)

const sitesNamed = 4

// StandingWords says what the worst standing of a report's days means for it.
var StandingWords = map[report.Standing]string{
	report.Gap:         "Calls may be missing from this report",
	report.Provisional: "Some days have not yet been checked with the phone company",
	report.Imported:    "Imported days are as complete as their files were",
	report.Reconciled:  "Every day with data has been checked with the phone company",
	report.NoData:      "Callvault has no data for these days",
}

// HasGap reports whether calls are known to be missing, or may be: through an outage, or for days with no data.
func (s *Summary) HasGap() bool {
	return s.Standing() == report.Gap || s.Coverage.Unheard(s.Elapsed()) || len(s.SitesLackingDays(s.Before)) > 0
}

func (s *Summary) wholeness() (t Text) {
	switch standing := s.Standing(); {
	case standing == report.NoData:
		t = t.say(StandingWords[standing] + ".")
	case standing == report.Gap:
		var names []string
		for _, site := range s.Coverage.Sites {
			if site.Worst() == report.Gap {
				names = append(names, site.Site.Name)
			}
		}
		t = t.say("No. " + StandingWords[standing] + ", at " + spell.List(spell.FirstFew(names, sitesNamed, "%d more sites")) + ".")
	case s.HasGap():
		t = t.say("No. Some days have no data.")
	case standing == report.Reconciled:
		t = t.say("Yes. " + StandingWords[standing] + ".")
	default:
		t = t.say("No gap is known. " + StandingWords[standing] + ".")
	}
	if note := LackNote(s.Period, s.Before); note != "" {
		t = t.say(" " + note)
	}
	return t
}

// LeftOutText says how many calls no figure counts. It is nil if there are none.
func (s *Summary) LeftOutText() (t Text) {
	if s.LeftOut == 0 {
		return nil
	}
	return t.say("Left out as not patients: ").figure(spell.CountOf(s.LeftOut, "call"), LeftOut).say(".")
}

// LackNote is empty unless a period's totals leave out some site's days.
func LackNote(p, other report.Period) string {
	var sites []string
	for _, s := range p.SitesLackingDays(other) {
		sites = append(sites, s.Site.Name+" ("+spell.CountOf(s.UnheardDays(), "open day")+")")
	}
	if len(sites) == 0 || !p.HasData() {
		return ""
	}
	return "The totals leave out days with no data at " + spell.List(spell.FirstFew(sites, sitesNamed, "%d more sites")) + "."
}

// Cautions says how far the two periods can be compared.
func (s *Summary) Cautions() (notes []string) {
	switch days, earlier := s.Dates.Len(), s.Before.Dates.Len(); {
	case !s.Before.HasData():
		notes = append(notes, "There is no data for the earlier period, so nothing is compared.")
	case s.LacksDays():
		notes = append(notes, "Some days in these two periods have no data, so only rates and waits are compared.")
	case s.Unfinished():
		notes = append(notes, "The period is not over, so only rates and waits are compared.")
	case days != earlier:
		notes = append(notes, fmt.Sprintf("This period has %d days, and the earlier one has %d.", days, earlier))
	}
	if last := s.Before.Dates.To; s.Before.HasData() && !s.Dates.From.After(last) {
		notes = append(notes, "The two periods overlap: both count "+report.Dates{From: s.Dates.From, To: last}.String()+".")
	}
	if s.Before.Standing() == report.Gap {
		notes = append(notes, "The earlier period has a known gap, so its counts may be too low.")
	}
	return notes
}

// Notes tells what in the sites' settings, or in the waits that are known, bears on the figures.
func (s *Summary) Notes() []string {
	q := s.Question
	in := q.Range
	if s.Before.HasData() {
		in.From = s.Before.Dates.From
	}
	notes := []string{q.TargetsDiffer(q.Now), in.TargetChanges(q.Now), in.KeptTargets(q.Now)}
	if q.Open != nil {
		notes = append(notes, in.HoursChanges(q.Now), in.MergedHours(q.Now))
	}
	if closures := s.Before.Closures(); len(closures) > 0 && s.Before.HasData() {
		notes = append(notes, "The earlier period had "+spell.CountOf(len(closures), "closure")+".")
	}
	for _, site := range q.Sites {
		notes = append(notes, site.ZoneWarning())
	}
	notes = append(notes, s.WaitNotes()...)
	if s.Untimed() > 0 && !s.TooFewWaits() {
		notes = append(notes, "A row’s service level is a dash if over a tenth of its answered calls have no known wait.")
	}
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}
