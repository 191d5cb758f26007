package sim

import (
	"time"

	"callvault/internal/provider"
)

// Simulator builds one provider's simulations for "callvault simulate" and the demo.
type Simulator interface {
	// Name is that of the provider.
	Name() string
	// NeedsPrivateKey reports whether a source holds only the public half of the key that signs.
	NeedsPrivateKey() bool
	// Sender signs webhooks for a source that exists.
	Sender(to Source) (Provider, error)
	// Open makes up an account, with credentials that are new each time.
	Open(s Setup) Account
	// CallID writes 32 hex digits in the form of the provider's call ids.
	CallID(hex string) string
}

// Source is where a Sender's webhooks go.
type Source struct {
	Name, URL  string
	Secrets    []string // at least one
	PrivateKey string   // as it was typed
}

// Setup says how a made-up account is to behave.
type Setup struct {
	URL        string // of the hook
	HookSuffix string // what the provider's guide adds to it
	Offices    []Office
	Now        func() time.Time
	Lag        time.Duration // by which its record trails the truth
	ReplyLimit time.Duration // for our answer to a webhook, where that can be set
}

// Office is a reception desk as a phone system's directory knows it.
type Office struct {
	Site
	Name string
	Zone string // an IANA time zone
}

// Account is a made-up account, and what a source needs to use it.
type Account struct {
	Carrier  Carrier  // nil for a phone system with no API
	Webhooks Provider // renders calls as the carrier would send them
	Secret   string
	API      provider.API // but for its URL, which is wherever the carrier is served
}
