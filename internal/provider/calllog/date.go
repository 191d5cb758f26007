package calllog

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// DateOrder says how to read a date such as 03/04/2026.
type DateOrder string

// The orders of a date whose year comes last.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

var (
	numericDate = regexp.MustCompile(`^(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4}|\d{2})\b`)
	weekday     = regexp.MustCompile(`(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*`)
	ordinal     = regexp.MustCompile(`(\d)(st|nd|rd|th)\b`)
	dateMarks   = strings.NewReplacer("-", " ", "/", " ", ".", " ", ",", " ", "Sept ", "Sep ")
)

// The layouts that a date is tried against, once its marks have become spaces.
var (
	plainLayouts = []string{"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06"}
	orderLayouts = map[DateOrder][]string{DayFirst: {"2 1 2006", "2 1 06"}, MonthFirst: {"1 2 2006", "1 2 06"}}
)

// shownOrder returns the order that a date shows by itself, if it does.
func shownOrder(text string) DateOrder {
	if len(text) > 4 && text[0] == '2' && text[1] == '0' && text[4] == '-' {
		return "" // The year is first, as it mostly is.
	}
	date := withoutWeekday(text)
	switch m := numericDate.FindStringSubmatch(date); {
	case m == nil:
		return ""
	case atoi(m[3]) > 12:
		return MonthFirst
	case atoi(m[1]) > 12 || m[2] == ".": // Nobody who writes dots puts the month first.
		return DayFirst
	case date != text:
		// Mon 03/02/2026 is in March, since 3 February was a Tuesday.
		fits := func(order DateOrder) bool {
			day, err := Options{DateOrder: order}.parseDate(m[0])
			return err == nil && len(text) > 3 && strings.EqualFold(day.Format("Mon"), text[:3])
		}
		if dayFirst := fits(DayFirst); dayFirst && !fits(MonthFirst) {
			return DayFirst
		} else if !dayFirst && fits(MonthFirst) {
			return MonthFirst
		}
	}
	return ""
}

func withoutWeekday(text string) string {
	return strings.Trim(weekday.ReplaceAllString(text, ""), " ,.")
}

// parseDate returns midnight UTC on the date written.
func (o Options) parseDate(text string) (time.Time, error) {
	date := withoutWeekday(text)
	layouts, cure := plainLayouts, "write it like 2026-03-04"
	if m := numericDate.FindStringSubmatch(date); m != nil {
		order := o.DateOrder
		if order == "" && atoi(m[1]) == atoi(m[3]) {
			order = DayFirst
		}
		if order == "" {
			return time.Time{}, fmt.Errorf("%s could be day first or month first: add --date-order dmy or --date-order mdy", Quote(text))
		}
		layouts, cure = orderLayouts[order], "dates in this log are read as "+string(order)+", so correct it or set --date-order"
	}
	date = strings.Join(strings.Fields(dateMarks.Replace(ordinal.ReplaceAllString(date, "$1"))), " ")
	for _, layout := range layouts {
		if day, err := time.Parse(layout, date); err == nil {
			return day, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is not a date: %s", Quote(text), cure)
}
