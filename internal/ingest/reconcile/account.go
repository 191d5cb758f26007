package reconcile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/simulated"
	"callvault/internal/ingest/source"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
	"callvault/internal/vault"
)

// ErrOtherAccount means that the API credentials read another account than the one that sends the webhooks.
var ErrOtherAccount = errors.New("the API credentials are not for the account that sends the webhooks, so nothing that they list is kept; give this source that account's credentials")

const (
	// minKnownCalls is how many calls the record must lack before it is disbelieved.
	minKnownCalls = 3
	// maxUnconfirmed is how many records a sweep holds back in memory. Past that it reads them again once it believes them.
	maxUnconfirmed = 10_000
)

// checkNamedAccount compares the account that the newest webhooks name with the one in the credentials.
func checkNamedAccount(ctx context.Context, q postgres.Querier, s source.Source, account provider.Account) error {
	namer, names := s.Provider.(vault.AccountNamer)
	scoped, knows := account.(provider.Scoped)
	// With several secrets, the newest webhooks may all be a subaccount's.
	if !names || !knows || len(s.Credentials.Secrets) != 1 {
		return nil
	}
	named, err := vault.NamedAccounts(ctx, q, s.ID, realNamer{namer, s.Provider.Info().Name})
	if err == nil && len(named) > 0 && !slices.ContainsFunc(named, scoped.Covers) {
		return ErrOtherAccount
	}
	return err
}

// realNamer passes over the made-up account of simulated webhooks, which an admin may have played while setting up.
type realNamer struct {
	vault.AccountNamer
	provider string
}

func (n realNamer) NamedAccount(d vault.Delivery) string {
	if simulated.Is(n.provider, d.Body) {
		return ""
	}
	return n.AccountNamer.NamedAccount(d)
}

// simulatedMark picks out the calls that the record cannot be expected to list. A simulator's own record lists them all.
func (a *sourceRunner) simulatedMark() []byte {
	if rest.OnThisMachine(a.source.Credentials.API.URL) {
		return nil
	}
	return a.source.Provider.Info().Simulated.Mark
}

// unconfirmedRecords holds back a sweep's records until one of them is of a call that a webhook told of.
type unconfirmedRecords struct {
	held     [][]provider.Record
	records  int
	ofCalls  bool // the record of calls listed something, and not only copies of webhooks
	resolved bool
}

// errReadAgain stops a reading that came to be believed only after it had let records go.
var errReadAgain = errors.New("the record has to be read again")

// readRecord passes the window's records to keepPage, unless they prove to be another account's.
func (s *sweeper) readRecord(ctx context.Context, w provider.Window) error {
	keep := func(records []provider.Record) error { return s.keepPage(ctx, records) }
	if err := checkNamedAccount(ctx, s.q, s.source, s.account); err != nil {
		return err
	}
	// Only recent calls count, since the provider may have forgotten older ones.
	known, err := ingestdb.New(s.q).CallsHeardOfSource(ctx, ingestdb.CallsHeardOfSourceParams{
		SiteIds: s.Practice.Current().AllIDs(), SourceID: s.source.ID, MaxRows: minKnownCalls, SimulatedMark: s.simulatedMark(),
		FromAt: practice.Later(w.From, s.StartedAt.Add(-rememberedFor)), EndedBy: w.To.Add(-listedWithin),
	})
	if err != nil {
		return fmt.Errorf("count the calls that webhooks told of: %w", err)
	}
	if known < minKnownCalls {
		return s.account.Sweep(ctx, w, keep)
	}

	var d unconfirmedRecords
	err = s.account.Sweep(ctx, w, func(records []provider.Record) error { return s.keepIfConfirmed(ctx, &d, records) })
	switch {
	case errors.Is(err, errReadAgain):
		return s.account.Sweep(ctx, w, keep)
	case d.resolved:
		return err
	case d.ofCalls && err == nil:
		return ErrOtherAccount
	case d.ofCalls:
		return err
	}
	for _, records := range d.held {
		if keepErr := keep(records); keepErr != nil {
			return errors.Join(err, keepErr)
		}
	}
	return err
}

func (s *sweeper) keepIfConfirmed(ctx context.Context, d *unconfirmedRecords, records []provider.Record) error {
	if d.resolved {
		return s.keepPage(ctx, records)
	}
	read, err := s.read(ctx, records, vault.Sweep)
	if err != nil {
		return err
	}
	told, err := ingestdb.New(s.q).CallsToldByWebhook(ctx, slices.Collect(maps.Keys(collect(factsByCall{}, read))))
	if err != nil {
		return fmt.Errorf("look up the provider's calls: %w", err)
	}
	d.ofCalls = d.ofCalls || slices.ContainsFunc(records, func(r provider.Record) bool { return r.Key == "" })
	if d.records += len(records); d.records <= maxUnconfirmed {
		d.held = append(d.held, records)
	}
	if d.resolved = len(told) > 0; !d.resolved {
		return nil
	}
	if d.records > maxUnconfirmed {
		return errReadAgain
	}
	for _, page := range d.held {
		if err := s.keepPage(ctx, page); err != nil {
			return err
		}
	}
	return nil
}
