package layout

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"callvault/internal/call/phone"
	"callvault/internal/provider/calllog"
)

// kind is a set of things that a cell could be. 0:02:05 is both a time of day and a length.
type kind uint16

const (
	kindMoment kind = 1 << iota // a date with a time of day
	kindDate
	kindClock
	kindLength
	kindPhone
	kindEpoch  // a count of seconds or days, which only a header shows to be a moment
	kindSerial // a spreadsheet's count of whole days, likewise
	kindText
)

var (
	clockTime = regexp.MustCompile(`(?i)^([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d([.,]\d+)?)?( ?[ap]\.?m\.?)?$`)
	plain     = regexp.MustCompile(`^\d+([.,]\d+)?$`)
	midnight  = regexp.MustCompile(`(?i)[ T](0?0:00(:00(\.0+)?)?|12:00(:00)? ?AM)$`)
	serialDay = regexp.MustCompile(`^4\d{4}$`)
	compact   = regexp.MustCompile(`^(19|20)\d{6}$`)
)

func isMoment(text string) bool {
	for _, order := range []calllog.DateOrder{calllog.DayFirst, calllog.MonthFirst} {
		if _, err := (calllog.Options{Zone: time.UTC, DateOrder: order}).ParseTime(text); err == nil {
			return true
		}
	}
	// An abbreviation after the time needs the zone that it belongs to.
	before, after, cut := cutLast(text, " ")
	return cut && len(after) >= 3 && strings.Trim(after, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" && strings.Contains(before, ":") && isMoment(before)
}

func cutLast(text, separator string) (before, after string, found bool) {
	if i := strings.LastIndex(text, separator); i >= 0 {
		return text[:i], text[i+len(separator):], true
	}
	return text, "", false
}

func kindOf(text string) (k kind) {
	const longest = 64 // No time, length or number is longer, and transcripts are slow to rule out.
	if len(text) > longest || !strings.ContainsAny(text, "0123456789") {
		return kindText
	}
	switch isPlain := plain.MatchString(text); {
	case serialDay.MatchString(text):
		k |= kindSerial
	case isPlain && isMoment(text):
		k |= kindEpoch
	case isPlain && !compact.MatchString(text):
	case isMoment(text) && midnight.MatchString(text):
		return kindMoment | kindDate
	case isMoment(text):
		return kindMoment
	case isMoment(text + " 12:00"):
		return kindDate
	}
	if clockTime.MatchString(text) {
		k |= kindClock
	}
	if _, err := calllog.ParseSeconds(text); err == nil {
		k |= kindLength
	}
	if digits := calllog.Unpunctuated(text); calllog.IsDialled(digits) && len(digits) >= 7 && len(digits) <= 16 {
		k |= kindPhone
	}
	if k == 0 {
		return kindText
	}
	return k
}

// contents is what the first rows show of one column.
type contents struct {
	name    string
	letters string
	cells   []string       // one for each row
	counts  map[string]int // of each value that is not empty
	filled  int
	kinds   kind // that most of its values have
}

func (s *Sheet) contents() []*contents {
	all := make([]*contents, len(s.Names))
	for i, name := range s.Names {
		c := &contents{name: name, letters: calllog.Letters(name), counts: map[string]int{}}
		for _, row := range s.First {
			if c.cells = append(c.cells, row[i]); row[i] != "" {
				c.counts[row[i]]++
				c.filled++
			}
		}
		having, withheld, zeros := map[kind]int{}, 0, 0
		for text, n := range c.counts {
			k := kindOf(text)
			if isNothing(text) {
				zeros += n // Logs write 0 for a time that never came.
				continue
			}
			if phone.IsWithheld(text) && k == kindText {
				withheld += n
			}
			for bit := kindMoment; bit <= kindText; bit <<= 1 {
				if k&bit != 0 {
					having[bit] += n
				}
			}
		}
		for bit := kindMoment; bit <= kindText; bit <<= 1 {
			// Extensions and withheld callers stand among phone numbers.
			if n, rest := having[bit], c.filled-zeros; n > 0 && (n*4 >= rest*3 || bit == kindPhone && n*2 > rest-withheld) {
				c.kinds |= bit
			}
		}
		if zeros > 0 && zeros == c.filled {
			c.kinds = kindLength
		}
		all[i] = c
	}
	return all
}

func (c *contents) is(k kind) bool { return c.kinds&k != 0 }

// share is the part of the column's values, from 0 to 1, that pass a test.
func (c *contents) share(test func(string) bool) float64 {
	var passed int
	for text, n := range c.counts {
		if test(text) {
			passed += n
		}
	}
	return float64(passed) / float64(max(c.filled, 1))
}

// hasWords reports whether the column has few enough different values for someone to explain each.
func (c *contents) hasWords() bool {
	const most = 30
	return c.filled > 0 && len(c.counts) <= most && !c.is(kindMoment|kindDate|kindClock|kindPhone|kindEpoch)
}

// lengths reads each cell as a length, or as nil.
func (c *contents) lengths() []*int32 {
	all, unit, hours := make([]*int32, len(c.cells)), unitOf(c.name), slices.ContainsFunc(c.cells, calllog.ShowsHours)
	for i, text := range c.cells {
		if hours {
			text = calllog.WithHours(text)
		}
		all[i], _ = calllog.ParseLength(text, unit)
	}
	return all
}
