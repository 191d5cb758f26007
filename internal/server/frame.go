package server

import (
	"callvault/internal/access/auth"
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
		Idle:        templates.Idle{Limit: v.IdleLock, Left: v.LocksIn, Access: accessMark(v), Proof: v.UseProof},
		ShowCalls:   v.Role.AtLeast(auth.Staff),
		ShowReports: v.Role.AtLeast(auth.Manager),
		ShowStatus:  v.Role.AtLeast(auth.Admin),
	}
}
