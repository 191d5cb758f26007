package practice

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"callvault/internal/platform/refusal"
)

// Hours is a weekly pattern of opening times. The zero value is never open.
type Hours struct {
	text string
	// Both are by time.Weekday, sorted and never overlapping. A night is cut at midnight
	// in week, and whole in begun, under the day on which it starts.
	week, begun [7][]span
	notGiven    bool // nobody has said yet when the site opens
}

var (
	hoursNotGiven = Hours{text: "never", notGiven: true}

	spacedDash  = regexp.MustCompile(`\s*[-–]\s*`)
	spacedPlus  = regexp.MustCompile(`\s*\+\s*`)
	rangeInText = regexp.MustCompile(`\d+:\d+\s*[-–]\s*\d+:\d+(\s*\+\s*1)?`)
)

// ParseHours reads "always", "never", or days followed by times, such as
// "mon-fri 08:00-12:30 13:30-18:00, sat 09:00-12:00". A range may run past midnight,
// as 22:00-06:00 does. One that starts before 16:00 must say so: 09:00-05:00+1.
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
		return Hours{}, refusal.Invalid(`hours %q: %s; write them like "mon-fri 08:00-18:30, sat 09:00-12:00", or "always" or "never"`, text, problem)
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
		if err := checkClock(word, s); err != nil {
			return Hours{}, refusal.Invalid("hours %q: %v", text, err)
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

// storedHours reads hours from the database. Those that ParseHours would query were accepted
// as written when they were stored, so they keep that meaning, and are spelt to show it.
func storedHours(text string) (Hours, error) {
	if text == "" {
		return hoursNotGiven, nil
	}
	return ParseHours(rangeInText.ReplaceAllStringFunc(text, func(written string) string {
		word := words(written)[0]
		if s, ok := parseSpan(word); ok && checkClock(word, s) != nil {
			return s.String()
		}
		return written
	}))
}

func (h Hours) stored() string {
	if h.notGiven {
		return ""
	}
	return h.text
}

func words(text string) []string {
	text = spacedPlus.ReplaceAllString(spacedDash.ReplaceAllString(text, "-"), "+")
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,;", r) })
}

func (h Hours) String() string { return h.text }

// Equal reports whether both open at the same times, however they were written.
func (h Hours) Equal(other Hours) bool {
	return slices.EqualFunc(h.week[:], other.week[:], slices.Equal[[]span])
}

// Include reports whether the hours are open at the weekday and time that t has in its own zone.
func (h Hours) Include(t time.Time) bool {
	minute := minuteOf(t)
	return slices.ContainsFunc(h.week[t.Weekday()], func(s span) bool { return s.from <= minute && minute < s.to })
}

func (h *Hours) add(day time.Weekday, s span) {
	h.begun[day] = withSpan(h.begun[day], s)
	h.week[day] = withSpan(h.week[day], span{s.from, min(s.to, minutesPerDay)})
	if next := (day + 1) % 7; s.to > minutesPerDay {
		h.week[next] = withSpan(h.week[next], span{0, s.to - minutesPerDay})
	}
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
