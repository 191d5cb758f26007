package rota

import (
	"iter"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

// When is one half hour of a rota.
type When struct {
	Date     practice.Date
	HalfHour int
}

// SinceMidnight is what the site's clock shows when the half hour begins.
func (w When) SinceMidnight() time.Duration { return time.Duration(w.HalfHour) * report.HalfHour }

// OpenSlots yields the half hours in which the site is open, in order.
func (r *Rota) OpenSlots() iter.Seq2[When, Slot] {
	return func(yield func(When, Slot) bool) {
		for d := range r.Days {
			for i, slot := range r.Days[d].Slots {
				if slot.Open && !yield(When{r.Days[d].Date, i}, slot) {
					return
				}
			}
		}
	}
}

// Summary adds up a rota's week.
type Summary struct {
	// These count half hours: all that are open, and of those the ones with Calls, with Needed, with both Needed and Answering, and that are Short.
	Open, Forecast, Staffed, Compared, Short int
	Calls, StaffHours                        float64
	// Busiest is the first half hour with the most calls, and Peak is its figures.
	Busiest When
	Peak    Slot
}

// Partial reports whether some open half hours have no forecast, so that the sums are too low.
func (s Summary) Partial() bool { return s.Forecast < s.Open }

// Summary adds up the week.
func (r *Rota) Summary() (s Summary) {
	for when, slot := range r.OpenSlots() {
		if s.Open++; slot.Calls == nil {
			continue
		}
		s.Forecast++
		if s.Calls += *slot.Calls; s.Peak.Calls == nil || *slot.Calls > *s.Peak.Calls {
			s.Busiest, s.Peak = when, slot
		}
		if slot.Needed == nil {
			continue
		}
		s.Staffed++
		if s.StaffHours += float64(*slot.Needed) * report.HalfHour.Hours(); slot.Answering != nil {
			s.Compared++
		}
		if slot.Short {
			s.Short++
		}
	}
	return s
}
