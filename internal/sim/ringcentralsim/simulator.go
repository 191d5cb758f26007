package ringcentralsim

import (
	"crypto/rand"
	"time"

	"callvault/internal/provider"
	"callvault/internal/sim"
)

// Simulator implements sim.Simulator.
type Simulator struct{}

func (Simulator) Name() string { return "ringcentral" }

func (Simulator) NeedsPrivateKey() bool { return false }

func (Simulator) Sender(to sim.Source) (sim.Provider, error) {
	return Account{URL: to.URL, Token: to.Secrets[0]}, nil
}

func (Simulator) Open(s sim.Setup) sim.Account {
	account := Account{URL: s.URL, Token: rand.Text(), Sites: s.Offices}
	api := provider.API{User: "demo", Secret: rand.Text(), JWT: rand.Text()}
	carrier := NewCarrier(Options{
		Account: account, ClientID: api.User, ClientSecret: api.Secret, JWT: api.JWT, Now: s.Now,
		ReplyLimit: s.ReplyLimit, LogLag: s.Lag, ActiveLag: s.Lag,
		// The demo's history is never delivered, which must not be held against the subscription.
		BlacklistAfter: 10 * 365 * 24 * time.Hour,
	})
	return sim.Account{Carrier: carrier, Webhooks: account, Secret: account.Token, API: api}
}

func (Simulator) CallID(hex string) string { return "s-" + hex }
