package templates

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// Stopwatch writes a length of time as 0:07, 12:30 or 1:02:03.
func Stopwatch(d time.Duration) string {
	s := max(int64(d/time.Second), 0)
	if s < 3600 {
		return fmt.Sprintf("%d:%02d", s/60, s%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
}

// Span writes a length of time roughly, in the largest unit that suits it.
func Span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d s", max(d/time.Second, 0))
	case d < 10*time.Minute && d%time.Minute >= time.Second:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 48*time.Hour && d%time.Hour < time.Minute:
		return fmt.Sprintf("%d h", d/time.Hour)
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
	default:
		return fmt.Sprintf("%d days", d/(24*time.Hour))
	}
}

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

// TrustWord is how the API and the board's script are told whether figures are current.
func TrustWord(stale bool) string {
	if stale {
		return "stale"
	}
	return "live"
}
