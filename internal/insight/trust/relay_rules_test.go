package trust_test

import (
	"slices"
	"testing"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/vault"
)

func TestARelayIsBelievedOnlyWhileItSaysThatItIsCurrent(t *testing.T) {
	now := time.Date(2026, 3, 3, 15, 0, 0, 0, time.UTC)
	beat := func(state vault.RelayState, ago time.Duration, logError string) *vault.HeardBeat {
		return &vault.HeardBeat{State: state, At: now.Add(-ago), Since: now.Add(-ago), LogError: logError}
	}
	relay := []trust.Code{trust.Relay}
	cases := map[string]struct {
		beat  *vault.HeardBeat
		codes []trust.Code
	}{
		"never heard":          {nil, nil},
		"three missed":         {beat(vault.RelayCurrent, 19*time.Second, ""), nil},
		"four missed":          {beat(vault.RelayCurrent, 21*time.Second, ""), relay},
		"by a leapt clock":     {beat(vault.RelayCurrent, -time.Hour, ""), relay},
		"lost":                 {beat(vault.RelayLost, 0, ""), relay},
		"behind":               {beat(vault.RelayBehind, 0, ""), relay},
		"stopped":              {beat(vault.RelayStopped, 0, ""), relay},
		"a newer relay's word": {beat("other", 0, ""), relay},
		"only its logs fail":   {beat(vault.RelayCurrent, 0, "permission denied"), []trust.Code{trust.Reconcile}},
	}
	for name, c := range cases {
		source := trust.SourceState{ID: 7, Name: "pbx", SiteIDs: []int32{1}, Heartbeat: c.beat}
		v := trust.Judge(trust.Observations{Now: now, Proof: vault.Proof{Passed: true}, Sources: []trust.SourceState{source}}, limits)
		var codes []trust.Code
		for _, r := range v.Reasons {
			if codes = append(codes, r.Code); r.Since.After(now) {
				t.Errorf("%s: it began at %s", name, r.Since)
			}
		}
		if !slices.Equal(codes, c.codes) || v.Stale(1) != slices.Equal(codes, relay) || v.Stale(2) {
			t.Errorf("%s: %+v", name, v.Reasons)
		}
	}
}
