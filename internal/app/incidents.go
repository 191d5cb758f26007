package app

import (
	"context"
	"time"

	"callvault/internal/insight/insightdb"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/postgres"
)

// startIncidents keeps this instance's account of its custody, and writes verdicts down.
func (a *App) startIncidents(q postgres.Querier) {
	a.custodyLog = trust.NewCustodyLog(a.config.DataDir, trust.Intake{
		Instance: a.reporter.ID, Custody: a.committer.Custody, Refusals: a.meter.Refusals, Proof: a.selfTest.Proof, Now: a.unleaptNow,
	})
	a.every(time.Second, time.Second, "account for custody", func(context.Context) error {
		a.custodyLog.Note()
		return nil
	})
	recorder := trust.Recorder{Queries: q, Holder: a.holder, Custody: a.custodyLog}
	a.every(time.Second, 5*time.Second, "record incidents", func(ctx context.Context) error {
		v := a.Trust.Current()
		if v.Blind {
			return nil // Recording would end incidents that may well go on.
		}
		return recorder.Record(ctx, v.Settled())
	})
	a.every(time.Hour, time.Minute, "prune refusals", func(ctx context.Context) error {
		return insightdb.New(q).CustodyRefusalsPrune(ctx, a.pruneNow().Add(-24*time.Hour))
	})
}
