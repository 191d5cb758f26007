package app

import (
	"context"

	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/insight/summary"
	"callvault/internal/outbound/digest"
)

func (a *App) newDigests(callbacks *callback.Service) *digest.Mailer {
	c := a.config
	return &digest.Mailer{
		DB: a.pages, Summaries: summary.Reader{Reports: report.NewReader(a.pages, c.Now), Callbacks: callbacks},
		Users: a.Pages.Accounts.Users, Directory: a.Pages.Directory, HasMail: a.Alerts.HasMail, Send: a.Alerts.SendMail,
		PublicURL: a.Public.String(), Now: c.Now, Log: c.Log,
	}
}

// sendDigests waits out a clock that has leapt, which would use up a period's one e-mail before its time.
func (a *App) sendDigests(ctx context.Context) error {
	if verdict := a.Trust.Current(); verdict.CannotRead || verdict.ClockLeap != 0 {
		return nil
	}
	return a.Digests.Tick(ctx)
}
