package ringcentral_test

import (
	"testing"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/ringcentral"
	"callvault/internal/sim"
	"callvault/internal/sim/ringcentralsim"
	pt "callvault/internal/testkit/providertest"
)

func FuzzAdmit(f *testing.F) { suite.FuzzAdmit(f) }

func FuzzParseAndFold(f *testing.F) {
	api := provider.API{User: "client", Secret: "secret", JWT: "a.signed.jwt"}
	suite.FuzzFold(f, pt.SeedRecords(f, ringcentral.Provider{}, api, func(now func() time.Time) sim.Carrier {
		return ringcentralsim.NewCarrier(ringcentralsim.Options{ClientID: api.User, ClientSecret: api.Secret, JWT: api.JWT, Now: now})
	}))
}
