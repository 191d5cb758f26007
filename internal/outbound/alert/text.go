package alert

import (
	"net/netip"
	"regexp"
	"strings"
	"unicode"
)

// oneLine makes one short line of any text, so that none can add a header or pose as a line of ours.
func oneLine(text string, limit int) string {
	text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

var (
	longNumber = regexp.MustCompile(`\+?\(?\d(?:[ ().-]{0,2}\d){6,}`)
	dateFirst  = regexp.MustCompile(`^20\d\d-[01]\d-[0-3]\d( \d\d)?$`)
)

// plain is oneLine without whatever could be a phone number, since a provider's error may quote a caller.
func plain(text string, limit int) string {
	return oneLine(longNumber.ReplaceAllStringFunc(oneLine(text, 2*limit), func(digits string) string {
		if _, err := netip.ParseAddr(digits); err == nil || dateFirst.MatchString(digits) {
			return digits
		}
		return "[number]"
	}), limit)
}
