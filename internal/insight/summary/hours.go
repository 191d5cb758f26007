package summary

import (
	"cmp"
	"slices"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/platform/spell"
	"callvault/internal/practice"
)

// Slot is one half hour of the week, on each site's own clock.
type Slot struct {
	report.Figures
	Weekday  time.Weekday
	HalfHour int
}

const worstSlotsNamed = 3

// WorstSlots returns the few half hours that missed the goal by most, worst first. Only those at least as
// busy as the average count, or one caller at midnight would always be the worst of the week.
func (s *Summary) WorstSlots() []Slot {
	var slots []Slot
	for _, day := range practice.Week {
		for i := range report.HalfHours {
			if slot := (Slot{Figures: s.Slots[day][i], Weekday: day, HalfHour: i}); slot.Offered() > 0 {
				slots = append(slots, slot)
			}
		}
	}
	n := int64(len(slots))
	slots = slices.DeleteFunc(slots, func(slot Slot) bool {
		return slot.Offered()*n < s.Offered() || Judge(&slot.Figures, s.Question.Goal) != Missed
	})
	slices.SortStableFunc(slots, func(a, b Slot) int {
		return cmp.Or(cmp.Compare(*a.ServiceLevel(), *b.ServiceLevel()), cmp.Compare(b.Offered(), a.Offered()))
	})
	return slots[:min(len(slots), worstSlotsNamed)]
}

func (s *Summary) worstHours() (t Text) {
	if s.ServiceLevel() == nil {
		return nil
	}
	slots := s.WorstSlots()
	if len(slots) == 0 {
		return t.say("No busy half hour missed the goal.")
	}
	for i, slot := range slots {
		day := slot.Weekday.String()
		if days := s.Elapsed(); int(slot.Weekday-days.From.Weekday()+7)%7+7 < days.Len() { // It came more than once.
			day += "s"
		}
		level := Part{Words: spell.Percent(slot.ServiceLevel()), Counts: ServiceLevel, Slot: &slot}
		if i == 0 {
			t = t.say("Of the busy half hours, the worst was " + ClockTime(slot.HalfHour) + " to " + ClockTime(slot.HalfHour+1) + " on " + day + ", with ")
			t = append(t, level).say(" answered in time")
			continue
		}
		t = t.say([]string{". Next came ", " and "}[i-1] + ClockTime(slot.HalfHour) + " on " + day + " (")
		t = append(t, level).say(")")
	}
	return t.say(".")
}
