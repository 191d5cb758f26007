package reconcile

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/call/staff"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
)

// Status is how one source's reconciliation stands. Zero times mean not yet, and empty errors that all is well.
type Status struct {
	SweptTo, BackfilledTo                             time.Time
	Wanted                                            bool // a sweep was asked for and has not finished
	SweepError, ProbeError, PollError, DirectoryError string
	StaffError                                        string
	StaffUnlisted                                     bool // its staff are withheld for want of a snapshot
	SweepFailures                                     int32
	SweepFailingSince                                 time.Time
	Subscription                                      *Subscription // nil where the provider needs none
}

// Subscription is the state of the subscription through which a source's webhooks come.
type Subscription struct {
	Active               bool
	ExpiresAt, CheckedAt time.Time
	// The last time that it stopped delivering, why, and when it was replaced.
	LapsedAt, RestoredAt time.Time
	LapseReason          string
	Error                string
}

// ReadStatus returns the status of every source that has been reconciled, by id.
func ReadStatus(ctx context.Context, q postgres.Querier, now time.Time) (map[int32]Status, error) {
	states, err := ingestdb.New(q).ReconciliationList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read how reconciliation stands: %w", err)
	}
	subscriptions, err := ingestdb.New(q).SubscriptionList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read subscriptions: %w", err)
	}
	all := make(map[int32]Status, len(states))
	for _, s := range states {
		all[s.SourceID] = Status{
			SweptTo: s.SweptTo, BackfilledTo: s.BackfilledTo, Wanted: s.WantedFrom != nil, SweepFailures: s.Failures, SweepFailingSince: s.FailingSince,
			SweepError: s.LastError, ProbeError: s.ProbeError, PollError: s.PollError, DirectoryError: s.DirectoryError, StaffError: s.StaffError,
			StaffUnlisted: s.ListsStaff && now.Sub(s.StaffListedAt) > staff.LongestShift,
		}
	}
	for _, s := range subscriptions {
		status := all[s.SourceID]
		status.Subscription = &Subscription{
			Active: isActive(s, now), ExpiresAt: s.ExpiresAt, CheckedAt: s.CheckedAt,
			LapsedAt: s.LapsedAt, RestoredAt: s.RestoredAt, LapseReason: s.LapseReason, Error: s.LastError,
		}
		all[s.SourceID] = status
	}
	return all, nil
}

// RecentSweeps lists the newest sweeps of all sources.
func RecentSweeps(ctx context.Context, q postgres.Querier, limit int32) ([]Sweep, error) {
	rows, err := ingestdb.New(q).SweepsRecent(ctx, limit)
	if err != nil {
		return nil, fmt.Errorf("read sweeps: %w", err)
	}
	sweeps := make([]Sweep, len(rows))
	for i, row := range rows {
		w := row.Sweep
		sweeps[i] = Sweep{
			Source: row.Source, Cause: Cause(w.Cause), StartedAt: w.StartedAt, FinishedAt: w.FinishedAt, From: w.FromAt, To: w.ToAt,
			Listed: w.Listed, Stored: w.Stored, Recovered: w.Recovered, Corrected: w.Corrected, Error: w.Error,
		}
	}
	return sweeps, nil
}

// PruneSweeps deletes the older sweeps, but for those that still tell which periods were checked.
func PruneSweeps(ctx context.Context, q postgres.Querier, before time.Time) error {
	return ingestdb.New(q).SweepsPrune(ctx, before)
}
