package phone

import (
	"strings"

	"github.com/nyaruka/phonenumbers"
)

// LongestExtension is the most digits that are taken for an internal number.
const LongestExtension = 6

// shortestWithoutPlus is the fewest digits that are taken to begin with a country code. Ten could as well be a national number.
const shortestWithoutPlus = 11

// LacksCountry reports whether an address is a number with no plus, alone or as the user of a SIP address.
func LacksCountry(address string) bool {
	if strings.HasPrefix(address, "+") {
		return false
	}
	digits := user(address)
	return len(digits) > LongestExtension && isDigits(digits)
}

// Country returns the two letters of the main country that has a number's calling code, or "" if it is no number.
func Country(number string) string {
	if !IsNumber(number) {
		return ""
	}
	// No calling code begins another, so the number need not be parsed, which every fold would pay for.
	const longestCode = 3
	code := 0
	for _, digit := range number[1 : 1+longestCode] {
		code = 10*code + int(digit-'0')
		if country := phonenumbers.GetRegionCodeForCountryCode(code); country != phonenumbers.UNKNOWN_REGION {
			return country
		}
	}
	return ""
}

// Dialled returns as E.164 the number that an address reaches when it is dialled in a country.
// Anything that is not a whole number there, such as a misdial or a number without its area code, is kept as it is.
func Dialled(address, country string) string {
	if !LacksCountry(address) {
		return address
	}
	n, err := phonenumbers.Parse(user(address), country)
	if err != nil || !isWhole(n, user(address)) {
		return address
	}
	return phonenumbers.Format(n, phonenumbers.E164)
}

func isWhole(n *phonenumbers.PhoneNumber, digits string) bool {
	const longestLocal = 8
	country := phonenumbers.GetRegionCodeForCountryCode(int(n.GetCountryCode()))
	// Where area codes vary in length, a number without one can look like another area's.
	if phonenumbers.GetNddPrefixForRegion(country, true) == "0" && digits[0] != '0' && len(digits) <= longestLocal {
		return false
	}
	if phonenumbers.IsValidNumber(n) {
		return true
	}
	// The library does not know a range that is newer than itself, so the usual length will do.
	national, usual := phonenumbers.GetNationalSignificantNumber(n), phonenumbers.GetExampleNumberForType(country, phonenumbers.MOBILE)
	noAreaCode := national[0] == '0' || national[0] == '1' && n.GetCountryCode() == 1
	return usual != nil && len(national) == len(phonenumbers.GetNationalSignificantNumber(usual)) && !noAreaCode
}

// Complete is Dialled for a number that may also be an international one that has lost its plus.
func Complete(address, country string) string {
	if !LacksCountry(address) {
		return address
	}
	atHome := Dialled(address, country)
	whole := "+" + strings.TrimPrefix(user(address), "00")
	if whole != atHome && len(whole) > shortestWithoutPlus && !isValid(atHome) && isValid(whole) {
		return whole
	}
	return atHome
}

func isValid(number string) bool {
	n, err := phonenumbers.Parse(number, "")
	return err == nil && IsNumber(number) && phonenumbers.IsValidNumber(n)
}
