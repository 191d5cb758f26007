// Package phone puts the addresses that providers and people write into one form.
package phone

import (
	"regexp"
	"slices"
	"strings"
)

var (
	e164        = regexp.MustCompile(`^\+[1-9][0-9]{5,14}$`)
	digits      = regexp.MustCompile(`^[0-9]+$`)
	punctuation = strings.NewReplacer(" ", "", "-", "", ".", "", "(", "", ")", "")
)

// IsNumber reports whether s is in E.164 form.
func IsNumber(s string) bool { return e164.MatchString(s) }

// Address returns raw as E.164 when it is an international number, alone or as
// the user of a SIP address. Anything else, such as a softphone's name, is kept.
func Address(raw string) string {
	raw = strings.TrimSpace(raw)
	if number := punctuation.Replace(user(raw)); IsNumber(number) {
		return number
	}
	return raw
}

// Carriers once spelled "anonymous", "restricted", "blocked", "unknown" and
// "unavailable" on the keypad.
var keypadWithheld = []string{"+266696687", "+7378742833", "+2562533", "+8656696", "+86282452253"}

var wordsWithheld = regexp.MustCompile(`^((caller|number) )?(anonymous|restricted|blocked|unknown|unavailable|private|withheld)( (caller|number|id))?$|^no (caller id|number)$`)

// IsWithheld reports whether raw is one of the ways to say that a caller hid their number.
func IsWithheld(raw string) bool {
	address := Address(raw)
	return slices.Contains(keypadWithheld, address) || wordsWithheld.MatchString(strings.ToLower(user(address)))
}

// Caller is Address for the calling side. It is empty for a withheld caller,
// however the carrier spelled that, so that two of them never look like one patient.
func Caller(raw string) string {
	address := Address(raw)
	switch {
	case IsWithheld(address):
		return ""
	case IsNumber(address), digits.MatchString(address), strings.ContainsAny(address, ":@"):
		return address
	}
	return ""
}

// user returns the part of a SIP or tel address that names someone.
func user(address string) string {
	for _, scheme := range []string{"sip:", "sips:", "tel:"} {
		address = strings.TrimPrefix(address, scheme)
	}
	if end := strings.IndexAny(address, "@;"); end >= 0 {
		return address[:end]
	}
	return address
}
