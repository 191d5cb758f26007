package app

import (
	"context"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/platform/wake"
	"callvault/internal/server/settings/setup"
)

func (a *App) welcome() setup.Welcome {
	return setup.Welcome{Pool: a.Pool, Accounts: auth.NewAccounts(a.pages, a.config.Now), Now: a.config.Now, Grace: a.config.Grace}
}

// OfferWelcome calls show with a link that creates the first admin, unless a user
// exists. It does not wait: the database may not be there yet.
func (a *App) OfferWelcome(show func(link string)) {
	a.running.start(a.config.Log, job{name: "offer the welcome link", loop: func(ctx context.Context) {
		for ok := true; ok; ok = wake.Pause(ctx, time.Second) {
			secret, err := a.welcome().NewSecret(ctx)
			if secret != "" {
				show(a.Public.String() + setup.WelcomePath + secret)
			}
			if err == nil {
				return
			}
		}
	}})
}
