package telnyx_test

import (
	"testing"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/telnyx"
	"callvault/internal/sim"
	"callvault/internal/sim/telnyxsim"
	pt "callvault/internal/testkit/providertest"
)

func FuzzAdmit(f *testing.F) { suite.FuzzAdmit(f) }

func FuzzParseAndFold(f *testing.F) {
	api := provider.API{Secret: "KEY01"}
	suite.FuzzFold(f, pt.SeedRecords(f, telnyx.Provider{}, api, func(now func() time.Time) sim.Carrier {
		return telnyxsim.NewCarrier(telnyxsim.Options{APIKey: api.Secret, Now: now})
	}))
}
