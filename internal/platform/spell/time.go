package spell

import (
	"fmt"
	"math"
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

// Seconds writes a wait or a talk to the nearest second, or nothing when it is unknown.
func Seconds[N int32 | float64](seconds *N) string {
	if seconds == nil {
		return ""
	}
	return Stopwatch(time.Duration(math.Round(float64(*seconds))) * time.Second)
}
