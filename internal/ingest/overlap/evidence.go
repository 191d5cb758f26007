package overlap

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/provider/imported"
)

// secondsApart is how far two logs' times and lengths may differ about one call. Nobody rings again so quickly.
const secondsApart = 3 * time.Second

// ownID is the id that a call's phone system gave it, or "".
func ownID(c *call.Call) string {
	if strings.HasPrefix(c.ProviderCallID, imported.Unnamed) {
		return ""
	}
	id, _, _ := strings.Cut(c.ProviderCallID, "@") // imported.OtherID adds the rest.
	return id
}

// hasProvidersID reports whether a row has the very id under which its provider would tell of it.
func hasProvidersID(c *call.Call) bool { return c.ID != call.ID(imported.Name, c.ProviderCallID) }

var counterInID = regexp.MustCompile(`[0-9a-fA-F]*[0-9][0-9a-fA-F]*`)

// toldApartByID reports whether two calls have different ids of one form, as one system gives to different calls.
func toldApartByID(a, b *call.Call) bool {
	ours, theirs := ownID(a), ownID(b)
	return ours != "" && theirs != "" && ours != theirs && counterInID.ReplaceAllString(ours, "0") == counterInID.ReplaceAllString(theirs, "0")
}

// sameParty goes by an erased caller's alias too, so that an erasure parts no pair.
func sameParty(a, b *matchKey) bool {
	return a.party != "" && a.party == b.party || phone.IsAlias(a.From) && a.From == b.From || phone.IsAlias(a.To) && a.To == b.To
}

// sitesAgree keeps apart the calls of two sites that were merged later, unless the caller or the line shows a row to be under the other's name.
func sitesAgree(a, b *matchKey) bool {
	if a.SiteID != b.SiteID {
		return a.SiteID == call.Unassigned || b.SiteID == call.Unassigned
	}
	return a.FormerSiteID == b.FormerSiteID || sameParty(a, b) || a.To == b.To && phone.IsNumber(a.To)
}

// mayBeOne reports whether two calls have the same place and no different party. A switchboard may have several calls at once.
func mayBeOne(a, b *matchKey) bool {
	otherLine := a.Direction == call.Inbound && a.To != b.To && phone.IsNumber(a.To) && phone.IsNumber(b.To)
	return (a.party == b.party || a.party == "" || b.party == "") && sitesAgree(a, b) && !otherLine
}

// sharesID reports whether a row and a provider's call have one id, in a space that the row could not name.
func sharesID(row, theirs *matchKey) bool {
	return theirs.ProviderCallID != "" && ownID(row.Call) == theirs.ProviderCallID && call.SameCall(*row.Call, *theirs.Call, false) &&
		(sameParty(row, theirs) || sitesAgree(row, theirs))
}

// isCertain reports whether two records are of one call by their own evidence: a redial, or
// a neighbour in a busy minute, could not look so alike.
func isCertain(a, b *matchKey) bool {
	if !mayBeOne(a, b) {
		return false
	}
	apart, oneParty := a.StartedAt.Sub(b.StartedAt).Abs(), sameParty(a, b)
	exact := !isWholeMinute(a.StartedAt) || !isWholeMinute(b.StartedAt)
	// One log may begin at the queue, and the other at the menu before it.
	endTogether := !a.EndedAt.IsZero() && a.EndedAt.Sub(b.EndedAt).Abs() <= secondsApart
	var alike bool
	switch {
	case !oneParty && exact && apart <= time.Second:
		alike = endsAlike(a, b) && !differ(a.TotalS, b.TotalS) && (agree(a.TotalS, b.TotalS) || agree(a.TalkS, b.TalkS) || agree(a.WaitS, b.WaitS))
	case !oneParty:
		alike = inOneMinute(a, b) && agree(a.TalkS, b.TalkS) && call.Duration(a.TalkS) == call.Duration(b.TalkS) && !differ(a.TotalS, b.TotalS)
	case exact && apart <= secondsApart && (agree(a.TotalS, b.TotalS) || agree(a.TalkS, b.TalkS)):
		return true // Two systems may give ids of one form.
	case exact && endTogether && endsAlike(a, b) && min(call.Duration(a.TotalS), call.Duration(b.TotalS)) > secondsApart:
		return true // A queue may know a caller by another id than their line does, and nobody is on two calls at once.
	case exact && apart <= secondsApart:
		alike = true
	case inOneMinute(a, b):
		// After a call of over a minute, a redial would begin in another.
		alike = endsAlike(a, b) && (!differ(a.TotalS, b.TotalS) || endTogether || min(call.Duration(a.TotalS), call.Duration(b.TotalS)) > time.Minute)
	default:
		clockIsOff := agree(a.TotalS, b.TotalS) && apart < call.Duration(a.TotalS)
		alike = endsAlike(a, b) && (endTogether || clockIsOff)
	}
	return alike && !toldApartByID(a.Call, b.Call)
}

// isLikely reports whether two records would be of one call, if their logs were known to tell of the same calls.
func isLikely(a, b *matchKey) bool {
	near := sameParty(a, b) || inOneMinute(a, b) || a.StartedAt.Sub(b.StartedAt).Abs() <= secondsApart
	return near && mayBeOne(a, b) && endsAlike(a, b)
}

func isWholeMinute(t time.Time) bool { return t.Equal(t.Truncate(time.Minute)) }

// inOneMinute reports whether one start may be the other without its seconds.
func inOneMinute(a, b *matchKey) bool {
	return a.StartedAt.Equal(b.StartedAt.Truncate(time.Minute)) || b.StartedAt.Equal(a.StartedAt.Truncate(time.Minute))
}

// endsAlike asks only whether somebody answered, since logs differ about the ways of not being answered.
func endsAlike(a, b *matchKey) bool {
	return a.Outcome == call.Unknown || b.Outcome == call.Unknown || (a.Outcome == call.Answered) == (b.Outcome == call.Answered)
}

func agree(a, b *int32) bool { return call.Duration(a) > 0 && call.Duration(b) > 0 && !differ(a, b) }

func differ(a, b *int32) bool {
	return a != nil && b != nil && (call.Duration(a)-call.Duration(b)).Abs() > secondsApart
}

// tellsMore reports whether a is the account to count, of two files' accounts of one call. Which came first has no part in it.
func tellsMore(a, b *call.Call) bool {
	merits := func(c *call.Call) []bool {
		return []bool{
			c.Outcome != call.Unknown, c.SiteID != call.Unassigned,
			// A queue's log says missed, and does not see the phone or mailbox that then took the call.
			c.Outcome != call.Missed && c.Outcome != call.Menu,
			c.WaitS != nil, c.OutsideParty() != "", ownID(c) != "", c.TalkS != nil, !isWholeMinute(c.StartedAt), c.Agent != "",
		}
	}
	ours, theirs := merits(a), merits(b)
	for i := range ours {
		if ours[i] != theirs[i] {
			return ours[i]
		}
	}
	return cmp.Or(a.StartedAt.Compare(b.StartedAt), slices.Compare(a.ID[:], b.ID[:])) < 0
}
