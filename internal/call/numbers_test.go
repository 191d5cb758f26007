package call_test

import (
	"testing"
	"time"

	"callvault/internal/call"
)

const usLine, ukLine, forwarder = "+12025550100", "+442079460100", "+12025550102"

// twoCountries has a site in the United States and one in Britain.
type twoCountries struct{ noSites }

func (twoCountries) SiteOf(p call.Place, _ time.Time) int32 {
	return map[string]int32{usLine: 1, forwarder: 1, "sip:2025550111@pbx": 1, ukLine: 2, "sip:london@pbx": 2}[p.Value]
}

func (twoCountries) CountryOf(site int32) string { return map[int32]string{1: "US", 2: "GB"}[site] }

func TestTheOutsidePartyHasOneFormOrIsWithheld(t *testing.T) {
	for _, tt := range []struct {
		direction         call.Direction
		line, party, want string
	}{
		{call.Inbound, usLine, "2025550143", "+12025550143"},
		{call.Inbound, usLine, "sip:2025550143@carrier.example", "+12025550143"},
		{call.Inbound, ukLine, "07700900123", "+447700900123"},
		{call.Inbound, "sip:london@pbx", "02079460123", "+442079460123"},
		{call.Inbound, "+441632960000", "07700900123", "+447700900123"},
		{call.Inbound, usLine, "442079460123", "+442079460123"},
		{call.Inbound, usLine, "5550143", "5550143"},
		{call.Inbound, usLine, forwarder, ""},
		{call.Inbound, usLine, "2025550102", ""},
		{call.Inbound, "+13125550100", "+13125550100", ""},
		{call.Inbound, usLine, "+10000000000", ""},
		{call.Outbound, ukLine, "07700900123", "+447700900123"},
		{call.Outbound, usLine, "31205550171", "31205550171"},
		{call.Outbound, usLine, "sip:2025550111@pbx", "sip:2025550111@pbx"},
	} {
		reported := call.Fact{Kind: call.Ended, Role: call.Caller, At: at(0), Direction: tt.direction, From: tt.party, To: tt.line}
		if tt.direction == call.Outbound {
			reported.From, reported.To = tt.line, tt.party
		}
		imported := reported
		imported.Kind, imported.Outcome, imported.Log = call.Logged, call.Missed, &call.Log{}
		for _, f := range []call.Fact{reported, imported} {
			c, _ := call.Fold([]call.Fact{f}, twoCountries{})
			if got := map[call.Direction]string{call.Inbound: c.From, call.Outbound: c.To}[tt.direction]; got != tt.want {
				t.Errorf("%+v, %s: got %q", tt, f.Kind, got)
			}
		}
	}
}
