package phone

import (
	"regexp"
	"slices"
	"strings"
)

// Carriers once spelled "anonymous", "restricted", "blocked", "unknown" and
// "unavailable" on the keypad.
var keypadWithheld = []string{"266696687", "7378742833", "2562533", "8656696", "86282452253"}

var wordsWithheld = regexp.MustCompile(`^((caller|number)[ _-]?)?(id[ _-]?)?` +
	`(anonymous|restricted|blocked|unknown|unavailable|not[ _-]?available|private|withheld|hidden|suppressed|out[ _-]?of[ _-]?area)` +
	`([ _-]?(caller|call|number|name|id))?$|^no[ _-]?(caller[ _-]?id|number|cli|id)$`)

// IsWithheld reports whether raw is one of the ways to say that a caller hid their number.
func IsWithheld(raw string) bool {
	address := Address(raw)
	if address == "" {
		return false
	}
	name := strings.TrimPrefix(user(address), "+")
	if isDigits(name) {
		return slices.Contains(keypadWithheld, name) || isZeros(name)
	}
	address = strings.ToLower(address)
	return strings.Contains(address, "@anonymous.invalid") || wordsWithheld.MatchString(strings.ToLower(name))
}

// isZeros reports whether digits are a row of zeros, with or without a country code. A few zeros can be dialled.
func isZeros(digits string) bool {
	const longestCountryCode = 3
	code := len(strings.TrimRight(digits, "0"))
	zeros := len(digits) - code
	return code == 0 && zeros >= 4 || code <= longestCountryCode && zeros >= 9
}
