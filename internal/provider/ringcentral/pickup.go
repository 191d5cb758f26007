package ringcentral

import (
	"cmp"

	"callvault/internal/call"
	"callvault/internal/call/phone"
)

// pickUpFacts ties a call to the session in which it is picked up. Only the caller's own party names the other session.
func (p party) pickUpFacts(f call.Fact) []call.Fact {
	switch peer := p.Status.Peer; {
	case p.is("Gone") && p.Extension == "" && peer.Session != "" && (p.originates() || p.Status.Reason == "Pickup"):
		leg := cmp.Or(peer.Party, peer.Session)
		facts := []call.Fact{{Call: f.Call, Kind: call.Taken, Conference: peer.Session, Leg: leg, At: f.At}}
		// That stands even if nothing is ever heard of the other session.
		return append(facts, call.Fact{Call: f.Call, Kind: call.Connected, Role: call.Phone, Leg: leg, At: f.At, Inferred: true})
	case !p.originates() || p.Extension == "":
		return nil
	case phone.IsFeatureCode(p.To.Number):
		return featureCodeFacts(f.Call)
	case p.To.Extension != "":
		// A parking place of the practice's own is dialled like any colleague.
		return []call.Fact{{Call: f.Call, Kind: call.Taking, Conference: f.Call}}
	}
	return nil
}

func featureCodeFacts(session string) []call.Fact {
	return []call.Fact{{Call: session, Kind: call.NotACall}, {Call: session, Kind: call.Taking, Conference: session}}
}
