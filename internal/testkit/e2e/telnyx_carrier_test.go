package e2e

import (
	"testing"
	"time"

	"callvault/internal/ingest/source"
	"callvault/internal/provider"
	"callvault/internal/sim"
	"callvault/internal/sim/telnyxsim"
)

// telnyxKind takes the connection ids for --api-account, which may be none.
func telnyxKind(o telnyxsim.Options, connections string) carrierKind {
	return carrierKind{provider: "telnyx", open: func(now func() time.Time, hookURL, apiURL string) (sim.Carrier, source.Credentials) {
		o := o // Tests that run side by side share the kind.
		o.URL, o.PrivateKey, o.NextKey, o.APIKey, o.Now, o.Seed = hookURL, telnyxsim.Key("old"), telnyxsim.Key("new"), "KEY01", now, 1
		o.Timeout = time.Minute // A busy test machine must not lose webhooks of its own accord.
		return telnyxsim.NewCarrier(o), source.Credentials{
			Secrets: []string{telnyxsim.PublicKey(o.PrivateKey), telnyxsim.PublicKey(o.NextKey)},
			API:     provider.API{URL: apiURL, Account: connections, Secret: o.APIKey},
		}
	}}
}

func TestTelnyx(t *testing.T) {
	t.Parallel()
	runCarrierTests(t, telnyxKind(telnyxsim.Options{}, ""))
}

func TestTelnyxWithEverySwitchThrown(t *testing.T) {
	t.Parallel()
	runCarrierTests(t, telnyxKind(telnyxsim.Options{}.Contrary(), telnyxsim.ConnectionID))
}

func TestTelnyxTrunk(t *testing.T) {
	t.Parallel()
	runCarrierTests(t, telnyxKind(telnyxsim.Options{Account: telnyxsim.Account{Trunk: true}}, telnyxsim.ConnectionID))
}

func TestTelnyxTrunkWithEverySwitchThrown(t *testing.T) {
	t.Parallel()
	runCarrierTests(t, telnyxKind(telnyxsim.Options{Account: telnyxsim.Account{Trunk: true}}.Contrary(), telnyxsim.ConnectionID))
}
