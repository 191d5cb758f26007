package board

import (
	"slices"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/web/templates"
)

// Definitions explains the named figures in the report's own words, and states the sites' targets.
func Definitions(in report.Range, now time.Time, names ...string) []templates.Definition {
	var list []templates.Definition
	for _, d := range report.Definitions {
		if slices.Contains(names, d.Name) {
			list = append(list, templates.Definition{Term: d.Name, Meaning: d.Text})
		}
	}
	if text := in.Targets(now); text != "" {
		list = append(list, templates.Definition{Term: "Target", Meaning: text})
	}
	return list
}

func definitions(tiles []*siteTile, now time.Time) []templates.Definition {
	sites := make([]practice.Site, len(tiles))
	for i, t := range tiles {
		sites[i] = t.site
	}
	return append([]templates.Definition{
		{Term: "Callers waiting", Meaning: "Inbound callers who are in a queue or ringing a phone now, shown by the last four digits of their number."},
		{Term: "Answered and abandoned", Meaning: "Inbound calls since the site’s own midnight that a person took, and those whose caller hung up while waiting. A dash means not known."},
	}, Definitions(report.Range{Sites: sites, TodayOnly: true}, now, "Offered", "Wait", "Service level")...)
}
