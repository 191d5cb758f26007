package twilio

import (
	"strings"

	"callvault/internal/call"
	"callvault/internal/call/phone"
)

// fromDeskPhone reports whether a leg was dialled by a phone that is registered on one of the practice's
// SIP domains. Both of its addresses are in that domain, where a carrier's caller has a number or a host of its own.
func (c callback) fromDeskPhone(from string) bool {
	return call.IsSIPPhone(from) && c.get("Direction") != "trunking-originating" && sipDomain(from) == sipDomain(c.to())
}

// sipDomain is the first label of a SIP address's host, since the rest can name a region.
func sipDomain(address string) string {
	_, host, _ := strings.Cut(strings.ToLower(address), "@")
	if end := strings.IndexAny(host, ".:;"); end >= 0 {
		return host[:end]
	}
	return host
}

// dialledNumber is what a desk phone keyed, if that is a telephone number, and otherwise the address as it is.
func dialledNumber(address string) string {
	if phone.IsNumber(address) || call.IsSIPPhone(address) {
		return address
	}
	_, rest, _ := strings.Cut(address, ":")
	number, _, _ := strings.Cut(rest, "@")
	return number
}
