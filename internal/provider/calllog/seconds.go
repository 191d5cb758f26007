package calllog

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// longestCall, a week, is far beyond any real call: more is another unit or column.
const longestCall = 7 * 24 * 3600

var (
	stopwatch = regexp.MustCompile(`^(?:(\d+):)?(\d+):([0-5]\d)(?:[.,](\d)\d*)?$`)
	withUnits = regexp.MustCompile(`^(?:(\d{1,6}) ?h(?:ours?|rs?)?[., ]*)?(?:(\d{1,6}) ?m(?:in(?:ute)?s?)?[., ]*)?(?:(\d{1,6}) ?s(?:ec(?:ond)?s?)?\.?)?$`)
	partOfDay = regexp.MustCompile(`^0[.,]0[0-4]\d{3,}$`)
	oneGroup  = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	decimal   = regexp.MustCompile(`^\+?\d+(\.\d+)?([eE][+-]?\d+)?$`)
	zeroHours = regexp.MustCompile(`^0?0:\d\d:\d\d$`)
	padding   = regexp.MustCompile(`[ '’]|s(ec(ond)?s?)?$`)
)

// ParseSeconds reads a duration as it is read where commas separate the cells.
func ParseSeconds(text string) (*int32, error) { return ParseLength(text, time.Second) }

// ParseLength is ParseSeconds for a column whose plain numbers count another unit.
func ParseLength(text string, unit time.Duration) (*int32, error) {
	return parseLength(text, ',', unit)
}

// ShowsHours reports whether a length under an hour is written with its hours, as 0:00:20 is.
func ShowsHours(text string) bool {
	return len(text) >= 7 && len(text) <= 8 && text[0] == '0' && zeroHours.MatchString(text)
}

// WithHours reads 0:02 as two minutes, for a column in which another length ShowsHours. Some
// programs format each cell by itself, and leave the seconds off whole minutes.
func WithHours(text string) string {
	if strings.Count(text, ":") == 1 {
		return text + ":00"
	}
	return text
}

// parseLength reads a duration, rounded to whole seconds: 83, 83 s, 83.0, 83,0, 1 083, 1:23, 0:01:23 or 1m 23s.
func parseLength(text string, separator rune, unit time.Duration) (*int32, error) {
	if n, err := strconv.ParseUint(text, 10, 32); err == nil && n <= longestCall && unit == time.Second {
		return new(int32(n)), nil
	}
	if strings.ContainsAny(text, ":hmsHMS") {
		unit = time.Second // It gives its own.
	}
	number := padding.ReplaceAllString(text, "")
	units := withUnits.FindStringSubmatch(strings.ToLower(text))
	point, comma := strings.LastIndex(number, "."), strings.LastIndex(number, ",")
	switch m := stopwatch.FindStringSubmatch(number); {
	case m != nil:
		number = strconv.Itoa(atoi(m[1])*3600 + atoi(m[2])*60 + atoi(m[3]) + (atoi(m[4])+5)/10)
	case units != nil && text != "":
		number = strconv.Itoa(atoi(units[1])*3600 + atoi(units[2])*60 + atoi(units[3]))
	case partOfDay.MatchString(number) && unit == time.Second:
		return nil, errors.New("is a small fraction, like a spreadsheet's time that has lost its format: format the column as h:mm:ss, or write whole seconds")
	case oneGroup.MatchString(number) && separator != ',':
		return nil, fmt.Errorf("%s could have thousands or decimals: write whole seconds without separators", Quote(text))
	case oneGroup.MatchString(number) || point > comma:
		// Where commas separate the cells, the decimal mark is a point.
		number = strings.ReplaceAll(number, ",", "")
	default:
		number = strings.ReplaceAll(strings.ReplaceAll(number, ".", ""), ",", ".")
	}
	value, err := strconv.ParseFloat(number, 64)
	if value *= unit.Seconds(); err != nil || !decimal.MatchString(number) || value > longestCall {
		return nil, fmt.Errorf("%s is not the length of a call: write whole seconds, such as 83", Quote(text))
	}
	return new(int32(math.Round(value))), nil
}

// atoi reads digits that a pattern has matched. None is zero.
func atoi(digits string) int {
	n, _ := strconv.ParseInt(digits, 10, 32)
	return int(n)
}
