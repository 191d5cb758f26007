package app

import (
	"context"
	"net/http"
	"time"

	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/metrics"
)

func (a *App) startAlerts() http.Handler {
	c, q := a.config, a.watch
	counts := metrics.NewCounts(a.sources.Current)
	a.meter.Answered = counts.Answered

	notifier := alert.New(alert.Deps{
		Queries: q, Pool: a.pages, Sources: a.Sources, Verdict: a.Trust.Current, Directory: a.sites.Current,
		Attempted: counts.Attempted, PublicURL: a.Public.String(), Now: c.Now, Log: c.Log,
	})
	a.every(time.Second, time.Minute, "send alerts", notifier.Tick)
	a.every(time.Second, time.Minute, "send the heartbeat", notifier.Heartbeat)
	a.loops.run(func(ctx context.Context) {
		<-ctx.Done()
		if err := notifier.Leave(context.WithoutCancel(ctx)); err != nil {
			c.Log.Warn("could not hand alerts over to another instance", "error", err)
		}
	})

	a.Alerts = notifier
	return metrics.Handler(metrics.Collector{
		Queries: q, Verdict: a.Trust.Current, Custody: a.committer.Custody, Proof: a.selfTest.Proof, Ready: a.ready, Directory: a.sites.Current, Now: c.Now,
	}, counts)
}
