package board

import (
	"testing"
	"time"

	"callvault/internal/practice"
	"callvault/internal/report"
)

func TestAnOutageStaysOnTheTileAfterItsBanner(t *testing.T) {
	whole := report.Day{Figures: report.Figures{Answered: 7, Abandoned: 1}}
	cut := whole
	cut.Gaps = []practice.Period{{From: monday.Add(-70 * time.Minute), To: monday.Add(-5 * time.Minute)}}
	var p picture
	p.update(inputs{
		now: monday, sites: []practice.Site{testSite(1, "always"), testSite(2, "always")}, present: map[int32]report.SiteLive{1: covered(), 2: covered()},
		today: days{bySite: map[int32]report.Day{1: cut, 2: whole}, readAt: monday},
	})
	for i, want := range [][3]string{{"7+", "1+", "Calls between 08:00 and 09:05 may be missing."}, {"7", "1", ""}} {
		v := p.view(everyone, monday).Sites[i]
		if got := [3]string{v.Today.Answered, v.Today.Abandoned, v.Tile.Note}; got != want {
			t.Errorf("%s reads %q, want %q", v.Tile.Name, got, want)
		}
	}
}
