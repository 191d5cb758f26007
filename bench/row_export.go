package main

import (
	"context"
	"fmt"
	"time"
)

// export runs once, being long. Memory is constant if the year's peak is close to that of a month.
func (b *bench) export(ctx context.Context) (lines []line, err error) {
	err = b.onFull(ctx, "export", func(s *target, r *reader) error {
		if _, err := r.get(ctx, "/api/v1/calls.csv?"+r.days(30, 0)); err != nil {
			return err
		}
		monthPeak, began := s.peakMemory(), time.Now()
		year, err := r.get(ctx, "/api/v1/calls.csv")
		if err != nil {
			return err
		}
		took, yearPeak := time.Since(began), s.peakMemory()
		var stored int
		if err := s.db.QueryRow(ctx, "SELECT count(*) FROM calls").Scan(&stored); err != nil {
			return err
		}
		if exported := year.lines - 1; exported != stored {
			return fmt.Errorf("%d calls were exported, of %d", exported, stored)
		}
		l := line{
			measure: fmt.Sprintf("A year's export, %s calls and %s: time and peak memory", count(stored), megabytes(float64(year.bytes))),
			result:  fmt.Sprintf("%.0f s, %s", took.Seconds(), megabytes(yearPeak)), beside: "a month's: " + megabytes(monthPeak), target: "constant memory",
		}
		if yearPeak > 0 {
			l.verdict = judge(yearPeak < 1.2*monthPeak)
		}
		lines = append(lines, l)
		return nil
	})
	return lines, err
}
