package templates

import (
	"fmt"
	"time"

	"callvault/internal/platform/spell"
)

// Stopwatch is spell.Stopwatch, for pages.
func Stopwatch(d time.Duration) string { return spell.Stopwatch(d) }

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

// Count is spell.Count, for templates.
func Count[N ~int | ~int32 | ~int64](n N) string { return spell.Count(n) }

// Percent is spell.Percent, for templates.
func Percent(rate *float64) string { return spell.Percent(rate) }

// CountOf is spell.CountOf, for templates.
func CountOf[N int | int64](n N, noun string) string { return spell.CountOf(n, noun) }

// TrustWord is how the API and the board's script are told whether figures are current.
func TrustWord(stale bool) string {
	if stale {
		return "stale"
	}
	return "live"
}
