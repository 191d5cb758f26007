package twiliosim

import (
	"crypto/rand"

	"callvault/internal/provider"
	"callvault/internal/sim"
)

// Simulator implements sim.Simulator.
type Simulator struct{}

func (Simulator) Name() string { return "twilio" }

func (Simulator) NeedsPrivateKey() bool { return false }

func (Simulator) Sender(to sim.Source) (sim.Provider, error) {
	return Account{URL: to.URL, Token: to.Secrets[0]}, nil
}

func (Simulator) Open(s sim.Setup) sim.Account {
	token := rand.Text()
	return sim.Account{
		Carrier:  NewCarrier(Options{URL: s.URL + s.HookSuffix, Token: token, Now: s.Now, Lag: s.Lag}),
		Webhooks: Account{URL: s.URL, Token: token}, Secret: token, API: provider.API{Account: accountSID, Secret: token},
	}
}

func (Simulator) CallID(hex string) string { return "CA" + hex }
