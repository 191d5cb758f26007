package demo

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"time"

	"callvault/internal/ingest/reconcile"
	"callvault/internal/ingest/source"
	"callvault/internal/platform/postgres"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
	"callvault/internal/sim"
	"callvault/internal/sim/simulators"
)

const (
	// recordLag is far less than a real provider's, so that a visitor sees lost calls come back.
	recordLag = time.Second
	// replyLimit keeps a busy machine from losing webhooks that nobody cut.
	replyLimit = 15 * time.Second
	// probePaceMax notices a cut feed within 20 seconds. Rate limits still hold: the
	// extra requests are those that a real source keeps for polls and its backfill.
	probePaceMax = 16 * time.Second
)

// sourceNames are the practice's sources. Each takes the simulator at its place in the list.
var sourceNames = []string{"main", "suburbs", "downtown", "riverside"}

// account is the practice's account at one simulated provider, and its source in Callvault.
type account struct {
	sim.Account
	simulator sim.Simulator
	source    source.Source
	api       http.Server
}

// openAccounts starts each provider's API on a loopback port. With an error it returns those that did start.
func openAccounts(ctx context.Context, providers provider.Set, publicURL string, zone *time.Location, now func() time.Time) ([]*account, error) {
	var accounts []*account
	for i, name := range sourceNames {
		a := &account{simulator: simulators.List[i]}
		// As old as its history, or reports would judge that as an import, and take a quiet morning for a gap.
		a.source = source.Source{Name: name, Provider: providers[a.simulator.Name()], CreatedAt: historyStart(now(), zone)}
		setup := sim.Setup{URL: a.source.HookURL(publicURL), HookSuffix: a.source.Provider.Info().HookSuffix, Now: now, Lag: recordLag, ReplyLimit: replyLimit}
		for _, s := range sites {
			if s.source == name {
				setup.Offices = append(setup.Offices, sim.Office{Site: s.Site, Name: s.name, Zone: zone.String()})
			}
		}
		a.Account = a.simulator.Open(setup)
		if a.hasRecord() {
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
			if err != nil {
				return accounts, fmt.Errorf("start a simulated provider: %w", err)
			}
			a.API.URL, a.api.Handler, a.api.ReadHeaderTimeout = "http://"+listener.Addr().String(), a.Carrier, replyLimit
			go func() { _ = a.api.Serve(listener) }() // A failure shows on the status page, as a real provider's would.
		}
		a.source.Credentials = source.Credentials{Secrets: []string{a.Secret}, API: a.API}
		accounts = append(accounts, a)
	}
	return accounts, nil
}

// hasRecord reports whether the provider has an API, from which lost calls are fetched. A relay keeps its own.
func (a *account) hasRecord() bool {
	_, remote := a.source.Provider.(provider.Remote)
	return remote
}

// own gives a desk's calls ids in this provider's style. They come as two letters and 32 hex digits.
func (a *account) own(calls ...sim.Call) []sim.Call {
	owned := slices.Clone(calls)
	for i, c := range calls {
		owned[i].ID = a.simulator.CallID(c.ID[2:])
	}
	return owned
}

// skipBackfill leaves a provider with a tight rate limit its requests for probing,
// and spares those that would read months in which the simulated account has no calls.
func (a *account) skipBackfill(ctx context.Context, q postgres.Querier) error {
	if !a.hasRecord() {
		return nil
	}
	remote, err := a.source.Connect(rest.Env{Now: time.Now})
	if err != nil || remote.Pace().Probe <= probePaceMax {
		return err
	}
	if err := reconcile.SkipBackfill(ctx, q, a.source.ID, a.source.CreatedAt.AddDate(0, 0, -183)); err != nil {
		return fmt.Errorf("mark the demo's history as read: %w", err)
	}
	return nil
}
