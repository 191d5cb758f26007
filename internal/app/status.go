package app

import (
	"context"
	"time"

	"callvault/internal/vault"
	"callvault/internal/vault/vaultdb"
)

// startStatus gives the monitor its view of the machine, and keeps what the charts are drawn from.
func (a *App) startStatus() {
	q := a.watch
	a.Trust.DataDir = a.config.DataDir
	a.watchStorage()
	var sampler vault.BacklogSampler
	a.every(time.Second, 5*time.Second, "sample the backlog", func(ctx context.Context) error {
		v := a.Trust.Current()
		if v.Blind {
			return nil // No sample says unknown, where a zero would say healthy.
		}
		return sampler.Note(ctx, q, v.Backlog, v.At)
	})
	a.every(time.Hour, time.Minute, "prune samples and rejections", func(ctx context.Context) error {
		return vaultdb.New(q).StatusPrune(ctx, a.pruneNow().Add(-trafficKept))
	})
	if a.config.WatchCertificate && a.Public.Scheme == "https" {
		a.Trust.ExpectCertificate()
		a.every(time.Minute, time.Minute, "read the public URL's certificate", func(ctx context.Context) error {
			return a.Trust.LookAtCertificate(ctx, a.Public, nil)
		})
	}
}
