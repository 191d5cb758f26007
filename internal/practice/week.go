package practice

import (
	"fmt"
	"strings"
	"time"
)

// Week is the days in the order that forms list them.
var Week = [7]time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday, time.Saturday, time.Sunday}

func clock(minutes int) string { return fmt.Sprintf("%02d:%02d", minutes/60, minutes%60) }

func (s span) String() string { return clock(s.from) + "-" + clock(s.to) }

// Days writes the times of each day of Week, such as "08:00-12:30 13:30-18:00". A closed day is empty.
func (h Hours) Days() (days [7]string) {
	for i, day := range Week {
		var times []string
		for _, s := range h.week[day] {
			if s.from < s.to {
				times = append(times, s.String())
			}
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
				return Hours{}, fmt.Errorf("%s: %.30q is not a range of times; write it like 08:00-18:30, on the 24-hour clock", Week[i], word)
			}
			if text, minute, ok := maybeAfternoon(word, s); ok {
				return Hours{}, fmt.Errorf("%s: write %s as %d:%02d for the afternoon, or as 0%[2]s for the morning", Week[i], text, minute/60+12, minute%60)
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

// maybeAfternoon finds a time that was probably meant on the 12-hour clock, as in
// 9:00-5:00 or 1:00-5:00. Taken as written, it would have a site watched for silence at night.
func maybeAfternoon(word string, s span) (text string, minute int, found bool) {
	const hour, short = 60, len("5:00")
	switch from, to, _ := strings.Cut(word, "-"); {
	case len(from) == short && s.from >= hour && s.from < 6*hour:
		return from, s.from, true
	case len(to) == short && s.to >= hour && s.to < s.from:
		return to, s.to, true
	}
	return "", 0, false
}
