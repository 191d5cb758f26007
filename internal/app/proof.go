package app

import (
	"context"
	"errors"
	"slices"

	"callvault/internal/ingest/source"
	"callvault/internal/insight/trust"
	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

// Prove makes a self-test and a report now, and returns the verdict that follows.
func (a *App) Prove(ctx context.Context) trust.Verdict {
	a.selfTest.Test(ctx, a.Address)
	_ = a.report(ctx) // The job that repeats it logs any failure.
	return a.Trust.Check(ctx)
}

func (a *App) runSelfTests(ctx context.Context) {
	a.selfTest.Run(ctx, a.Address, func(before, after vault.Proof) {
		if after.FailedAt != "" && before.FailedAt == "" {
			a.config.Log.Warn("the self-test failed", "at", after.FailedAt, "error", after.Failure)
		} else if after.FailedAt == "" && before.FailedAt != "" {
			a.config.Log.Info("the self-test passes again")
		}
	})
}

func (a *App) report(ctx context.Context) error {
	sent, clockConfirmed, err := a.reporter.Send(ctx, a.ownReport)
	if clockConfirmed {
		a.clock.Confirm(sent.ClockLeap)
	}
	return err
}

func (a *App) ownReport() instance.Report {
	custody := a.committer.Custody()
	r := instance.Report{
		Spooled: custody.Spool.Events, Spooling: custody.Diverted || custody.Full, Refusing: custody.Refusing() || custody.Refused,
		Unreadable: custody.Spool.Unreadable, ClockLeap: a.clock.Read().Leap,
	}
	if proof := a.selfTest.Proof(); trust.Lapsed(proof) {
		r.Unproven = trust.LapseCause(proof)
	}
	for _, s := range a.sources.Current() {
		if s.Locked != nil {
			r.LockedSources = append(r.LockedSources, s.ID)
		}
	}
	return r
}

// ready reports whether a webhook could be taken now. One locked source among
// several is no reason to take the others off the load balancer.
func (a *App) ready(context.Context) error {
	sources := a.sources.Current()
	if len(sources) == 0 && a.sources.Revision() == 0 {
		return errors.New("it has neither its database nor a copy of the sources")
	}
	if len(sources) > 0 && !slices.ContainsFunc(sources, func(s source.Source) bool { return s.Locked == nil }) {
		return errors.New("no source's secrets can be read")
	}
	if a.committer.Custody().Refusing() {
		return errors.New("neither the database nor the spool can be written")
	}
	if a.wayInLapsed() {
		return errors.New("no self-test has got in lately")
	}
	return nil
}

// wayInLapsed reports whether the self-test shows that a webhook could not be kept.
// Stalled workers lose nothing, and neither does the database while the spool works.
func (a *App) wayInLapsed() bool {
	switch proof := a.selfTest.Proof(); {
	case !trust.Lapsed(proof), proof.FailedAt == vault.AtClaim:
		return false
	case proof.FailedAt == vault.AtCommit:
		return a.committer.Custody().Spool.Failure != ""
	default:
		return true
	}
}
