package demo

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"time"

	"callvault/internal/ingest/source"
	"callvault/internal/provider"
	"callvault/internal/sim"
	"callvault/internal/sim/ringcentralsim"
	"callvault/internal/sim/telnyxsim"
	"callvault/internal/sim/twiliosim"
)

const (
	// recordLag is far less than a real provider's, so that a visitor sees lost calls come back.
	recordLag = time.Second
	// patience keeps a busy machine from losing webhooks that nobody cut.
	patience = 15 * time.Second
	forEver  = 10 * 365 * 24 * time.Hour
)

// account is the practice's account at one simulated provider, and its source in Callvault.
type account struct {
	name, provider string

	source   source.Source
	carrier  sim.Carrier
	webhooks sim.Provider // renders history as the carrier would have sent it
	api      *http.Server
}

// openAccounts starts each provider's API on a loopback port. With an error it returns those that did start.
func openAccounts(ctx context.Context, providers provider.Set, publicURL string, zone *time.Location, now func() time.Time) ([]*account, error) {
	var accounts []*account
	for _, a := range []*account{
		{name: "main", provider: "twilio"}, {name: "downtown", provider: "ringcentral"}, {name: "suburbs", provider: "telnyx"},
	} {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return accounts, fmt.Errorf("start a simulated provider: %w", err)
		}
		a.source = source.Source{Name: a.name, Provider: providers[a.provider], CreatedAt: now()}
		a.connect(a.source.HookURL(publicURL), zone, now)
		a.source.Credentials.API.URL = "http://" + listener.Addr().String()
		a.api = &http.Server{Handler: a.carrier, ReadHeaderTimeout: patience}
		go func() { _ = a.api.Serve(listener) }() // A failure shows on the status page, as a real provider's would.
		accounts = append(accounts, a)
	}
	return accounts, nil
}

// connect makes the carrier, and credentials for it that are new for each run.
func (a *account) connect(hookURL string, zone *time.Location, now func() time.Time) {
	secret, key := rand.Text(), rand.Text()
	switch a.provider {
	case "twilio":
		a.webhooks = twiliosim.Account{URL: hookURL, Token: secret}
		a.carrier = twiliosim.NewCarrier(twiliosim.Options{URL: hookURL + a.source.Provider.Info().HookSuffix, Token: secret, Now: now, Lag: recordLag})
		a.source.Credentials.API = provider.API{Account: twiliosim.AccountSID(), Secret: secret}
	case "telnyx":
		telnyx := telnyxsim.Account{URL: hookURL, PrivateKey: telnyxsim.Key(secret)}
		a.webhooks, secret = telnyx, telnyxsim.PublicKey(telnyx.PrivateKey)
		a.carrier = telnyxsim.NewCarrier(telnyxsim.Options{Account: telnyx, APIKey: key, Now: now, Timeout: patience, DetailLag: recordLag})
		a.source.Credentials.API = provider.API{Account: telnyxsim.ConnectionID, Secret: key}
	default:
		ringcentral := ringcentralsim.Account{URL: hookURL, Token: secret}
		for _, s := range sites {
			if s.provider == a.provider {
				ringcentral.Sites = append(ringcentral.Sites, ringcentralsim.Site{Site: s.Site, Name: s.name, Zone: zone.String()})
			}
		}
		api := provider.API{User: "demo", Secret: key, JWT: rand.Text()}
		a.webhooks, a.source.Credentials.API = ringcentral, api
		a.carrier = ringcentralsim.NewCarrier(ringcentralsim.Options{
			Account: ringcentral, ClientID: api.User, ClientSecret: api.Secret, JWT: api.JWT, Now: now,
			ReplyLimit: patience, LogLag: recordLag, ActiveLag: recordLag,
			// It never delivers the history, and must not hold that against the subscription.
			BlacklistAfter: forEver,
		})
	}
	a.source.Credentials.Secrets = []string{secret}
}

// own gives a desk's calls ids in this provider's style. They come in Twilio's: CA and 32 hex digits.
func (a *account) own(calls ...sim.Call) []sim.Call {
	owned := make([]sim.Call, len(calls))
	for i, c := range calls {
		switch hex := c.ID[2:]; a.provider {
		case "telnyx":
			c.ID = hex[:8] + "-" + hex[8:12] + "-" + hex[12:16] + "-" + hex[16:20] + "-" + hex[20:]
		case "ringcentral":
			c.ID = "s-" + hex
		}
		owned[i] = c
	}
	return owned
}
