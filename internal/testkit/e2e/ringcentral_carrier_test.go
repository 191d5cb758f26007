package e2e

import (
	"testing"
	"time"

	"callvault/internal/ingest/source"
	"callvault/internal/provider"
	"callvault/internal/sim"
	"callvault/internal/sim/ringcentralsim"
)

// ringCentralKind leaves it to Callvault to subscribe.
func ringCentralKind(o ringcentralsim.Options) carrierKind {
	return carrierKind{provider: "ringcentral", open: func(now func() time.Time, _, apiURL string) (sim.Carrier, source.Credentials) {
		o := o // Tests that run side by side share the kind.
		o.ClientID, o.ClientSecret, o.JWT, o.Now, o.Seed = "the client", "its secret", "a.signed.jwt", now, 1
		// Only the simulator's own tests judge how soon we answer.
		o.ReplyLimit = time.Minute
		o.Sites = []sim.Office{
			{Site: carrierSites["north"], Name: "North", Zone: "America/New_York"},
			{Site: carrierSites["south"], Name: "South", Zone: "America/Chicago"},
		}
		return ringcentralsim.NewCarrier(o), source.Credentials{
			Secrets: []string{"the verification token"}, API: provider.API{URL: apiURL, User: o.ClientID, Secret: o.ClientSecret, JWT: o.JWT},
		}
	}}
}

var contraryRingCentral = ringcentralsim.Options{PageLimit: 250, SingleSite: true}.Contrary()

func TestRingCentral(t *testing.T) {
	t.Parallel()
	runCarrierTests(t, ringCentralKind(ringcentralsim.Options{}))
}

func TestRingCentralWithEverySwitchThrown(t *testing.T) {
	t.Parallel()
	runCarrierTests(t, ringCentralKind(contraryRingCentral))
}
