package report

import (
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// Dates is a run of days, with both ends included.
type Dates struct{ From, To practice.Date }

// MonthOf returns the calendar month that a day is in.
func MonthOf(day practice.Date) Dates {
	first := practice.Date{Year: day.Year, Month: day.Month, Day: 1}
	return Dates{first, addMonths(first, 1).AddDays(-1)}
}

func addMonths(first practice.Date, n int) practice.Date {
	return practice.DateOf(first.Start(time.UTC).AddDate(0, n, 0))
}

// daysMost is three years, with a leap day.
const daysMost = 1096

// Check refuses dates for which there can be no report.
func (d Dates) Check(today practice.Date) error {
	switch {
	case d.From.After(today):
		return refusal.Invalid("Those dates have not come yet. Choose a period that begins today or earlier.")
	case d.From.Year < 1970:
		return refusal.Invalid("Reports go back to 1970 at most. Check the year.")
	case d.Len() > daysMost:
		return refusal.Invalid("A report covers three years at most. Choose a shorter period.")
	}
	return nil
}

// Len is how many days there are.
func (d Dates) Len() int { return DaysBetween(d.From, d.To) + 1 }

// UpTo leaves out the days after last.
func (d Dates) UpTo(last practice.Date) Dates {
	if d.To.After(last) {
		d.To = last
	}
	return d
}

// Before returns the days to compare these with. Whole months go against as many
// months before, and under a week against the same weekdays a week before, since
// a Monday is not like a Sunday. Days that have not come are matched by none.
func (d Dates) Before(today practice.Date) Dates {
	back := max(d.Len(), 7)
	before := Dates{d.From.AddDays(-back), d.To.AddDays(-back)}
	if d.From.Day == 1 && d.To == MonthOf(d.To).To {
		months := (d.To.Year-d.From.Year)*12 + int(d.To.Month-d.From.Month) + 1
		before = Dates{addMonths(d.From, -months), d.From.AddDays(-1)}
	}
	if d.To.After(today) {
		return before.UpTo(before.From.AddDays(max(DaysBetween(d.From, today), 0)))
	}
	return before
}

// Steps cuts the days into as few as a chart can show: days for up to two months,
// then weeks from Monday for up to a year, then months.
func (d Dates) Steps() (steps []Dates, unit string) {
	unit, end := "day", func(from practice.Date) practice.Date { return from }
	switch {
	case d.Len() > 366:
		unit, end = "month", func(from practice.Date) practice.Date { return MonthOf(from).To }
	case d.Len() > 62:
		unit, end = "week", func(from practice.Date) practice.Date { return from.AddDays(int(7-from.Weekday()) % 7) }
	}
	for from := d.From; !from.After(d.To); from = end(from).AddDays(1) {
		steps = append(steps, Dates{from, end(from)}.UpTo(d.To))
	}
	return steps, unit
}

// String writes the days as a person would, with no month or year twice.
func (d Dates) String() string {
	from, to := d.From.Start(time.UTC), d.To.Start(time.UTC)
	const full = "2 January 2006"
	switch {
	case d.From == d.To:
		return from.Format("Monday " + full)
	case d == MonthOf(d.From):
		return from.Format("January 2006")
	case d == YearOf(d.From):
		return from.Format("2006")
	case d == QuarterOf(d.From):
		return from.Format("January") + " to " + to.Format("January 2006")
	case MonthOf(d.From) == MonthOf(d.To):
		return from.Format("2") + " to " + to.Format(full)
	case d.From.Year == d.To.Year:
		return from.Format("2 January") + " to " + to.Format(full)
	}
	return from.Format(full) + " to " + to.Format(full)
}

// Tally is the figures of some days, and how far they can be believed.
type Tally struct {
	Figures
	Standing Standing // the worst of the days
	Troubled bool     // an incident fell in them, or they have a gap
}

// Over adds up some of the analysis's days.
func (a *Analysis) Over(d Dates) Tally {
	t := Tally{Standing: NoData}
	for day := d.From; !day.After(d.To); day = day.AddDays(1) {
		if f := a.Days[day]; f != nil {
			t.Merge(f)
		}
		if v, ok := a.Coverage.verdicts[day]; ok {
			t.Standing, t.Troubled = Worse(t.Standing, v.standing), t.Troubled || v.hole || v.standing == Gap
		}
	}
	for _, s := range a.Coverage.Sites {
		t.Troubled = t.Troubled || len(s.troubled) > 0 && s.troubled.Overlaps(practice.Period{From: d.From.Start(s.Site.Zone), To: d.To.AddDays(1).Start(s.Site.Zone)})
	}
	return t
}

// Worst is the standing that speaks for all of a site's days.
func (s SiteCoverage) Worst() Standing {
	worst := NoData
	for _, day := range s.Days {
		worst = Worse(worst, day.Standing)
	}
	return worst
}

// Unheard reports whether nothing is known of a day on which a site was open.
func (c Completeness) Unheard(d Dates) bool {
	for day := d.From; !day.After(d.To); day = day.AddDays(1) {
		opened := func(s SiteCoverage) bool { return s.Site.OpensIn(day.Whole(s.Site.Zone)) }
		if c.Standing(day) == NoData && slices.ContainsFunc(c.Sites, opened) {
			return true
		}
	}
	return false
}

// Troubled reports whether an incident fell in the site's days, or one has a gap.
func (s SiteCoverage) Troubled() bool { return len(s.troubled) > 0 || s.Worst() == Gap }

// HasData reports whether anything is known of any of the site's days.
func (s SiteCoverage) HasData() bool { return slices.ContainsFunc(s.Days, DayStanding.known) }

func (d DayStanding) known() bool { return d.Standing != NoData }

// UnheardDays counts the days on which the site was open and nothing is known of it.
func (s SiteCoverage) UnheardDays() (n int) {
	for _, day := range s.Days {
		if day.Standing == NoData && s.isUnheard(day.Date) {
			n++
		}
	}
	return n
}

func (s SiteCoverage) isUnheard(day practice.Date) bool {
	return s.Site.ID != call.Unassigned && s.Standing(day) == NoData && s.Site.OpensIn(day.Whole(s.Site.Zone))
}

// dayVerdict is what all of a report's sites together say of one day.
type dayVerdict struct {
	standing Standing
	// hole means that, between days with data, a site lacks this one, which another has.
	// That lowers the total, which would pass for a quiet day.
	hole bool
}

// judgeDays is done once, since a page asks about each day many times.
func (c Completeness) judgeDays() map[practice.Date]dayVerdict {
	all := map[practice.Date]dayVerdict{}
	for _, s := range c.Sites {
		first, last := slices.IndexFunc(s.Days, DayStanding.known), len(s.Days)-1
		for last >= 0 && !s.Days[last].known() {
			last--
		}
		for i, day := range s.Days {
			v, seen := all[day.Date]
			if !seen {
				v.standing = c.Standing(day.Date)
			}
			hole := first < i && i < last && v.standing != NoData && !day.known() && s.isUnheard(day.Date)
			if !seen || hole {
				v.hole = hole
				all[day.Date] = v
			}
		}
	}
	return all
}
