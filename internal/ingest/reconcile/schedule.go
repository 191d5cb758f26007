package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/ingest/source"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

const (
	// A provider lists a call late and by its start, so each sweep goes back over the last.
	overlap = time.Hour
	// A deep sweep catches calls longer than the overlap, late changes, and answers that were wrongly empty.
	deepEvery = 6 * time.Hour
	deepReach = 30 * time.Hour
	// After downtime the place is saved a day at a time.
	catchUpStep = 24 * time.Hour

	backfillReach = 182 * 24 * time.Hour
	backfillStep  = 7 * 24 * time.Hour

	retryAfter = time.Minute
)

// RequestSweep asks whichever instance reconciles a source to sweep it at once, from a time until now.
func RequestSweep(ctx context.Context, q postgres.Querier, sourceID int32, from time.Time, cause Cause) error {
	if err := ingestdb.New(q).SweepWant(ctx, ingestdb.SweepWantParams{SourceID: sourceID, FromAt: from, Cause: string(cause)}); err != nil {
		return fmt.Errorf("ask for a sweep: %w", err)
	}
	return nil
}

// SweepNow sweeps a source from a time until now in this process, for a command.
// It returns the total of what it did, with or without an error.
func (r *Reconciler) SweepNow(ctx context.Context, s source.Source, from time.Time) (Sweep, error) {
	a, err := r.newRunner(ctx, s)
	if err != nil {
		return Sweep{}, err
	}
	defer a.stop()
	ctx = withPurpose(ctx, forSweep)
	if _, err := r.Practice.Refresh(ctx, a.q); err != nil {
		return Sweep{}, err
	}
	if _, ok := a.account.(provider.Lister); ok {
		// Calls fold without names, and take them when the directory is next read.
		if _, err := a.readDirectory(ctx); err != nil {
			r.Log.Warn("cannot read the directory", "source", s.Name, "error", err)
		}
	}
	var total Sweep
	for to := r.Now(); from.Before(to) && err == nil; from = from.Add(backfillStep) {
		var part Sweep
		part, err = a.sweep(ctx, Manual, provider.Window{From: from, To: practice.Earlier(from.Add(backfillStep), to), Thorough: true})
		total.Listed, total.Stored = total.Listed+part.Listed, total.Stored+part.Stored
		total.Recovered, total.Corrected = total.Recovered+part.Recovered, total.Corrected+part.Corrected
	}
	return total, errors.Join(err, r.AwaitWorkers(ctx))
}

// sweepIfDue runs a sweep that was asked for, and then the scheduled one.
func (a *sourceRunner) sweepIfDue(ctx context.Context) (time.Duration, error) {
	const lookEvery = time.Second
	now := a.Now()
	state, err := ingestdb.New(a.q).ReconciliationGet(ctx, a.source.ID)
	if err != nil {
		return lookEvery, fmt.Errorf("read how far the record was swept: %w", err)
	}
	wanted := state.WantedFrom != nil
	if a.retryAt.After(now) && (!wanted || Cause(state.WantedCause) != Manual) || !wanted && a.sweepAt.After(now) {
		return lookEvery, nil
	}

	a.sweepBegan.Store(&now)
	defer a.sweepBegan.Store(nil)
	if wanted {
		cause := Cause(state.WantedCause)
		_, err = a.sweep(ctx, cause, provider.Window{From: *state.WantedFrom, To: now, Thorough: cause == Manual || cause == Restore})
		// An admin sees the failure and can ask again. Any other request is tried until it works.
		if ctx.Err() == nil && (err == nil || cause == Manual) {
			err = errors.Join(err, ingestdb.New(a.q).SweepWantMet(ctx, ingestdb.SweepWantMetParams{
				SourceID: a.source.ID, WantedCount: state.WantedCount, Cause: state.WantedCause, FromAt: *state.WantedFrom, AgainFrom: now.Add(-overlap),
			}))
		}
	}
	if !a.sweepAt.After(now) {
		scheduledErr := a.catchUp(ctx, state, now)
		if err = errors.Join(err, scheduledErr); scheduledErr == nil {
			a.sweepAt = now.Add(a.SweepEvery)
		}
	}
	failures := int32(1)
	if errors.Is(err, rest.ErrEndless) {
		// Each try is many requests, so it is neither repeated soon nor waited for before it is reported.
		a.retryAt, failures = a.Now().Add(a.SweepEvery), stuckFailures
	} else if err != nil {
		a.retryAt = a.Now().Add(min(retryAfter, a.SweepEvery))
	}
	return lookEvery, errors.Join(err, a.recordSweepResult(ctx, err, now, failures))
}

