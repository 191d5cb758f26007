package app

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/platform/clock"
	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

// firstProofWait bounds how long a start waits to be live. One that takes longer is stale until it is.
const firstProofWait = 5 * time.Second

// wireProof gives the monitor its evidence. The self-test waits for startProof, since it needs the socket.
func (a *App) wireProof(wakeWorkers func()) *trust.Self {
	c := a.config
	if c.Workers == 0 {
		wakeWorkers = nil
	}
	a.selfTest = vault.NewSelfTest(a.committer, wakeWorkers, c.Clock.Uptime)
	a.reporter = instance.NewReporter(a.watch, c.DataDir, string(a.holder))
	a.clock = clock.NewLeapDetector(c.Clock, c.DataDir)
	return &trust.Self{ID: a.reporter.ID, Proof: a.selfTest.Proof, Clock: c.Clock, Watch: a.clock, StartedAt: c.Clock.Uptime()}
}

// startProof tests the way in and reports to the other instances, until Close.
func (a *App) startProof(ctx context.Context) {
	a.every(250*time.Millisecond, 5*time.Second, "report to the other instances", a.report)
	a.every(time.Second, 5*time.Second, "save the clock's reading", func(context.Context) error { return a.clock.Save() })
	a.every(3*time.Second, 5*time.Second, "forget times in the future", func(ctx context.Context) error {
		// The time is read first, so that the verdict is not older than it.
		now, v := a.config.Now(), a.Trust.Current()
		if a.clock.Read().Leap != 0 {
			return nil
		}
		return trust.ForgetFuture(ctx, a.watch, v, now)
	})
	if a.connected() {
		ctx, cancel := context.WithTimeout(ctx, firstProofWait)
		defer cancel()
		a.Prove(ctx)
	}
	a.selfTests.run(func(ctx context.Context) {
		a.selfTest.Run(ctx, a.Address, func(before, after vault.Proof) { logSelfTest(a.config.Log, before, after) })
	})
}

// Prove makes a self-test and a report now, and returns the verdict that follows.
func (a *App) Prove(ctx context.Context) trust.Verdict {
	a.selfTest.Test(ctx, a.Address)
	_ = a.report(ctx) // The chore that repeats it logs any failure.
	return a.Trust.Check(ctx)
}

func logSelfTest(log *slog.Logger, before, after vault.Proof) {
	if after.FailedAt != "" && before.FailedAt == "" {
		log.Warn("the self-test failed", "at", after.FailedAt, "error", after.Failure)
	} else if after.FailedAt == "" && before.FailedAt != "" {
		log.Info("the self-test passes again")
	}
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

func (a *App) unleaptNow() time.Time {
	now, _ := a.clock.Corrected(a.config.Now)
	return now
}

// pruneNow is the time by which anything is deleted for its age: the earliest that it may really be.
func (a *App) pruneNow() time.Time {
	now, state := a.clock.Corrected(a.config.Now)
	now, margin := now.Add(state.Leap), state.Margin()
	if ahead := a.Trust.Current().Machine.ClockAhead; ahead != nil && *ahead > trust.ClockTolerance {
		margin = max(margin, *ahead)
	}
	return now.Add(-margin)
}

func (a *App) ownAccounts() *vault.OwnAccounts {
	return &vault.OwnAccounts{Queries: a.pages, Configured: func(sourceID int32) []string {
		for _, s := range a.sources.Current() {
			if s.ID == sourceID {
				return strings.FieldsFunc(s.Credentials.API.Account, func(r rune) bool { return r == ',' || r == ' ' })
			}
		}
		return nil
	}}
}
