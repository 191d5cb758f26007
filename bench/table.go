package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// line is one line of the table.
type line struct {
	measure, result, beside, target string
	verdict                         verdict // empty where there is no target to judge by
}

type verdict string

const (
	met    verdict = "yes"
	missed verdict = "**no**"
)

func judge(holds bool) verdict {
	if holds {
		return met
	}
	return missed
}

func table(lines []line) string {
	var text strings.Builder
	text.WriteString("| Measure | Callvault | Beside | Target | Met |\n|---|---|---|---|---|\n")
	for _, l := range lines {
		fmt.Fprintf(&text, "| %s | %s | %s | %s | %s |\n", l.measure, l.result, l.beside, l.target, l.verdict)
	}
	return text.String()
}

// percentile is by nearest rank, so it is always a value that was measured.
func percentile[T cmp.Ordered](values []T, p int) T {
	if len(values) == 0 {
		var none T
		return none
	}
	return slices.Sorted(slices.Values(values))[(len(values)*p+99)/100-1]
}

func median[Run any, T cmp.Ordered](runs []Run, figure func(Run) T) T {
	values := make([]T, len(runs))
	for i, run := range runs {
		values[i] = figure(run)
	}
	return percentile(values, 50)
}

// medianPercentile takes a percentile of each run, and the median of those.
func medianPercentile(runs [][]time.Duration, p int) time.Duration {
	return median(runs, func(took []time.Duration) time.Duration { return percentile(took, p) })
}

func millis(d time.Duration) string {
	ms := d.Seconds() * 1000
	if ms < 100 {
		return fmt.Sprintf("%.1f ms", ms)
	}
	return count(ms) + " ms"
}

func megabytes(bytes float64) string {
	if bytes == 0 {
		return "not measured"
	}
	return count(bytes/1e6) + " MB"
}

// count writes a whole number with commas.
func count[T int | int64 | float64](n T) string {
	digits := fmt.Sprintf("%.0f", float64(n))
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
