package calls

import (
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/server/format"
)

// A long history may have many gaps, and they must not bury the calls.
const (
	GapSitesShown = 4
	gapDaysShown  = 5
)

// historyGaps says, a line a site, on which days calls may be missing, latest first.
func historyGaps(coverage report.Completeness, now time.Time) []string {
	var lines []string
	for _, site := range coverage.Sites {
		// Unassigned has no phones of its own, so it would only repeat the others.
		if site.Site.ID == call.Unassigned && len(coverage.Sites) > 1 {
			continue
		}
		var days []string
		for _, day := range slices.Backward(site.Days) {
			if day.Standing == report.Gap {
				days = append(days, format.Day(day.Date.Start(site.Site.Zone), now.In(site.Site.Zone)))
			}
		}
		if len(days) > 0 {
			lines = append(lines, site.Site.Name+": "+strings.Join(format.FirstFew(days, gapDaysShown, "and %d earlier"), ", "))
		}
	}
	return format.FirstFew(lines, GapSitesShown, "And %d more of your sites.")
}
