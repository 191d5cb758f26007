package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/practice"
)

// TargetsDiffer warns that the range's sites are not held to the same targets, and says who has which. It is empty if they are.
func (r Range) TargetsDiffer(now time.Time) string {
	r.Sites = slices.DeleteFunc(slices.Clone(r.Sites), func(site practice.Site) bool {
		return site.ID == call.Unassigned || site.Closed() && !site.ClosedAt.After(r.Period(site, now).From)
	})
	var all []practice.Terms
	for _, site := range r.Sites {
		all = append(all, site.TargetsIn(r.daysSoFar(site, now))...)
	}
	spell := func(site practice.Site) string {
		var parts []string
		for _, t := range site.TargetsIn(r.daysSoFar(site, now)) {
			parts = append(parts, strings.TrimSpace(spellTarget(t, all)+" "+t.When()))
		}
		return strings.Join(parts, "; ") + "."
	}
	if !slices.ContainsFunc(r.Sites, func(site practice.Site) bool { return spell(site) != spell(r.Sites[0]) }) {
		return ""
	}
	return "These sites have different targets, so their service levels cannot be compared fairly. " + r.bySite(true, spell)
}

// KeptTargets says which merged sites' calls are judged by other targets than their site's. It is empty if none are.
func (r Range) KeptTargets(now time.Time) string {
	var parts []string
	for _, k := range r.keptTargets(now) {
		part := fmt.Sprintf("Calls that came from %s, merged on %s, keep its target of %s.",
			k.former.Name, k.former.Merge.At.In(k.former.Zone).Format("2 Jan 2006"), strings.TrimSpace(spellTarget(k.kept, []practice.Terms{k.own})+" "+k.kept.When()))
		if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " ")
}

// spellTarget gives the limit for quick hang-ups only where it differs from another that is shown.
func spellTarget(t practice.Terms, beside []practice.Terms) string {
	if slices.ContainsFunc(beside, func(other practice.Terms) bool { return other.ShortS != t.ShortS }) {
		return fmt.Sprintf("%d seconds (quick hang-ups under %d)", t.TargetS, t.ShortS)
	}
	return fmt.Sprintf("%d seconds", t.TargetS)
}
