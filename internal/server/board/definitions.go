package board

import (
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server/format"
	"callvault/web/templates"
)

func definitions(tiles []*siteTile, now time.Time) []templates.Definition {
	sites := make([]practice.Site, len(tiles))
	for i, t := range tiles {
		sites[i] = t.site
	}
	return append([]templates.Definition{
		{Term: "Callers waiting", Meaning: "Inbound callers who are in a queue or ringing a phone now, shown by the last four digits of their number."},
		{Term: "Answered and abandoned", Meaning: "Inbound calls since the site’s own midnight that a person took, and those whose caller hung up while waiting. A dash means not known."},
	}, format.Definitions(report.Range{Sites: sites, TodayOnly: true}, now, "Offered", "Wait", "Service level")...)
}
