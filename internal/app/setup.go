package app

import (
	"context"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/platform/wake"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/settings/setup"
)

func (a *App) welcome() setup.Welcome {
	return setup.Welcome{Pool: a.Pool, Accounts: auth.NewAccounts(a.pages, a.config.Now), Now: a.config.Now}
}

func (a *App) setupDeps(wakeWorkers, changed func()) server.SetupDeps {
	return server.SetupDeps{
		Welcome: a.welcome(), SourceRegistry: a.Sources, TrySource: a.Reconciling.Try,
		// Unlike a command, a page does not wait for calls to move: the workers see to that.
		EditPractice: func(ctx context.Context, change func(*practice.Editor) error) error {
			if err := practice.Edit(ctx, a.pages, change); err != nil {
				return err
			}
			a.Trust.Check(ctx) // It brings the caches up to date.
			wakeWorkers()
			changed()
			return nil
		},
	}
}

// OfferWelcome calls show with a link that creates the first admin, unless a user
// exists. It does not wait: the database may not be there yet.
func (a *App) OfferWelcome(show func(link string)) {
	a.loops.run(func(ctx context.Context) {
		for ok := true; ok; ok = wake.Pause(ctx, time.Second) {
			secret, err := a.welcome().NewSecret(ctx)
			if secret != "" {
				show(a.Public.String() + setup.WelcomePath + secret)
			}
			if err == nil {
				return
			}
		}
	})
}
