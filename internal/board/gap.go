package board

import (
	"fmt"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/web/templates"
)

// withGaps keeps an outage on the tile after its banner has gone, since the
// day's counts would otherwise tell of a calm morning.
func (s siteState) withGaps(v templates.SiteView) templates.SiteView {
	gaps := s.day.Gaps
	if len(gaps) == 0 || s.stale() || s.ID == call.Unassigned || v.Today.Answered == "" {
		return v
	}
	clock := func(t time.Time) string { return t.In(s.Zone).Format("15:04") }
	from, to := gaps[0].From, gaps[len(gaps)-1].To
	when := fmt.Sprintf("between %s and %s", clock(from), clock(to))
	if clock(from) == clock(to) {
		when = "at " + clock(from)
	}
	v.Tile.Note = strings.TrimSpace("Calls " + when + " may be missing. " + v.Tile.Note)
	v.Today.Answered += "+"
	v.Today.Abandoned += "+"
	return v
}
