package call

import (
	"time"

	"callvault/internal/call/phone"
)

const (
	// clocksApart is how far two systems' accounts of one call may lie from each other.
	clocksApart = 5 * time.Minute
	// zonesApart is how far a log that was read in the wrong time zone puts a call from its true time.
	zonesApart = 15 * time.Hour
)

// OutsideParty is the party who is not the practice, or "" if that is not known as a whole number.
func (c Call) OutsideParty() string {
	party := c.From
	if c.Direction == Outbound {
		party = c.To
	}
	if !phone.IsNumber(party) {
		return ""
	}
	return party
}

// SameCall reports whether two records with one id are of one call. Many phone systems use
// their ids again, so a different caller or time shows another. uniqueID is for an id of a
// kind that is never used again, where hours of difference are likelier a wrong time zone.
func SameCall(a, b Call, uniqueID bool) bool {
	ours, theirs := a.OutsideParty(), b.OutsideParty()
	// A log without directions has an outbound call's parties the other way round.
	sameParty := ours != "" && (ours == theirs || a.Direction != b.Direction && (ours == b.From || ours == b.To))
	if ours != "" && theirs != "" && !sameParty {
		return false
	}
	slack := clocksApart
	if sameParty || uniqueID {
		slack = zonesApart
	}
	return a.StartedAt.Sub(latest(b.StartedAt, b.EndedAt)) <= slack && b.StartedAt.Sub(latest(a.StartedAt, a.EndedAt)) <= slack
}