// catchUp sweeps from where the last scheduled sweep ended, however long ago that was.
func (a *sourceRunner) catchUp(ctx context.Context, state ingestdb.Reconciliation, now time.Time) error {
	from, deepAt := now.Add(-deepReach), now
	if now.Sub(state.DeepAt) < deepEvery {
		from, deepAt = now, state.DeepAt
	}
	if !state.SweptTo.IsZero() {
		from = practice.Earlier(from, state.SweptTo.Add(-overlap))
	}
	live, err := ingestdb.New(a.q).CallsLiveOfSource(ctx, ingestdb.CallsLiveOfSourceParams{SourceID: a.source.ID, Now: now})
	if err != nil {
		return fmt.Errorf("find calls that may have ended: %w", err)
	}
	for _, c := range live {
		from = practice.Earlier(from, c.StartedAt.Add(-listedWithin))
	}

	if from, err = a.backToKnownCall(ctx, from, now); err != nil {
		return err
	}

	for stepwise := true; from.Before(now); {
		w := provider.Window{From: from, To: now}
		reached := ingestdb.SweepReachedParams{SourceID: a.source.ID, FromAt: from, SweptTo: now, DeepAt: deepAt}
		if stepwise && now.Sub(from) > deepReach+overlap {
			w.To = from.Add(catchUpStep)
			reached.SweptTo, reached.DeepAt = w.To, state.DeepAt
		}
		_, err := a.sweep(ctx, Scheduled, w)
		if errors.Is(err, ErrListedNothing) && !w.To.Equal(now) {
			// A day that the provider has since forgotten must not block the days after it.
			// But only calls listed after it show that, so it is read again together with them.
			stepwise = false
			continue
		}
		if err != nil {
			return err
		}
		if err := ingestdb.New(a.q).SweepReached(ctx, reached); err != nil {
			return fmt.Errorf("save how far the record was swept: %w", err)
		}
		from = w.To
	}
	return nil
}

// backfill reads one more week of the time before the first sweep.
func (a *sourceRunner) backfill(ctx context.Context) (time.Duration, error) {
	state, err := ingestdb.New(a.q).ReconciliationGet(ctx, a.source.ID)
	if err != nil {
		return retryAfter, fmt.Errorf("read how far back the record was read: %w", err)
	}
	switch oldest := a.source.CreatedAt.Add(-backfillReach); {
	case a.otherAccount.Load():
		return retryAfter, nil
	case state.BackfilledTo.IsZero():
		return time.Second, nil
	case !state.BackfilledTo.After(oldest):
		return 24 * time.Hour, nil
	}
	w := provider.Window{From: state.BackfilledTo.Add(-backfillStep), To: state.BackfilledTo}
	if _, err := a.sweep(ctx, Backfill, w); err != nil {
		return max(a.SweepEvery, time.Second), err
	}
	return 0, ingestdb.New(a.q).BackfillReached(ctx, ingestdb.BackfillReachedParams{SourceID: a.source.ID, BackfilledTo: w.From})
}

// SkipBackfill marks a source's history as read back to a time, without reading it.
func SkipBackfill(ctx context.Context, q postgres.Querier, sourceID int32, to time.Time) error {
	if err := ingestdb.New(q).ReconciliationBegin(ctx, sourceID); err != nil {
		return err
	}
	return ingestdb.New(q).BackfillReached(ctx, ingestdb.BackfillReachedParams{SourceID: sourceID, BackfilledTo: to})
}
