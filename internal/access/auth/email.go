package auth

import (
	"cmp"
	"context"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
)

// SetEmail ends the user's sessions and any link. Their call-back work follows
// them, so that it does not pass to whoever is given the old address next.
func SetEmail(ctx context.Context, q postgres.Querier, user accessdb.User, typed string) error {
	email, err := CleanEmail(typed)
	if err != nil || email == user.Email {
		return err
	}
	err = accessdb.New(q).UserEmailSet(ctx, accessdb.UserEmailSetParams{ID: user.ID, NewEmail: email})
	if postgres.IsUniqueViolation(err) {
		return refusal.Invalid("someone else signs in with %s; choose a different address", email)
	}
	if err != nil {
		return err
	}
	return accessdb.New(q).CallbackActionsReaddress(ctx, accessdb.CallbackActionsReaddressParams{Email: user.Email, NewEmail: email})
}

// firstEmail is the address that a user's secret is sealed under, which a new address does not change.
func firstEmail(user accessdb.User) string { return cmp.Or(user.FirstEmail, user.Email) }
