package practice

import (
	"strings"
	"time"

	"callvault/internal/platform/refusal"
)

// Week is the days in the order that forms list them.
var Week = [7]time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday, time.Saturday, time.Sunday}

// Days writes the times of each day of Week, such as "08:00-12:30 13:30-18:00". A closed day is empty.
// A night stays with the day on which it starts, so that correcting it leaves nothing on the next.
func (h Hours) Days() (days [7]string) {
	for i, day := range Week {
		var times []string
		for _, s := range h.begun[day] {
			times = append(times, s.String())
		}
		days[i] = strings.Join(times, " ")
	}
	return days
}

// HoursOfDays reads what Days writes, with the same freedom as ParseHours.
func HoursOfDays(days [7]string) (Hours, error) {
	for i, text := range days {
		times := words(text)
		if len(times) == 1 && strings.EqualFold(times[0], "closed") {
			times = nil
		}
		for _, word := range times {
			s, ok := parseSpan(word)
			if !ok {
				return Hours{}, refusal.Invalid("%s: %.30q is not a range of times; write it like 08:00-18:30, on the 24-hour clock", Week[i], word)
			}
			if err := checkClock(word, s); err != nil {
				return Hours{}, refusal.Invalid("%s: %v", Week[i], err)
			}
		}
		days[i] = strings.Join(times, " ")
	}
	var runs []string
	var last int
	for first := 0; first < len(days); first = last + 1 {
		for last = first; last+1 < len(days) && days[last+1] == days[first]; {
			last++
		}
		names := Week[first].String()[:3]
		if last > first {
			names += "-" + Week[last].String()[:3]
		}
		if days[first] != "" {
			runs = append(runs, names+" "+days[first])
		}
	}
	switch text := strings.Join(runs, ", "); text {
	case "":
		return ParseHours("never")
	case "Mon-Sun 00:00-24:00":
		return ParseHours("always")
	default:
		return ParseHours(text)
	}
}
