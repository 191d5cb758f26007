package reconcile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"callvault/internal/call"
	"callvault/internal/ingest/callstore"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

// Cause says why a sweep ran.
type Cause string

// The causes of a sweep.
const (
	Scheduled Cause = "scheduled"
	Backfill  Cause = "backfill"
	Gap       Cause = "gap"     // a probe found calls missing
	Lapse     Cause = "lapse"   // the subscription had stopped delivering
	Manual    Cause = "manual"  // an admin asked
	Restore   Cause = "restore" // the database was restored from a backup
)

// Sweep is one reading of a stretch of a provider's record.
type Sweep struct {
	Source                string
	Cause                 Cause
	StartedAt, FinishedAt time.Time
	From, To              time.Time
	Listed, Stored        int32 // records read, and those of them that were new
	Recovered             int32 // calls that no webhook had told of
	Corrected             int32 // calls whose record changed
	Error                 string
}

// Summary says what a sweep did, as "14 recovered, 3 corrected".
func (s Sweep) Summary() string {
	return fmt.Sprintf("%d recovered, %d corrected", s.Recovered, s.Corrected)
}

// ErrListedNothing means that the provider listed no calls for a time in which we know of several.
var ErrListedNothing = errors.New("the provider listed no calls for a time in which we know of several, so its answer is not believed; check that the API credentials are for the account that sends the webhooks")

const (
	// listedWithin is how long a provider may take to list a call that has ended.
	listedWithin = 15 * time.Minute
	settleLimit  = 30 * time.Second
)

// sweeper is one sweep under way.
type sweeper struct {
	*sourceRunner
	Sweep
	mark  int64       // the newest event when it began
	found factsByCall // what its new records say
	// listedCalls is not set by copies of webhooks, which come from another list than the record of calls.
	listedCalls  bool
	oldestListed *time.Time
	listedHours  practice.Periods
}

// sweep reads one window into the vault and records the run.
func (a *sourceRunner) sweep(ctx context.Context, cause Cause, w provider.Window) (Sweep, error) {
	s := &sweeper{sourceRunner: a, found: factsByCall{}, Sweep: Sweep{Source: a.source.Name, Cause: cause, StartedAt: a.Now(), From: w.From, To: w.To}}
	var err error
	if s.mark, err = vault.NewestID(ctx, a.q); err != nil {
		return s.Sweep, fmt.Errorf("begin a sweep: %w", err)
	}
	// A backfill has no webhooks to be checked against, so it clears no doubt.
	if err = s.readRecord(ctx, w); errors.Is(err, ErrOtherAccount) || err == nil && cause != Backfill {
		a.otherAccount.Store(err != nil)
	}
	if err == nil && !s.listedCalls && cause != Backfill {
		err = s.checkEmpty(ctx, practice.Period{From: s.From, To: s.To})
	}
	if detailer, ok := a.account.(provider.Detailer); ok && err == nil {
		err = s.fetchDetails(ctx, detailer)
	}
	if ctx.Err() != nil {
		return s.Sweep, ctx.Err()
	}
	var forgottenTo *time.Time
	if err = errors.Join(err, s.count(ctx)); err == nil {
		forgottenTo, err = s.forgottenTo(ctx)
	}

	s.FinishedAt, s.Error = a.Now(), errorText(err)
	return s.Sweep, errors.Join(err, ingestdb.New(a.q).SweepAdd(ctx, ingestdb.SweepAddParams{
		SourceID: a.source.ID, Cause: string(cause), StartedAt: s.StartedAt, FinishedAt: s.FinishedAt, FromAt: s.From, ToAt: s.To,
		Listed: s.Listed, Stored: s.Stored, Recovered: s.Recovered, Corrected: s.Corrected, Error: s.Error,
		OldestListedAt: s.oldestListed, ForgottenTo: forgottenTo,
	}))
}

func (s *sweeper) keepPage(ctx context.Context, records []provider.Record) error {
	s.Listed += int32(len(records))
	all, err := s.read(ctx, records, vault.Sweep)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(records, func(r provider.Record) bool { return r.Key == "" }) {
		s.listedCalls = true
		s.noteListed(all)
	}
	fresh, err := s.keep(ctx, all)
	s.Stored += int32(len(fresh))
	collect(s.found, fresh)
	return err
}

// checkEmpty tests an empty answer against the calls that we know of.
func (s *sweeper) checkEmpty(ctx context.Context, p practice.Period) error {
	known, err := ingestdb.New(s.q).CallsEndedOfSource(ctx, ingestdb.CallsEndedOfSourceParams{
		SiteIds: s.Practice.Current().AllIDs(), SourceID: s.source.ID, FromAt: p.From, EndedBy: p.To.Add(-listedWithin), SimulatedMark: s.simulatedMark(),
	})
	if err != nil {
		return fmt.Errorf("count the calls that we know of: %w", err)
	}
	if known >= 3 {
		return ErrListedNothing
	}
	return nil
}

// fetchDetails asks, one call at a time, about those that the list left in doubt.
func (s *sweeper) fetchDetails(ctx context.Context, detailer provider.Detailer) error {
	if s.Stored > 0 {
		// Calls that are not folded in time are asked about by the next sweep.
		settleCtx, cancel := context.WithTimeout(ctx, settleLimit)
		_ = s.AwaitWorkers(settleCtx)
		cancel()
	}
	rows, err := ingestdb.New(s.q).CallsWithoutDetail(ctx, ingestdb.CallsWithoutDetailParams{
		SiteIds: s.Practice.Current().AllIDs(), SourceID: s.source.ID, FromAt: s.From, ToAt: s.To, RetryBefore: s.Now().Add(-listedWithin),
	})
	if err != nil {
		return fmt.Errorf("find the calls in doubt: %w", err)
	}
	search, err := s.search(ctx, nil)
	if err != nil {
		return err
	}
	for _, row := range rows {
		c := callstore.Row(row).Record(s.Now())
		if !detailer.WantsDetail(c, s.Now()) {
			continue
		}
		parts, err := withContinuations(ctx, search, c)
		var records []provider.Record
		for _, part := range parts {
			more, partErr := detailer.Detail(ctx, part)
			records, err = append(records, more...), errors.Join(err, partErr)
		}
		if err == nil {
			err = s.keepPage(ctx, records)
		}
		// Even a failure counts as a try, or one call could fail every sweep for good.
		asked := ingestdb.DetailAskedParams{CallID: c.ID, AskedAt: s.Now(), Answered: err == nil && len(records) > 0}
		if err := errors.Join(err, ingestdb.New(s.q).DetailAsked(ctx, asked)); err != nil {
			return err
		}
	}
	return nil
}

// count folds each call without and with what the sweep found.
func (s *sweeper) count(ctx context.Context) error {
	directory := s.Practice.Current()
	for ids := range slices.Chunk(slices.Collect(maps.Keys(s.found)), 1000) {
		known, all, err := s.beforeAndAfter(ctx, ids)
		if err != nil {
			return err
		}
		for _, id := range ids {
			before, _ := call.Fold(known[id], directory)
			switch after, isCall := call.Fold(all[id], directory); {
			case !isCall || after.State != call.StateEnded:
			case after.Recovered && !before.Recovered:
				s.Recovered++
			case len(call.Changes(before, after)) > 0:
				s.Corrected++
			}
		}
	}
	return nil
}
