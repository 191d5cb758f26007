// Package asterisksim is an Asterisk and its relay, as Callvault sees them: batches of manager events, and heartbeats.
package asterisksim

import (
	"callvault/internal/sim"
	"callvault/internal/sim/genericsim"
)

// Simulator implements sim.Simulator. A relay signs as a script does.
type Simulator struct{}

func (Simulator) Name() string { return "asterisk" }

func (Simulator) NeedsPrivateKey() bool { return false }

func (Simulator) Sender(to sim.Source) (sim.Provider, error) {
	signer, err := genericsim.Simulator{}.Sender(to)
	return Batches{signer}, err
}

func (Simulator) Open(s sim.Setup) sim.Account {
	account := genericsim.Simulator{}.Open(s)
	batches := Batches{account.Webhooks}
	account.Webhooks, account.Carrier = batches, newRelay(batches, s)
	return account
}

// CallID is a Linkedid on a system that puts its name in front of them.
func (Simulator) CallID(hex string) string { return "sim-" + hex }
