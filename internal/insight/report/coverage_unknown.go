package report

import "callvault/internal/practice"

// Unknown is the times whose calls may not all be held: an incident may have cost some, or neither a source nor a file speaks for them.
func (s SiteCoverage) Unknown() practice.Periods {
	return practice.Periods(nil).Plus(s.missing...).Plus(s.unheard...)
}
