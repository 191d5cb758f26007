package e2e

import (
	"testing"
	"time"

	"callvault/internal/ingest/source"
	"callvault/internal/provider"
	"callvault/internal/provider/twilio"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
)

func twilioKind(o twiliosim.Options) carrierKind {
	return carrierKind{provider: "twilio", open: func(now func() time.Time, hookURL, apiURL string) (sim.Carrier, source.Credentials) {
		o := o // Tests that run side by side share the kind.
		o.URL, o.Token, o.Now, o.Seed = hookURL+twilio.Provider{}.Info().HookSuffix, "the auth token", now, 1
		return twiliosim.NewCarrier(o), source.Credentials{
			Secrets: []string{o.Token}, API: provider.API{URL: apiURL, Account: twiliosim.AccountSID(), Secret: o.Token},
		}
	}}
}

func TestTwilio(t *testing.T) {
	t.Parallel()
	runCarrierTests(t, twilioKind(twiliosim.Options{Lag: 2 * time.Second}))
}

func TestTwilioWithEverySwitchThrown(t *testing.T) {
	t.Parallel()
	runCarrierTests(t, twilioKind(twiliosim.Options{Lag: 10 * time.Second, MaxPageSize: 200, Switches: twiliosim.Contrary()}))
}

// With no action URLs a call's events hold no results, so more stays unknown, but nothing may be wrong.
func TestTwilioFlowWithoutActions(t *testing.T) {
	t.Parallel()
	testLossyDay(t, twilioKind(twiliosim.Options{Lag: 2 * time.Second, NoActions: true}))
}
