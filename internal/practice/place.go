package practice

import (
	"fmt"
	"strings"

	"github.com/nyaruka/phonenumbers"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/platform/refusal"
)

// ParsePlace checks a number, queue or extension as an admin typed it.
func ParsePlace(kind call.PlaceKind, text string) (call.Place, error) {
	p := typedPlace(kind, text)
	if kind != call.PlaceNumber && kind != call.PlaceQueue && kind != call.PlaceExtension {
		return p, refusal.Invalid("choose a number, a queue or an extension")
	}
	if kind == call.PlaceNumber && !strings.Contains(p.Value, ":") {
		var whole bool
		if p.Value, whole = wholeNumber(p.Value); !whole {
			return p, refusal.Invalid("%q is not a full phone number; write it with its country code, like +12025550100, or as a sip: or client: address", text)
		}
	}
	return p, checkLabel("a "+string(kind), p.Value)
}

// FindPlace is ParsePlace for taking a place away, so it also accepts whatever a site has.
func (d *Directory) FindPlace(kind call.PlaceKind, text string) (call.Place, error) {
	if p := typedPlace(kind, text); d.latest(p).siteID != call.Unassigned {
		return p, nil
	}
	return ParsePlace(kind, text)
}

func typedPlace(kind call.PlaceKind, text string) call.Place {
	if kind == call.PlaceNumber {
		return call.Place{Kind: kind, Value: phone.Address(text)}
	}
	return call.Place{Kind: kind, Value: strings.TrimSpace(text)}
}

// wholeNumber goes by the length that the country's numbers have, and not by the
// ranges in use, which change faster than the library's list of them.
func wholeNumber(number string) (string, bool) {
	n, err := phonenumbers.Parse(number, "")
	if err != nil || !phone.IsNumber(number) || phonenumbers.IsPossibleNumberWithReason(n) != phonenumbers.IS_POSSIBLE {
		return number, false
	}
	// No provider sends the 0 of +44 (0)20, so with it the number would match no call.
	if strings.HasPrefix(number, fmt.Sprintf("+%d0", n.GetCountryCode())) {
		number = phonenumbers.Format(n, phonenumbers.E164)
	}
	return number, true
}
