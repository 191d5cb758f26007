package server

import (
	"fmt"
	"slices"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/web/templates"
)

// PageFrame is the viewer's frame, with the banner if any of their sites is stale now.
func (s *Server) PageFrame(v auth.Viewer, section templates.Section, title string) templates.Frame {
	frame := FrameFor(v)
	frame.Section, frame.Title = section, title
	frame.Banner = Banner(s.Trust.Current(), v.Scope, s.Practice.Current().Sites())
	return frame
}

// HomeSite is the site whose clock a page about several sites goes by.
func HomeSite(directory *practice.Directory, sites []practice.Site) practice.Site {
	if len(sites) == 0 {
		return directory.Unassigned()
	}
	return sites[0]
}

// FrameFor returns the navigation that the viewer's role allows.
func FrameFor(v auth.Viewer) templates.Frame {
	return templates.Frame{
		Email:       v.Name,
		SignedIn:    v.ShownName(),
		Idle:        templates.Idle{Limit: v.IdleLock, Left: v.LocksIn, Access: accessMark(v), Proof: v.UseProof},
		ShowCalls:   v.Role.AtLeast(auth.Staff),
		ShowReports: v.Role.AtLeast(auth.Manager),
		ShowStatus:  v.Role.AtLeast(auth.Admin),
	}
}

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
