package telnyxsim

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"callvault/internal/provider"
	"callvault/internal/sim"
)

// Simulator implements sim.Simulator.
type Simulator struct{}

func (Simulator) Name() string { return "telnyx" }

func (Simulator) NeedsPrivateKey() bool { return true }

func (Simulator) Sender(to sim.Source) (sim.Provider, error) {
	if to.PrivateKey == "" {
		return nil, errors.New(`a Telnyx source needs --private-key to sign with; "openssl rand -base64 32" makes one`)
	}
	raw, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimSpace(to.PrivateKey), "="))
	if err != nil || len(raw) != ed25519.SeedSize && len(raw) != ed25519.PrivateKeySize {
		return nil, errors.New("--private-key must be base64 of an Ed25519 seed (32 bytes) or whole key (64 bytes)")
	}
	key := ed25519.NewKeyFromSeed(raw[:ed25519.SeedSize])
	public := PublicKey(key)
	if !slices.ContainsFunc(to.Secrets, func(s string) bool { return strings.TrimRight(s, "=") == strings.TrimRight(public, "=") }) {
		return nil, fmt.Errorf(`source %s would reject that key; give it the public half with "callvault source change %[1]s --secret %s", which replaces its secrets`, to.Name, public)
	}
	return Account{URL: to.URL, PrivateKey: key}, nil
}

func (Simulator) Open(s sim.Setup) sim.Account {
	account, apiKey := Account{URL: s.URL, PrivateKey: Key(rand.Text())}, rand.Text()
	return sim.Account{
		Carrier:  NewCarrier(Options{Account: account, APIKey: apiKey, Now: s.Now, Timeout: s.ReplyLimit, DetailLag: s.Lag}),
		Webhooks: account, Secret: PublicKey(account.PrivateKey), API: provider.API{Account: ConnectionID, Secret: apiKey},
	}
}

func (Simulator) CallID(hex string) string {
	return hex[:8] + "-" + hex[8:12] + "-" + hex[12:16] + "-" + hex[16:20] + "-" + hex[20:]
}
