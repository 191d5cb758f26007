// Package phone puts the addresses that providers and people write into one form.
package phone

import (
	"regexp"
	"strings"
)

var punctuation = strings.NewReplacer(" ", "", "-", "", ".", "", "(", "", ")", "")

// IsNumber reports whether s is in E.164 form.
func IsNumber(s string) bool {
	const fewest, most = 6, 15
	digits, plus := strings.CutPrefix(s, "+")
	return plus && len(digits) >= fewest && len(digits) <= most && digits[0] != '0' && isDigits(digits)
}

func isDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

// Address returns raw as E.164 when it is an international number, alone or as the user of a SIP
// address, and as bare digits when it is any other number. Anything else, such as a softphone's name, is kept.
func Address(raw string) string {
	if raw == "" || IsNumber(raw) {
		return raw
	}
	raw = strings.TrimSpace(raw)
	name := user(raw)
	if number := punctuation.Replace(name); IsNumber(number) || name == raw && isDigits(number) {
		return number
	}
	return raw
}

// Caller is Address for the calling side. It is empty for a withheld caller,
// however the carrier spelled that, so that two of them never look like one patient.
func Caller(raw string) string {
	address := Address(raw)
	switch {
	case IsWithheld(address):
		return ""
	case IsNumber(address), isDigits(address), strings.ContainsAny(address, ":@"):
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

// A code in front of a whole number, as hides our caller id, still makes a call.
var featureCode = regexp.MustCompile(`^(\*\*?\d{1,6}(\*\d{1,6})*|prk\d+)$`)

// IsFeatureCode reports whether what was dialled is an order to the phone system, such as *801 to pick up a parked call.
func IsFeatureCode(dialled string) bool { return featureCode.MatchString(dialled) }
