package board

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/practice"
	pages "callvault/web/templates/board"
)

// gapsNamed keeps the note short on a bad day.
const gapsNamed = 3

// withGaps keeps an outage on the tile after its banner has gone, since the
// day's counts would otherwise tell of a calm morning.
func (s siteState) withGaps(v pages.SiteView) pages.SiteView {
	if len(s.day.Gaps) == 0 || s.stale() || s.ID == call.Unassigned || v.Today.Answered == "" {
		return v
	}
	v.Tile.Note = strings.TrimSpace(v.Tile.Note + " Calls " + s.spellGaps(s.day.Gaps) + " may be missing.")
	v.Today.Answered += "+"
	v.Today.Abandoned += "+"
	return v
}

// spellGaps names each gap by itself, because the time between two was heard.
func (s siteState) spellGaps(gaps []practice.Period) string {
	clock := func(t time.Time) string { return t.In(s.Zone).Format("15:04") }
	var times []string
	for _, gap := range gaps {
		if from, to := clock(gap.From), clock(gap.To); from == to {
			times = append(times, "at "+from)
		} else {
			times = append(times, fmt.Sprintf("between %s and %s", from, to))
		}
	}
	if times = slices.Compact(times); len(times) > gapsNamed {
		earlier := len(times) - (gapsNamed - 1)
		times = append(times[earlier:], fmt.Sprintf("at %d earlier times", earlier))
	}
	last := len(times) - 1
	if last == 0 {
		return times[0]
	}
	return strings.Join(times[:last], ", ") + ", and " + times[last]
}

// doubtNote explains the callers whose wait is in doubt.
func doubtNote(callers int) string {
	if callers == 1 {
		return "1 caller was waiting when call data was interrupted, and may have gone. See the call-back list."
	}
	return fmt.Sprintf("%d callers were waiting when call data was interrupted, and may have gone. See the call-back list.", callers)
}
