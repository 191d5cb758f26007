package holiday

// This file composes the two calendars that the library lacks from its parts.

import (
	"slices"
	"time"

	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/gb"
)

var scotland = []*cal.Holiday{
	gb.NewYear,
	// Like Boxing Day, it follows a holiday whose substitute may have taken the Monday.
	fixed("2 January", time.January, 2, gb.BoxingDay.Observed),
	gb.GoodFriday, gb.EarlyMay, gb.SpringHoliday, gb.SummerHolidayScotland,
	fixed("St Andrew's Day", time.November, 30, gb.NewYear.Observed),
	gb.ChristmasDay, gb.BoxingDay,
}

var northernIreland = slices.Concat(gb.Holidays, []*cal.Holiday{
	fixed("St Patrick's Day", time.March, 17, gb.NewYear.Observed),
	fixed("Battle of the Boyne", time.July, 12, gb.NewYear.Observed),
})

func fixed(name string, month time.Month, day int, observed []cal.AltDay) *cal.Holiday {
	return &cal.Holiday{Name: name, Month: month, Day: day, Observed: observed, Func: cal.CalcDayOfMonth}
}
