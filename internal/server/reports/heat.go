package reports

import (
	"fmt"
	"maps"
	"math"
	"strconv"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/insight/summary"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/calls"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

func (c comparison) heat() pages.Heat {
	first, last, leftOut := c.week.BusyHalfHours(c.before.week)
	var mostCalls float64
	troubled := false
	for day := range c.week {
		for _, slot := range c.week[day][first : last+1] {
			if troubled = troubled || slot.Troubled; slot.Typical != nil {
				mostCalls = max(mostCalls, *slot.Typical)
			}
		}
	}
	grid := func(id, title, hint string, cell func(*report.Slot, calls.Set) pages.HeatCell) pages.HeatMap {
		m := pages.HeatMap{ID: id, Title: title, Hint: hint, Rows: make([]pages.HeatRow, last-first+1)}
		for column, day := range practice.Week {
			if !c.query.hasWeekday(day) {
				continue
			}
			m.Days = append(m.Days, day.String()[:3])
			for i := first; i <= last; i++ {
				slot, row := &c.week[day][i], &m.Rows[i-first]
				drawn := cell(slot, c.query.set(&slot.Figures, "weekday", calls.FilterWeekdays[column], "slot", summary.ClockTime(i)))
				drawn.Shaded = slot.Troubled
				row.Time, row.Cells = summary.ClockTime(i), append(row.Cells, drawn)
			}
		}
		return m
	}
	h := pages.Heat{RotaURL: c.query.rotaURL(), Maps: []pages.HeatMap{
		grid("heat-calls", "Calls", "On an average such day", func(s *report.Slot, calls calls.Set) pages.HeatCell {
			return amountCell(s, calls, s.Typical, mostCalls)
		}),
		grid("heat-level", "Answered in time", fmt.Sprintf("Darker the further below %d%%", c.query.goal), c.levelCell),
	}}
	if troubled {
		h.Notes = append(h.Notes, "Hatched half hours had an incident. Calls are averaged without the times when calls may be missing. "+
			"If that leaves nothing for a site, the figure has a + and the truth is higher, or it is a dash.")
	}
	if leftOut > 0 {
		h.Notes = append(h.Notes, fmt.Sprintf("Not shown: %s outside %s to %s.", templates.CountOf(leftOut, "call"), summary.ClockTime(first), summary.ClockTime(last+1)))
	}
	return h
}

// rotaURL is the rota for the report's sites and goal.
func (q query) rotaURL() string {
	kept := maps.Clone(q.kept)
	kept.Del("hours")
	kept.Del("against")
	return server.WithQuery("/reports/rota", kept)
}

func staffAssumptions(goal int) string {
	return fmt.Sprintf("is by Erlang C, for answering %d%% of calls within each site’s target. It assumes that calls arrive at random at the half hour’s "+
		"average rate, that all but those which ended in the menu want a person, that each takes the site’s mean talk time, that nobody hangs up, "+
		"and that each site answers only its own. Add time for notes, breaks and the front desk, and allow for days busier than the average.", goal)
}

func (q query) hasWeekday(day time.Weekday) bool {
	return int(day-q.From.Weekday()+7)%7 < q.elapsed().Len()
}

func amountCell(s *report.Slot, calls calls.Set, amount *float64, most float64) pages.HeatCell {
	cell := pages.HeatCell{Tone: templates.Plain}
	if amount == nil {
		return cell
	}
	text := strconv.Itoa(int(math.Round(*amount)))
	switch {
	case s.Short:
		text = strconv.Itoa(int(*amount)) + "+"
	case text == "0" && *amount > 0:
		text = "<1"
	}
	if cell.Value = calls.Opens(text, s.Inbound(), "in all"); *amount > 0 {
		cell.Level = int(math.Ceil(*amount / most * pages.HeatLevels))
	}
	return cell
}

func (c comparison) levelCell(s *report.Slot, calls calls.Set) pages.HeatCell {
	cell := pages.HeatCell{Value: calls.ServiceLevelLink(), Tone: templates.Bad}
	if level := s.ServiceLevel(); level != nil {
		// A step darker for each ten points short.
		short := float64(c.query.goal) - math.Round(*level*100)
		cell.Level = min(int(math.Ceil(max(short, 0)/10)), pages.HeatLevels)
	}
	return cell
}
