package summary

import (
	"fmt"
	"math"
	"slices"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/platform/spell"
	"callvault/internal/practice"
)

// targetsOf lists the different targets, in seconds, that some sites had on the summary's days, least first.
func (s *Summary) targetsOf(sites []practice.Site) []int32 {
	var all []int32
	days := s.Elapsed()
	for _, site := range sites {
		for _, t := range site.TargetsIn(days.From, days.To) {
			all = append(all, t.TargetS)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Within words the target, to follow "answered": "within a minute", or "within target" if the calls had several.
func (s *Summary) Within() string {
	var judged []practice.Site
	for _, site := range s.Sites {
		if site.Offered() > 0 {
			judged = append(judged, site.Site)
		}
	}
	targets := s.targetsOf(judged)
	switch {
	case len(targets) != 1 || s.Question.KeptTargets(s.Question.Now) != "":
		return "within target"
	case targets[0] == 60:
		return "within a minute"
	case targets[0] > 60 && targets[0]%60 == 0:
		return fmt.Sprintf("within %d minutes", targets[0]/60)
	}
	return "within " + spell.CountOf(int(targets[0]), "second")
}

// Headline is the whole summary in a few words, such as "48% answered within a minute".
func (s *Summary) Headline() string {
	if level := s.ServiceLevel(); level != nil {
		return spell.Percent(level) + " answered " + s.Within()
	}
	if s.Inbound() == 0 {
		return "No calls on record"
	}
	return spell.CountOf(s.Inbound(), "call") + ", " + spell.Count(s.Answered) + " answered"
}

func (s *Summary) result() (t Text) {
	level := s.ServiceLevel()
	switch {
	case s.Inbound() == 0:
		return t.say("No calls are on record for this period.")
	case s.TooFewWaits():
		return t.say("Too few waits are known to say how many calls were answered in time.")
	case level == nil:
		return t.say("No caller waited for a person, so there is nothing to set against the goal.")
	}
	t = t.say("We answered ").figure(spell.Percent(level), ServiceLevel).say(" of calls " + s.Within())
	if short := s.Question.Goal - int(math.Round(*level*100)); short > 0 {
		t = t.say(fmt.Sprintf(", %s short of the %d%% goal.", spell.CountOf(short, "point"), s.Question.Goal))
	} else {
		t = t.say(fmt.Sprintf(", which meets the %d%% goal.", s.Question.Goal))
	}

	by := report.RateChange(level, s.Before.ServiceLevel())
	switch {
	case by == nil:
		return t.say(" There is no such figure for " + s.Before.Dates.String() + " to compare it with.")
	case *by == 0:
		t = t.say(" That is the same as the ")
	case *by > 0:
		t = t.say(" That is " + spell.CountOf(int(*by), "point") + " better than the ")
	default:
		t = t.say(" That is " + spell.CountOf(int(-*by), "point") + " worse than the ")
	}
	t = append(t, Part{Words: spell.Percent(s.Before.ServiceLevel()), Counts: ServiceLevel, Earlier: true})
	if t = t.say(" of " + s.Before.Dates.String() + "."); s.TargetChanged() {
		t = t.say(" The target has changed, so this is not like for like.")
	}
	if s.Before.Coverage.Unheard(s.Before.Elapsed()) { // Its counts would pass for a quiet time.
		t = t.say(" Part of the earlier period has no data.")
	}
	return t
}

// TargetChanged reports whether a site with calls in both periods was not held to one target throughout them.
func (s *Summary) TargetChanged() bool {
	now, then := s.Elapsed(), s.Before.Elapsed()
	for i := range s.Sites {
		site := &s.Sites[i]
		all := slices.Concat(site.Site.TargetsIn(then.From, then.To), site.Site.TargetsIn(now.From, now.To))
		differs := func(t practice.Terms) bool { return t.TargetS != all[0].TargetS || t.ShortS != all[0].ShortS }
		if site.Offered() > 0 && s.Before.Sites[i].Offered() > 0 && slices.ContainsFunc(all, differs) {
			return true
		}
	}
	return false
}

func (s *Summary) worstSite() (t Text) {
	sites := slices.DeleteFunc(s.SiteRows(), func(r Row) bool { return r.Sites[0].ID == call.Unassigned })
	judged := slices.DeleteFunc(slices.Clone(sites), func(r Row) bool { return r.Verdict == Unjudged })
	if len(judged) < 2 {
		return nil
	}
	slices.SortStableFunc(judged, WorstFirst)
	worst, missed := judged[0], 0
	for _, r := range judged {
		if r.Verdict == Missed {
			missed++
		}
	}
	t = append(t.say(worst.Name+" was lowest, with "), Part{Words: spell.Percent(worst.ServiceLevel()), Counts: ServiceLevel, Site: &worst.Sites[0]})
	which := ""
	if len(judged) < len(sites) {
		which = " with a figure"
	}
	switch t = t.say(" answered in time. "); missed {
	case 0:
		t = t.say("Every site" + which + " met the goal.")
	case len(judged):
		t = t.say("Every site" + which + " missed the goal.")
	default:
		t = t.say(fmt.Sprintf("%d of %d sites%s missed the goal.", missed, len(judged), which))
	}
	if s.TargetsDiffer() {
		t = t.say(" The sites’ targets differ, so this is not like for like.")
	}
	return t
}

// TargetsDiffer reports whether the sites are held to different targets. Notes says who has which.
func (s *Summary) TargetsDiffer() bool { return s.Question.TargetsDiffer(s.Question.Now) != "" }
