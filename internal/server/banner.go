package server

import (
	"fmt"
	"slices"
	"strings"

	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/web/templates"
)

// With many sites in trouble, the banner must still leave room for the board.
const (
	bannerSentences = 2
	bannerNames     = 8
)

// Banner words the warning for a viewer, on the board or any other page.
// Sites is for their names, and may hold more than the scope allows.
func Banner(verdict trust.Verdict, scope practice.Scope, sites []practice.Site) templates.BannerView {
	var lines []string
	var otherSites []int32
	for _, reason := range verdict.Banner(scope) {
		switch {
		case slices.Contains(lines, reason.Message):
		case len(lines) < bannerSentences || reason.SiteID == trust.AllSites:
			lines = append(lines, reason.Message)
		default:
			otherSites = append(otherSites, reason.SiteID)
		}
	}
	if len(otherSites) == 0 {
		return templates.BannerView{Lines: lines}
	}

	var names []string
	for _, site := range sites {
		if slices.Contains(otherSites, site.ID) {
			names = append(names, site.Name)
		}
	}
	if more := len(names) - bannerNames; more > 0 {
		names = append(names[:bannerNames], fmt.Sprintf("and %d more", more))
	}
	return templates.BannerView{Lines: append(lines, "Also not current: "+strings.Join(names, ", ")+".")}
}
