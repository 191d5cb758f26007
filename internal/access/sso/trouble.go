package sso

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
)

// troubleLasts is how long the provider may confirm nobody: one check and a few more tries.
// That leaves an admin 40 minutes before the last person is signed out.
const troubleLasts = CheckEvery + 5*time.Minute

// LastingTrouble says why checks keep failing, and is empty unless they do.
func LastingTrouble(ctx context.Context, q postgres.Querier, now time.Time) (string, error) {
	trouble, err := accessdb.New(q).ProviderLastingTrouble(ctx, now.Add(ConfirmationLasts-troubleLasts))
	if err != nil {
		return "", fmt.Errorf("read the trouble with single sign-on: %w", err)
	}
	return trouble, nil
}

// SecretExpires is that of the provider in use, and is empty if it is not known.
func SecretExpires(ctx context.Context, q postgres.Querier) (string, error) {
	day, err := accessdb.New(q).ProviderSecretExpires(ctx)
	if err != nil {
		return "", fmt.Errorf("read when the secret for single sign-on expires: %w", err)
	}
	return day, nil
}
