package report

import (
	"fmt"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/practice"
)

// targetsOf lists every target that a site has had or is to have, oldest first.
func targetsOf(site practice.Site) (targets []Target) {
	for _, t := range site.TargetsIn(practice.Date{}, practice.Date{}) {
		since := practice.Period{From: earliest, To: latest}.OnDays(t.From, t.To, site.Zone).From
		targets = append(targets, Target{Since: since, TargetS: t.TargetS, ShortS: t.ShortS})
	}
	return targets
}

// Targets states the targets that the range's calls are judged by.
func (r Range) Targets(now time.Time) string {
	own := r.bySite(false, func(site practice.Site) string {
		var parts []string
		for _, t := range site.TargetsIn(r.daysSoFar(site, now)) {
			parts = append(parts, strings.TrimSpace(fmt.Sprintf("Answer within %d seconds %s", t.TargetS, t.When()))+
				fmt.Sprintf("; hang-ups in under %d seconds are left out.", t.ShortS))
		}
		return strings.Join(parts, " ")
	})
	return strings.TrimSpace(own + " " + r.KeptTargets(now))
}

// TargetChanges says which sites had more than one target in the range. It is empty if none had.
func (r Range) TargetChanges(now time.Time) string {
	changes := r.bySite(true, func(site practice.Site) string {
		all := site.TargetsIn(r.daysSoFar(site, now))
		return spellChanged(all, func(t practice.Terms) string { return spellTarget(t, all) })
	})
	if changes == "" {
		return ""
	}
	return "The target changed, and each call is judged by the target of its own day. " + changes
}

// HoursChanges is TargetChanges for the opening hours.
func (r Range) HoursChanges(now time.Time) string {
	changes := r.bySite(true, func(site practice.Site) string {
		return spellChanged(site.HoursIn(r.daysSoFar(site, now)), func(t practice.Terms) string { return t.Hours.String() })
	})
	if changes == "" {
		return ""
	}
	return "The opening hours changed, and each call is placed by the hours of its own day. " + changes
}

// MergedHours says whose opening hours place the calls that came with a merge. It is empty if the range has no such days.
func (r Range) MergedHours(now time.Time) string {
	var parts []string
	for _, site := range r.Sites {
		for _, former := range site.Absorbed() {
			if r.Period(site, now).From.Before(former.Merge.At) {
				parts = append(parts, fmt.Sprintf("Calls that came from %s before its merge are placed by %s’s opening hours.", former.Name, site.Name))
			}
		}
	}
	return strings.Join(parts, " ")
}

// daysSoFar leaves out the days to come, whose targets no call has been judged by.
func (r Range) daysSoFar(site practice.Site, now time.Time) (from, to practice.Date) {
	from, to = r.days(site, now)
	if today := site.Day(now); (to.IsZero() || to.After(today)) && !from.After(today) {
		to = today
	}
	return from, to
}

func spellChanged(all []practice.Terms, spell func(practice.Terms) string) string {
	if len(all) < 2 {
		return ""
	}
	parts := make([]string, len(all))
	for i, t := range all {
		parts[i] = spell(t) + " " + t.When()
	}
	return strings.Join(parts, "; ") + "."
}

// bySite writes each different text once, after the names of its sites. Unless `named`, one that all share has no names.
func (r Range) bySite(named bool, text func(practice.Site) string) string {
	var texts []string
	names := map[string][]string{}
	for _, site := range r.Sites {
		own := text(site)
		if own == "" || site.ID == call.Unassigned {
			continue
		}
		if names[own] == nil {
			texts = append(texts, own)
		}
		names[own] = append(names[own], site.Name)
	}
	if named || len(texts) > 1 {
		for i, own := range texts {
			texts[i] = strings.Join(names[own], ", ") + ": " + own
		}
	}
	return strings.Join(texts, " ")
}
