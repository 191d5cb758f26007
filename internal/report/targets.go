package report

import (
	"callvault/internal/practice"
	"callvault/internal/store"
)

// targetsOf lists every target that a site has had or is to have, oldest first.
func targetsOf(site practice.Site) (targets []store.Target) {
	for _, t := range site.TargetsIn(practice.Date{}, practice.Date{}) {
		since := t.Period(site.Zone, practice.Period{From: earliest, To: latest}).From
		targets = append(targets, store.Target{Since: since, TargetS: t.TargetS, ShortS: t.ShortS})
	}
	return targets
}
