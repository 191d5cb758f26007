package practice

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"callvault/internal/platform/refusal"
)

const (
	minutesPerHour = 60
	minutesPerDay  = 24 * minutesPerHour
	noon           = 12 * minutesPerHour
	// A range that starts this late and ends earlier can only be a night shift. One that starts
	// sooner, such as 09:00-05:00, is more often a day on the 12-hour clock.
	evening = 16 * minutesPerHour

	nextDay = "+1"
)

// span is a stretch of the wall clock, in minutes from one midnight.
type span struct{ from, to int }

var timeRange = regexp.MustCompile(`^(\d{1,2}):([0-5]\d)-(\d{1,2}):([0-5]\d)(\+1)?$`)

func clock(minutes int) string { return fmt.Sprintf("%02d:%02d", minutes/60, minutes%60) }

func (s span) String() string {
	switch end := s.to - minutesPerDay; {
	case end <= 0:
		return clock(s.from) + "-" + clock(s.to)
	case s.from >= evening && end < s.from:
		return clock(s.from) + "-" + clock(end)
	default:
		return clock(s.from) + "-" + clock(end) + nextDay
	}
}

// parseSpan reads a range of times. One that runs past midnight ends after minutesPerDay.
func parseSpan(word string) (span, bool) {
	m := timeRange.FindStringSubmatch(word)
	if m == nil {
		return span{}, false
	}
	minutes := func(hour, minute string) int {
		h, _ := strconv.Atoi(hour) // the pattern admits only digits
		m, _ := strconv.Atoi(minute)
		return h*minutesPerHour + m
	}
	s := span{minutes(m[1], m[2]), minutes(m[3], m[4])}
	if s.from >= minutesPerDay || s.to > minutesPerDay {
		return span{}, false
	}
	if m[5] == nextDay || s.to < s.from {
		s.to += minutesPerDay
	}
	return s, s.from < s.to && s.to < 2*minutesPerDay
}

// checkClock refuses a range that was probably meant on the 12-hour clock, as 9:00-5:00 and
// 1:00-5:00 are. Taken as written, it would have a site watched for silence at night.
func checkClock(word string, s span) error {
	from, to, _ := strings.Cut(word, "-")
	switch end := s.to - minutesPerDay; {
	case strings.HasSuffix(word, nextDay):
	case end > 0 && s.from < evening && end < noon && end+noon > s.from:
		return refusal.Invalid("write %s as %s for the afternoon, or the range as %s if it runs past midnight", to, clock(end+noon), s)
	case end > 0 && s.from < evening:
		return refusal.Invalid("%s ends before it starts; write it as %s if it runs past midnight", word, s)
	case len(from) == len("5:00") && s.from >= minutesPerHour && s.from < 6*minutesPerHour && s.to < noon:
		return refusal.Invalid("write %s as %s for the afternoon, or as %s for the morning", from, clock(s.from+noon), clock(s.from))
	}
	return nil
}

// withSpan adds s to spans that are in order and never touch.
func withSpan(spans []span, s span) []span {
	all := slices.Concat(spans, []span{s})
	slices.SortFunc(all, func(a, b span) int { return a.from - b.from })
	merged := all[:1]
	for _, next := range all[1:] {
		if last := &merged[len(merged)-1]; next.from <= last.to {
			last.to = max(last.to, next.to)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}
