package report

import (
	"errors"
	"regexp"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"
)

// Number is the digits that a phone number ends with, after a + if it is whole.
type Number string

var (
	numberExtension = regexp.MustCompile(`(?i)[\s,;]*(x|ext\.?|extension|#)[\s=]*\d{1,6}$`)
	// diallingPrefix is what comes before a whole number when it is dialled, and E.164 drops.
	diallingPrefix = regexp.MustCompile(`^(0011|011|00|0)(\d{10,})$|^0(\d{8,})$`)
)

// ParseNumber reads a number however it was typed or pasted, or its last four digits or more.
func ParseNumber(text string) (Number, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", nil
	}
	text = strings.TrimPrefix(strings.ToLower(text), "tel:")
	text = numberExtension.ReplaceAllString(strings.Replace(text, "(0)", "", 1), "")
	digits := phonenumbers.NormalizeDigitsOnly(text)
	if len(digits) < 4 || len(digits) > 18 || strings.ContainsFunc(text, foreignToNumbers) {
		return "", errors.New("give a phone number, or at least its last four digits")
	}
	if strings.ContainsAny(text[:strings.IndexFunc(text, unicode.IsDigit)], "+＋") {
		return Number("+" + digits), nil
	}
	return Number(diallingPrefix.ReplaceAllString(digits, "$2$3")), nil
}

// foreignToNumbers allows the dashes, spaces and invisible marks that come with a pasted number.
func foreignToNumbers(r rune) bool {
	return !unicode.In(r, unicode.Digit, unicode.White_Space, unicode.Pd, unicode.Cf) && !strings.ContainsRune("+＋./()（）·…*", r)
}
