package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/staffstore"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

const (
	// snapshotLag dates a snapshot a little before it was asked for, so that neither a
	// provider's cache nor a difference of clocks lets it overrule a newer webhook.
	snapshotLag = 5 * time.Second
	// changesPerRecord keeps a large practice's first snapshot within the limits on one event.
	changesPerRecord = 500
)

// listsStaff needs webhooks, since snapshots alone are too far apart to say who is free now.
func (a *sourceRunner) listsStaff() bool {
	_, ok := a.account.(provider.StaffLister)
	return ok && a.source.HasWebhooks()
}

// noteStaffListers tells readers which sources' staff are not all known until a snapshot has come.
func (r *Reconciler) noteStaffListers(ctx context.Context) {
	ids := []int32{}
	for id, a := range r.runners {
		if a.listsStaff() {
			ids = append(ids, id)
		}
	}
	if slices.Sort(ids); r.staffListers != nil && slices.Equal(ids, r.staffListers) {
		return
	}
	if err := ingestdb.New(r.Pool).StaffListersSet(ctx, ids); err != nil {
		r.Log.Warn("cannot note which sources list their staff", "error", err)
		return
	}
	r.staffListers = ids
}

// readStaff mends the states that lost webhooks left wrong. A snapshot that changes nothing is not stored.
func (a *sourceRunner) readStaff(ctx context.Context) (time.Duration, error) {
	lister, _ := a.account.(provider.StaffLister)
	next, askedAt := lister.StaffEvery(), a.Now()
	if a.otherAccount.Load() {
		return next, ErrOtherAccount
	}
	held, err := staffstore.Held(ctx, a.q, a.source.ID)
	if err != nil {
		return next, err
	}
	snapshot, fault := lister.Staff(ctx, held)
	if snapshot == nil {
		return next, fault
	}
	for i, f := range snapshot {
		snapshot[i] = provider.CleanStaffFact(f)
	}
	var records []fetched
	for changes := range slices.Chunk(held.Changes(snapshot, askedAt.Add(-snapshotLag).UTC()), changesPerRecord) {
		record, err := provider.StaffRecord(changes)
		if err != nil {
			return next, err
		}
		records = append(records, fetched{event: vault.Event{
			Delivery: record.Delivery(), SourceID: a.source.ID, SourceName: a.source.Name, Key: record.Key, Origin: vault.Poll, ReceivedAt: a.Now(),
		}})
	}
	if _, err := a.keep(ctx, records); err != nil {
		return next, err
	}
	if err := ingestdb.New(a.q).StaffListed(ctx, ingestdb.StaffListedParams{SourceID: a.source.ID, StaffListedAt: askedAt}); err != nil {
		return next, fmt.Errorf("note that staff were listed: %w", err)
	}
	return next, errors.Join(fault, practice.RecordNames(ctx, a.q, staffstore.NewNames(a.source.ID, snapshot, askedAt, a.Practice.Current())))
}
