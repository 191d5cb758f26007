package vault

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"callvault/internal/platform/postgres"
	"callvault/internal/vault/vaultdb"
)

// AccountNamer is a Verifier whose deliveries say which of the provider's accounts they are from.
type AccountNamer interface {
	// NamedAccount returns that account, verified or not, or "" if there is none.
	NamedAccount(d Delivery) string
}

const (
	accountsFromEvents = 50
	// Anyone can cause a look-up, so a source has at most one in this time.
	accountsKept    = time.Second
	accountsTimeout = 500 * time.Millisecond
)

// NamedAccounts returns the accounts that a source's newest verified webhooks name.
func NamedAccounts(ctx context.Context, q postgres.Querier, sourceID int32, namer AccountNamer) (accounts []string, err error) {
	rows, err := vaultdb.New(q).WebhooksNewest(ctx, vaultdb.WebhooksNewestParams{SourceID: sourceID, MaxRows: accountsFromEvents, MaxBytes: SmallBody})
	if err != nil {
		return nil, fmt.Errorf("read the newest webhooks: %w", err)
	}
	for _, row := range rows {
		if account := namer.NamedAccount(deliveryFrom(row.Head, row.Body)); account != "" {
			accounts = append(accounts, account)
		}
	}
	return accounts, nil
}

// OwnAccounts tells a provider's rejected deliveries from a stranger's, who does not know the account.
type OwnAccounts struct {
	DB postgres.Querier
	// Configured returns the accounts named in a source's credentials. The others are those of its newest verified webhooks.
	Configured func(sourceID int32) []string
	Grace      time.Duration // added to the time that a look-up gets

	reading sync.Mutex
	learnt  sync.Map // source id to learntAccounts
}

type learntAccounts struct {
	accounts []string
	at       time.Time
}

// named reports whether a rejected delivery names the source's own account.
func (o *OwnAccounts) named(ctx context.Context, source Source, d Delivery) bool {
	namer, ok := source.Verifier.(AccountNamer)
	if o == nil || !ok || len(d.Body) > SmallBody {
		return false
	}
	account := namer.NamedAccount(d)
	if account == "" {
		return false
	}
	stored, _ := o.learnt.Load(source.ID)
	known, _ := stored.(learntAccounts)
	if slices.Contains(known.accounts, account) || slices.Contains(o.Configured(source.ID), account) {
		return true
	}
	if time.Since(known.at) < accountsKept || !o.reading.TryLock() {
		return false
	}
	defer o.reading.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), accountsTimeout+o.Grace)
	defer cancel()
	// The monitor reports a database that is away.
	if accounts, err := NamedAccounts(ctx, o.DB, source.ID, namer); err == nil {
		known.accounts = accounts
	}
	known.at = time.Now()
	o.learnt.Store(source.ID, known)
	return slices.Contains(known.accounts, account)
}

// RejectionRun is the provider's own deliveries that were rejected since a source
// last took a new webhook, and since its secrets were last changed.
type RejectionRun struct {
	FirstAt    time.Time
	Deliveries int64
	Cause      Cause // of the last
}

// ReadRejectionRuns returns the runs that are going on, by source id.
func ReadRejectionRuns(ctx context.Context, q postgres.Querier) (map[int32]RejectionRun, error) {
	rows, err := vaultdb.New(q).RejectionRunList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the providers' rejected deliveries: %w", err)
	}
	runs := make(map[int32]RejectionRun, len(rows))
	for _, row := range rows {
		runs[row.SourceID] = RejectionRun{row.FirstAt, row.Deliveries, Cause(row.Cause)}
	}
	return runs, nil
}

func (m *Meter) rejectedOwn(sourceID int32, at time.Time, cause Cause) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.runs == nil {
		m.runs = map[int32]RejectionRun{}
	}
	run, goesOn := m.runs[sourceID]
	if !goesOn {
		run.FirstAt = at
	}
	m.runs[sourceID] = RejectionRun{run.FirstAt, run.Deliveries + 1, cause}
}

// flushRuns leaves in memory what it could not write.
func (m *Meter) flushRuns(ctx context.Context, q postgres.Querier) error {
	m.mu.Lock()
	runs := make([]vaultdb.RejectionRunAddParams, 0, len(m.runs))
	for id, run := range m.runs {
		runs = append(runs, vaultdb.RejectionRunAddParams{SourceID: id, FirstAt: run.FirstAt, Deliveries: run.Deliveries, Cause: string(run.Cause)})
	}
	m.mu.Unlock()
	for _, written := range runs {
		if err := vaultdb.New(q).RejectionRunAdd(ctx, written); err != nil {
			return err
		}
		m.mu.Lock()
		run := m.runs[written.SourceID]
		if run.Deliveries -= written.Deliveries; run.Deliveries > 0 {
			m.runs[written.SourceID] = run
		} else {
			delete(m.runs, written.SourceID)
		}
		m.mu.Unlock()
	}
	return nil
}
