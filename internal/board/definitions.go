package board

import (
	"fmt"
	"slices"
	"strings"

	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/report"
	"callvault/web/templates"
)

// Definitions explains the named figures in the report's own words, and states the sites' targets.
func Definitions(sites []practice.Site, names ...string) []templates.Definition {
	var list []templates.Definition
	for _, d := range report.Definitions {
		if slices.Contains(names, d.Name) {
			list = append(list, templates.Definition{Term: d.Name, Meaning: d.Text})
		}
	}
	if text := targets(sites); text != "" {
		list = append(list, templates.Definition{Term: "Target", Meaning: text})
	}
	return list
}

func definitions(tiles []*siteTile) []templates.Definition {
	sites := make([]practice.Site, len(tiles))
	for i, t := range tiles {
		sites[i] = t.site
	}
	return append([]templates.Definition{
		{Term: "Callers waiting", Meaning: "Inbound callers who are in a queue or ringing a phone now, shown by the last four digits of their number."},
		{Term: "Answered and abandoned", Meaning: "Inbound calls since the site’s own midnight that a person took, and those whose caller hung up while waiting. A dash means not known."},
	}, Definitions(sites, "Offered", "Wait", "Service level")...)
}

func targets(sites []practice.Site) string {
	const rule = "Answer within %d seconds; hang-ups in under %d seconds are left out."
	var rules []string
	names := map[string][]string{}
	for _, site := range sites {
		if site.ID == call.Unassigned {
			continue
		}
		text := fmt.Sprintf(rule, site.TargetS, site.ShortS)
		if names[text] == nil {
			rules = append(rules, text)
		}
		names[text] = append(names[text], site.Name)
	}
	if len(rules) > 1 {
		for i, text := range rules {
			rules[i] = strings.Join(names[text], ", ") + ": " + text
		}
	}
	return strings.Join(rules, " ")
}
