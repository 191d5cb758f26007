package practice_test

import (
	"strings"
	"testing"

	"callvault/internal/practice"
)

func TestDaysThatAreNamedAgainAddNoWorkToEachRangeOfTimes(t *testing.T) {
	allocations := func(text string) float64 {
		return testing.AllocsPerRun(1, func() {
			if _, err := practice.ParseHours(text); err != nil {
				t.Fatal(err)
			}
		})
	}
	days, times := strings.Repeat("mon-sun ", 200), strings.Repeat("08:00-09:00 ", 200)
	if both, apart := allocations(days+times), allocations(days+"08:00-09:00")+allocations("mon-sun "+times); both > 2*apart {
		t.Errorf("%v allocations for both, and %v for each apart", both, apart)
	}
}
