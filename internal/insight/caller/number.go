package caller

import (
	"cmp"
	"slices"
	"strings"

	"callvault/internal/call/phone"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// The reasons that a typed number names no one caller. Neither quotes it.
var (
	ErrNotWhole  = refusal.Invalid("give one whole phone number, with its area code").InField("number")
	ErrNoCountry = refusal.Invalid("give the number with a + and its country code, since its country is not clear").InField("number")
)

// WholeNumber reads a number however it was typed, and returns it as E.164. Without
// a plus it is in the sites' country. An ending will not do, since it may be several people's.
func WholeNumber(typed string, directory *practice.Directory, sites []practice.Site) (string, error) {
	number, err := phone.ParseNumber(typed)
	digits := string(number)
	switch {
	case err != nil, len(digits) <= phone.LongestExtension:
		return "", ErrNotWhole
	case phone.IsNumber(digits):
		return digits, nil
	case strings.HasPrefix(digits, "+"):
		return "", ErrNotWhole
	}
	var readings []string
	refused := ErrNoCountry
	for _, site := range sites {
		country := cmp.Or(directory.CountryOf(site.ID), directory.HomeRegion())
		if country != "" {
			refused = ErrNotWhole
		}
		whole := phone.Complete(digits, country)
		if !phone.IsNumber(whole) && strings.Contains(typed, "0"+digits[:1]) {
			whole = phone.Complete("0"+digits, country) // ParseNumber drops the 0 that makes a short number whole.
		}
		if phone.IsNumber(whole) && !slices.Contains(readings, whole) {
			readings = append(readings, whole)
		}
	}
	switch len(readings) {
	case 0:
		return "", refused
	case 1:
		return readings[0], nil
	}
	return "", ErrNoCountry
}
