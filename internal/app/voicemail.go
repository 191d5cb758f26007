package app

import (
	"callvault/internal/ingest/reconcile"
	"callvault/internal/insight/report"
	"callvault/internal/insight/voicemail"
)

func (a *App) newVoicemails(reader *report.Reader) *voicemail.Fetcher {
	accounts := &reconcile.OnDemand{Reconciler: a.Reconciling}
	return voicemail.NewFetcher(voicemail.Deps{
		DB: a.pages, Reports: reader, Practice: &a.sites, Sources: &a.sources, Account: accounts.Account, Now: a.config.Now, Log: a.config.Log,
	})
}
