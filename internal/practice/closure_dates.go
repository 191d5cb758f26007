package practice

import (
	"cmp"
	"slices"
	"time"
)

// Occurrences lists the times that the closure holds on any day from `from` to `to`, each as a closure of its own.
func (c Closure) Occurrences(from, to Date) []Closure {
	all := []Closure{c}
	if c.Yearly {
		all = nil
		for years := max(from.Year-c.Last.Year, 0); c.First.Year+years <= to.Year; years++ {
			all = append(all, c.yearsLater(years))
		}
	}
	return slices.DeleteFunc(all, func(o Closure) bool { return o.First.After(to) || from.After(o.Last) || o.First.After(o.Last) })
}

// yearsLater ends before it begins if the closure is only of 29 February and that year has none.
func (c Closure) yearsLater(years int) Closure {
	c.Yearly, c.First.Year, c.Last.Year = false, c.First.Year+years, c.Last.Year+years
	if day := c.First.AddDays(0); day != c.First {
		c.First, c.from = day, 0
	}
	if day := c.Last.AddDays(0); day != c.Last {
		c.Last, c.to = day.AddDays(-1), minutesPerDay
	}
	return c
}

// ClosuresIn lists the site's closures between two days, oldest first. A time in which
// the whole site was shut down is among them, with no id, and cut to those days.
func (s Site) ClosuresIn(from, to Date) (all []Closure) {
	for _, c := range s.Closures {
		all = append(all, c.Occurrences(from, to)...)
	}
	days := Period{from.Start(s.Zone), to.AddDays(1).Start(s.Zone)}
	for _, shut := range Periods(nil).Plus(days).Minus(s.inService(days)...) {
		begins, ends := shut.From.In(s.Zone), shut.To.Add(-time.Nanosecond).In(s.Zone)
		all = append(all, Closure{
			SiteID: s.ID, Reason: "The site had closed down", First: DateOf(begins), Last: DateOf(ends),
			from: minuteOf(begins), to: minuteOf(ends) + 1,
		})
	}
	slices.SortStableFunc(all, Closure.Compare)
	return all
}

// Compare orders closures by when they begin.
func (c Closure) Compare(other Closure) int {
	return cmp.Or(cmp.Compare(c.First.number(), other.First.number()), cmp.Compare(c.from, other.from))
}

func minuteOf(t time.Time) int { return t.Hour()*minutesPerHour + t.Minute() }

// WholeDay is a closure of all of one day, at every site.
func WholeDay(day Date, reason string) Closure {
	return Closure{Reason: reason, First: day, Last: day, to: minutesPerDay}
}

// ClosedAllDay reports whether one closure covers the whole day at a site, or at EverySite.
func (d *Directory) ClosedAllDay(siteID int32, day Date) bool {
	return slices.ContainsFunc(d.Closures(Scope{Sites: []int32{siteID}}), func(c Closure) bool {
		closed, covered := c.on(day)
		return covered && closed == span{0, minutesPerDay}
	})
}
