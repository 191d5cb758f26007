// Package spell writes numbers as people read them, so that pages, files and mail round alike.
package spell

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Count writes a number that is not negative, with commas between thousands.
func Count[N ~int | ~int32 | ~int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Percent writes a rate between 0 and 1, or nothing when it is unknown. It
// never rounds to all or none: one lost caller in a thousand still shows.
func Percent(rate *float64) string {
	if rate == nil {
		return ""
	}
	switch whole := math.Round(*rate * 100); {
	case whole == 0 && *rate > 0:
		return "<1%"
	case whole == 100 && *rate < 1:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", whole)
	}
}

// CountOf writes a number of things whose plural ends in s.
func CountOf[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}

// List writes "a, b and c".
func List(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// FirstFew never sums up a single item, which would take as much room as the item.
func FirstFew(items []string, shown int, rest string) []string {
	if len(items) <= shown+1 {
		return items
	}
	return append(items[:shown], fmt.Sprintf(rest, len(items)-shown))
}
