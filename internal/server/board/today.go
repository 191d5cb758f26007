package board

import (
	"fmt"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/web/templates"
	pages "callvault/web/templates/board"
)

const (
	halfHour       = 30 * time.Minute
	halfHoursShown = 24
)

func (s siteState) today() pages.TodayView {
	v := pages.TodayView{SiteID: s.ID, Hidden: s.hidden, Target: spellTarget(s.TargetAt(s.now))}
	if !s.dayKnown || s.neverHeard() {
		return v
	}
	v.Answered, v.Abandoned = templates.Count(s.day.Answered), templates.Count(s.day.Abandoned)
	v.ServiceLevel = templates.Percent(s.day.ServiceLevel())
	return v
}

func (s siteState) chart() pages.ChartView {
	v := pages.ChartView{SiteID: s.ID, Hidden: s.hidden.Chart}
	if v.Hidden || !s.dayKnown || s.neverHeard() {
		return v
	}
	midnight := s.Day(s.dayReadAt).Start(s.Zone)
	start := func(i int) time.Time { return midnight.Add(time.Duration(i) * halfHour) }
	for i := max(len(s.day.HalfHours)-halfHoursShown, 0); i < len(s.day.HalfHours); i++ {
		bar := pages.Bar{Calls: s.day.HalfHours[i], Gap: slices.ContainsFunc(s.day.Gaps, func(gap practice.Period) bool {
			return gap.From.Before(start(i+1)) && gap.To.After(start(i))
		})}
		if len(v.Bars) == 0 {
			// The chart starts at a call or an outage, so the night does not use up its width.
			if bar == (pages.Bar{}) {
				continue
			}
			v.From = start(i).In(s.Zone).Format("15:04")
		}
		v.Bars = append(v.Bars, bar)
	}
	v.Quiet = len(v.Bars) == 0
	return v
}

// spellTarget is short, since it is part of a label.
func spellTarget(seconds int32) string {
	if seconds > 0 && seconds%60 == 0 {
		return fmt.Sprintf("%d min", seconds/60)
	}
	return fmt.Sprintf("%d s", seconds)
}

// targetsNote warns against comparing tiles whose targets differ. It is empty when they do not.
func targetsNote(tiles []*siteTile, hidden pages.Hidden) string {
	var targets []int32
	for _, t := range tiles {
		if t.site.ID != call.Unassigned {
			targets = append(targets, t.site.TargetAt(t.state.now))
		}
	}
	if hidden.ServiceLevel || len(targets) == 0 || slices.Min(targets) == slices.Max(targets) {
		return ""
	}
	return fmt.Sprintf("These sites have different targets, from %s to %s, so their percentages are not like for like.",
		spellTarget(slices.Min(targets)), spellTarget(slices.Max(targets)))
}
