package phone

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nyaruka/phonenumbers"
)

// Number is the digits that a phone number ends with, after a + if it is whole.
type Number string

const (
	fewestDigits, mostDigits = 4, 18
	// Among other digits, as in "Line 2: 202 555 0143", a number must be long enough to be
	// whole, and the others too short to be one. Anything else may be two numbers, or a slip.
	wholeDigits, strayDigits = 10, 6
	// shortestWithTrunk is the fewest digits that a country code, a needless 0 and a number make.
	shortestWithTrunk = 12
)

var (
	numberExtension = regexp.MustCompile(`(?i)(\p{Nd})[\s\pZ,;(]*(?:x|ext\.?|extn\.?|extension|#)[\s\pZ=:]*\d{1,6}\b`)
	// numberRun allows the dashes, spaces and invisible marks that come with a pasted number.
	numberRun = regexp.MustCompile(`(?:[+＋][\s\pZ\p{Cf}(（]*)?\p{Nd}(?:[\s\pZ\p{Pd}\p{Cf}./()（）·−]*\p{Nd})*`)
	// diallingPrefix is what comes before a whole number when it is dialled, and E.164 drops.
	diallingPrefix = regexp.MustCompile(`^(0011|011|00|0)(\d{10,})$|^0(\d{8,})$`)

	errNotANumber = errors.New("give one phone number, or at least its last four digits")
)

// ParseNumber reads a number however it was typed or pasted, or its last four digits or more.
// It passes over the words and marks around it, such as "Tel." or "(cell)".
func ParseNumber(text string) (Number, error) {
	if strings.TrimSpace(text) == "" {
		return "", nil
	}
	runs := numberRun.FindAllString(numberExtension.ReplaceAllString(strings.Replace(text, "(0)", "", 1), "$1;"), -1)
	if len(runs) == 0 {
		return "", errNotANumber
	}
	length := func(run string) int { return len(phonenumbers.NormalizeDigitsOnly(run)) }
	slices.SortFunc(runs, func(a, b string) int { return length(b) - length(a) })
	digits := phonenumbers.NormalizeDigitsOnly(runs[0])
	switch {
	case len(digits) < fewestDigits, len(digits) > mostDigits:
		return "", errNotANumber
	case len(runs) > 1 && (len(digits) < wholeDigits || length(runs[1]) > strayDigits):
		return "", errNotANumber
	case strings.ContainsAny(runs[0], "+＋"):
		return Number("+" + withoutTrunkZero(strings.TrimPrefix(digits, "00"))), nil
	}
	if digits = diallingPrefix.ReplaceAllString(digits, "$2$3"); len(digits) >= shortestWithTrunk {
		digits = withoutTrunkZero(digits)
	}
	return Number(digits), nil
}

// withoutTrunkZero drops the 0 that people leave in after a country code, unless it is part of the number, as in Italy.
func withoutTrunkZero(digits string) string {
	n, err := phonenumbers.Parse("+"+digits, "")
	if err != nil {
		return digits
	}
	country, national := strconv.Itoa(int(n.GetCountryCode())), phonenumbers.GetNationalSignificantNumber(n)
	if digits == country+"0"+national {
		return country + national
	}
	return digits
}
