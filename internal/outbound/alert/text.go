package alert

import (
	"net/netip"
	"regexp"

	"callvault/internal/outbound/remote"
)

var (
	longNumber = regexp.MustCompile(`\+?\(?\d(?:[ ().-]{0,2}\d){6,}`)
	dateFirst  = regexp.MustCompile(`^20\d\d-[01]\d-[0-3]\d( \d\d)?$`)
)

// withoutNumbers is remote.OneLine without whatever could be a phone number, since a provider's error may quote a caller.
func withoutNumbers(text string, limit int) string {
	return remote.OneLine(longNumber.ReplaceAllStringFunc(remote.OneLine(text, 2*limit), func(digits string) string {
		if _, err := netip.ParseAddr(digits); err == nil || dateFirst.MatchString(digits) {
			return digits
		}
		return "[number]"
	}), limit)
}
