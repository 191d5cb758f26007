package twilio_test

import (
	"testing"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/twilio"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	pt "callvault/internal/testkit/providertest"
)

func FuzzAdmit(f *testing.F) { suite.FuzzAdmit(f) }

func FuzzParseAndFold(f *testing.F) {
	api := provider.API{Account: twiliosim.AccountSID(), Secret: "token"}
	suite.FuzzFold(f, pt.SeedRecords(f, twilio.Provider{}, api, func(now func() time.Time) sim.Carrier {
		return twiliosim.NewCarrier(twiliosim.Options{Token: api.Secret, Plain: true, Now: now})
	}))
}
