package practice

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const minutesPerDay = 24 * 60

// Hours is a weekly pattern of opening times. The zero value is never open.
type Hours struct {
	text string
	week [7][]span // by time.Weekday; sorted, and never overlapping
}

// span is a stretch of one day, in minutes on the wall clock.
type span struct{ from, to int }

var (
	spacedDash = regexp.MustCompile(`\s*[-–]\s*`)
	timeRange  = regexp.MustCompile(`^(\d{1,2}):([0-5]\d)-(\d{1,2}):([0-5]\d)$`)
)

// ParseHours reads "always", "never", or days followed by times, such as
// "mon-fri 08:00-12:30 13:30-18:00, sat 09:00-12:00". A range that ends before
// it starts runs past midnight.
func ParseHours(text string) (Hours, error) {
	h := Hours{text: strings.ToLower(strings.Join(strings.Fields(text), " "))}
	pattern := h.text
	switch pattern {
	case "never":
		return h, nil
	case "always":
		pattern = "mon-sun 00:00-24:00"
	}
	bad := func(problem string) (Hours, error) {
		return Hours{}, fmt.Errorf(`hours %q: %s; write them like "mon-fri 08:00-18:30, sat 09:00-12:00", or "always" or "never"`, text, problem)
	}

	var days []time.Weekday
	timed := false // whether the days read last have had their times
	for _, word := range words(pattern) {
		if more, ok := parseDays(word); ok {
			if timed {
				days, timed = nil, false
			}
			// Each range of times is added to each day, so a day that is named again must not count again.
			days = slices.Compact(slices.Sorted(slices.Values(append(days, more...))))
			continue
		}
		s, ok := parseSpan(word)
		if !ok {
			return bad(fmt.Sprintf("%q is neither days nor a range of times", word))
		}
		if len(days) == 0 {
			return bad(fmt.Sprintf("%q has no days before it", word))
		}
		for _, day := range days {
			h.add(day, s)
		}
		timed = true
	}
	if !timed {
		return bad("the times are missing")
	}
	return h, nil
}

func words(text string) []string {
	return strings.FieldsFunc(spacedDash.ReplaceAllString(text, "-"), func(r rune) bool { return strings.ContainsRune(" ,;", r) })
}

func (h Hours) String() string { return h.text }

func (h *Hours) add(day time.Weekday, s span) {
	if s.to < s.from {
		h.add((day+1)%7, span{0, s.to})
		s.to = minutesPerDay
	}
	all := slices.Concat(h.week[day], []span{s})
	slices.SortFunc(all, func(a, b span) int { return a.from - b.from })
	merged := all[:1]
	for _, next := range all[1:] {
		if last := &merged[len(merged)-1]; next.from <= last.to {
			last.to = max(last.to, next.to)
		} else {
			merged = append(merged, next)
		}
	}
	h.week[day] = merged
}

func parseDays(word string) ([]time.Weekday, bool) {
	firstName, lastName, isRange := strings.Cut(word, "-")
	if !isRange {
		lastName = firstName
	}
	first, okFirst := parseDay(firstName)
	last, okLast := parseDay(lastName)
	if !okFirst || !okLast {
		return nil, false
	}
	days := []time.Weekday{first}
	for day := first; day != last; {
		day = (day + 1) % 7
		days = append(days, day)
	}
	return days, true
}

func parseDay(name string) (time.Weekday, bool) {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), name) {
			return day, true
		}
	}
	return 0, false
}

func parseSpan(word string) (span, bool) {
	m := timeRange.FindStringSubmatch(word)
	if m == nil {
		return span{}, false
	}
	minutes := func(hour, minute string) int {
		h, _ := strconv.Atoi(hour) // the pattern admits only digits
		m, _ := strconv.Atoi(minute)
		return h*60 + m
	}
	s := span{minutes(m[1], m[2]), minutes(m[3], m[4])}
	return s, s.from < minutesPerDay && s.to <= minutesPerDay && s.from != s.to
}
