package server

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/report"
)

// A long history may have many gaps, and they must not bury the calls.
const (
	gapSitesShown = 4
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
				days = append(days, spellDay(day.Date.Start(site.Site.Zone), now.In(site.Site.Zone)))
			}
		}
		if len(days) > 0 {
			lines = append(lines, site.Site.Name+": "+strings.Join(firstFew(days, gapDaysShown, "and %d earlier"), ", "))
		}
	}
	return firstFew(lines, gapSitesShown, "And %d more of your sites.")
}

// firstFew never sums up a single item, which would take as much room as the item.
func firstFew(items []string, shown int, rest string) []string {
	if len(items) <= shown+1 {
		return items
	}
	return append(items[:shown], fmt.Sprintf(rest, len(items)-shown))
}
