// Package genericsim is a phone system whose script sends Callvault's own format.
package genericsim

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"callvault/internal/sim"
)

// Simulator implements sim.Simulator.
type Simulator struct{}

func (Simulator) Name() string { return "generic" }

func (Simulator) NeedsPrivateKey() bool { return false }

func (Simulator) Sender(to sim.Source) (sim.Provider, error) {
	for _, secret := range slices.Backward(to.Secrets) {
		text := strings.TrimRight(strings.TrimPrefix(secret, "whsec_"), "=")
		// A public key's prefix is not base64.
		if key, err := base64.RawStdEncoding.DecodeString(text); err == nil {
			return Script{URL: to.URL, Key: key}, nil
		}
	}
	return nil, errors.New(`the source has only a public key, which cannot sign; add a whsec_ secret with "callvault source change"`)
}

// Open gives an account with no Carrier, since such a phone system has no API.
func (Simulator) Open(s sim.Setup) sim.Account {
	key := []byte(rand.Text())
	return sim.Account{Webhooks: Script{URL: s.URL, Key: key}, Secret: "whsec_" + base64.StdEncoding.EncodeToString(key)}
}

func (Simulator) CallID(hex string) string { return "c-" + hex }
