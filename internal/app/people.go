package app

import (
	"context"

	"callvault/internal/access/auth"
	"callvault/internal/platform/secret"
	"callvault/internal/server"
)

func (a *App) peopleDeps() server.PeopleDeps {
	return server.PeopleDeps{TOTPKeys: auth.Keys{
		Keyring: a.Sources.Keyring,
		Make:    func(ctx context.Context) (secret.Key, error) { return a.Sources.KeyForSealing(ctx, a.pages) },
	}}
}
