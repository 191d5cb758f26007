package report

import (
	"time"

	"callvault/internal/practice"
)

// QuarterOf returns the calendar quarter that a day is in.
func QuarterOf(day practice.Date) Dates {
	first := practice.Date{Year: day.Year, Month: day.Month - (day.Month-1)%3, Day: 1}
	return Dates{first, addMonths(first, 3).AddDays(-1)}
}

// YearOf returns the calendar year that a day is in.
func YearOf(day practice.Date) Dates {
	return Dates{practice.Date{Year: day.Year, Month: time.January, Day: 1}, practice.Date{Year: day.Year, Month: time.December, Day: 31}}
}

// YearBefore returns the same period last year: the same months if these are whole months, and
// otherwise the same weekdays 52 weeks earlier. Days that have not come are matched by none.
func (d Dates) YearBefore(today practice.Date) Dates {
	const weeks52 = 364
	before := Dates{d.From.AddDays(-weeks52), d.To.AddDays(-weeks52)}
	if last := MonthOf(d.To); d.From.Day == 1 && d.To == last.To {
		before = Dates{addMonths(d.From, -12), MonthOf(addMonths(last.From, -12)).To}
	}
	if d.To.After(today) {
		return before.UpTo(before.From.AddDays(max(DaysBetween(d.From, today), 0)))
	}
	return before
}

// Months returns the calendar months that the days touch, oldest first.
func (d Dates) Months() (months []Dates) {
	for month := MonthOf(d.From); !month.From.After(d.To); month = MonthOf(month.To.AddDays(1)) {
		months = append(months, month)
	}
	return months
}
