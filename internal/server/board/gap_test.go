package board

import (
	"testing"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

func TestAnOutageStaysOnTheTileAfterItsBanner(t *testing.T) {
	whole := report.Day{Figures: report.Figures{Answered: 7, Abandoned: 1}}
	cut := whole
	cut.Gaps = []practice.Period{{From: monday.Add(-70 * time.Minute), To: monday.Add(-5 * time.Minute)}}
	var p snapshot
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

func TestTheNoteDoesNotCoverTheTimeBetweenGaps(t *testing.T) {
	s := siteState{Site: testSite(1, "always")}
	var gaps []practice.Period
	for hour, want := range []string{
		"between 09:10 and 09:12",
		"between 09:10 and 09:12, and between 10:10 and 10:12",
		"between 09:10 and 09:12, between 10:10 and 10:12, and between 11:10 and 11:12",
		"between 11:10 and 11:12, between 12:10 and 12:12, and at 2 earlier times",
	} {
		from := monday.Add(time.Duration(hour) * time.Hour)
		gaps = append(gaps, practice.Period{From: from, To: from.Add(2 * time.Minute)})
		if got := s.spellGaps(gaps); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
