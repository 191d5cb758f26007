package telnyx

import (
	"callvault/internal/call"
	"callvault/internal/call/phone"
)

// A SIP connection can be set to leave the plus off. Shorter numbers may be
// national ones, whose country we do not know, so they are left as they are.
const shortestWithoutPlus = 11

func address(raw string) string { return phone.Address(withPlus(raw)) }

func callerAddress(raw string) string { return phone.Caller(withPlus(raw)) }

func withPlus(raw string) string {
	if len(raw) >= shortestWithoutPlus && phone.IsNumber("+"+raw) {
		return "+" + raw
	}
	return raw
}

// directionTo is that of a leg that we placed, should it turn out to be a call of its own.
func directionTo(address string) call.Direction {
	if call.IsSIPPhone(address) {
		return call.Internal
	}
	return call.Outbound
}
