package calllog

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// longestCall, a week, is far beyond any real call: more is another unit or column.
const longestCall = 7 * 24 * 3600

var (
	stopwatch = regexp.MustCompile(`^(?:(\d+):)?(\d+):([0-5]\d)$`)
	oneGroup  = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	decimal   = regexp.MustCompile(`^\+?\d+(\.\d+)?([eE][+-]?\d+)?$`)
	padding   = regexp.MustCompile(`[ '’]|s(ec(ond)?s?)?$`)
)

// parseSeconds reads a duration, rounded to whole seconds: 83, 83 s, 83.0, 83,0, 1 083, 1:23 or 0:01:23.
func parseSeconds(text string, separator rune) (*int32, error) {
	number := padding.ReplaceAllString(text, "")
	point, comma := strings.LastIndex(number, "."), strings.LastIndex(number, ",")
	switch m := stopwatch.FindStringSubmatch(number); {
	case m != nil:
		number = strconv.Itoa(atoi(m[1])*3600 + atoi(m[2])*60 + atoi(m[3]))
	case oneGroup.MatchString(number) && separator != ',':
		return nil, fmt.Errorf("%s could have thousands or decimals: write whole seconds without separators", Quote(text))
	case oneGroup.MatchString(number) || point > comma:
		// Where commas separate the cells, the decimal mark is a point.
		number = strings.ReplaceAll(number, ",", "")
	default:
		number = strings.ReplaceAll(strings.ReplaceAll(number, ".", ""), ",", ".")
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || !decimal.MatchString(number) || value > longestCall {
		return nil, fmt.Errorf("%s is not the length of a call: write whole seconds, such as 83", Quote(text))
	}
	return new(int32(math.Round(value))), nil
}

// atoi reads digits that a pattern has matched. None is zero.
func atoi(digits string) int {
	n, _ := strconv.ParseInt(digits, 10, 32)
	return int(n)
}
