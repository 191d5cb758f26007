package main

import (
	"context"
	"fmt"

	"callvault/internal/access/auth"
	"callvault/internal/app"
)

type ssoCommand struct {
	Recover ssoRecover `cmd:"" help:"Print a one-time link that signs an admin in without the identity provider."`
}

type ssoRecover struct {
	Email string `arg:"" help:"The admin's e-mail address."`
}

func (c ssoRecover) Run(ctx context.Context, s *settings) error {
	return s.change(ctx, func(d *app.Data) (string, error) {
		secret, err := d.Accounts.NewRescueLink(ctx, c.Email)
		return fmt.Sprintf("Open this link within %.0f minutes. It works once, and signs %s in for %.0f minutes with no password or code:\n%s",
			auth.RescueLinkLifetime.Minutes(), c.Email, auth.RescueSessionLifetime.Minutes(), d.Public.JoinPath(auth.RescuePath, secret)), err
	})
}
