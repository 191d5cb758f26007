package sso

// This file decides which account an identity opens.

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/secret"
)

var (
	errNoRefreshToken = refusal.Conflict("the provider gave no refresh token, without which Callvault cannot tell when someone is disabled; an administrator must allow offline_access and the refresh token grant there")
	errNotInvited     = refusal.Conflict("that work account has no access to Callvault; open your invitation, or connect the account that you have, or ask your manager")
	errSomeoneElse    = refusal.Conflict("that is not the account of the person whose screen this is")
	errTaken          = refusal.Conflict("that work account already opens another Callvault account; choose your own, or ask an administrator")
	errAddressInUse   = refusal.Conflict("Callvault already has an account with your address; connect it with its password, or with a link from your manager or administrator")
	errNoAddress      = refusal.Conflict("your work account has no verified e-mail address, which a new Callvault account needs; ask for an invitation")
)

// admission is one browser's way from the provider's answer to an account.
type admission struct {
	*Service
	Arrival
	client       client
	person       person
	refreshToken string
	confirmed    auth.Confirmed
}

func (a *admission) admit(ctx context.Context, tx pgx.Tx) error {
	if a.Trial {
		if err := putInUse(ctx, tx, a.client.Provider); err != nil {
			return err
		}
	}
	if err := holdProvider(ctx, tx, a.client.Provider); err != nil {
		return err
	}
	userID, err := a.account(ctx, tx)
	if err != nil {
		return err
	}
	user, identity, err := lockIdentity(ctx, tx, userID)
	if errors.Is(err, pgx.ErrNoRows) || err == nil && identity.Subject != a.person.subject {
		return errNotInvited // It was taken from them a moment ago.
	}
	if err != nil {
		return err
	}
	var sealed []byte
	if a.refreshToken != "" {
		sealed = sealRefreshToken(a.client.key, userID, a.refreshToken)
	} else if identity.RefreshSealed == nil {
		return errNoRefreshToken
	}
	// Nobody asks them for a name, as the page for choosing a password does.
	if name, unusable := auth.CleanFullName(a.person.name); user.FullName == "" && name != "" && unusable == nil {
		if _, err := accessdb.New(tx).UserNameSet(ctx, accessdb.UserNameSetParams{Email: user.Email, FullName: name}); err != nil {
			return err
		}
	}
	a.Email, a.confirmed.UserID = user.Email, userID
	a.confirmed.Generation, err = confirm(ctx, tx, user, identity, a.person.address, sealed, a.Now())
	return err
}

// account finds the user, and connects or makes one if need be. It never goes by an address.
func (a *admission) account(ctx context.Context, tx pgx.Tx) (userID int32, err error) {
	identity, err := accessdb.New(tx).IdentityGet(ctx, accessdb.IdentityGetParams{Issuer: a.client.Issuer, Subject: a.person.subject})
	known := err == nil
	if !known && !errors.Is(err, pgx.ErrNoRows) {
		return 0, err
	}
	if identity.UserID != nil {
		userID = *identity.UserID
	}
	switch {
	case a.Trial && userID == a.Connect.UserID:
		// They only renew the details. Connecting afresh would count as a new identity, which a restore then takes away.
		return userID, a.Accounts.HoldProof(ctx, tx, *a.Connect)
	case a.Connect != nil:
		if userID, err = a.Accounts.GiveUpPassword(ctx, tx, *a.Connect); err != nil {
			return 0, err
		}
		return userID, a.connectTo(ctx, tx, userID, false)
	case a.Unlock != 0 && userID != a.Unlock:
		return 0, errSomeoneElse
	case userID != 0 && identity.ByRule:
		a.ByRule, err = a.applyRules(ctx, tx, userID, a.person)
		return userID, err
	case userID != 0:
		return userID, nil
	case known:
		return 0, errNotInvited // Someone removed them, which no rule undoes.
	default:
		return a.addByRule(ctx, tx)
	}
}

func (a *admission) addByRule(ctx context.Context, tx pgx.Tx) (userID int32, err error) {
	g, err := grantByRules(ctx, tx, a.person.roles)
	if err != nil {
		return 0, err
	}
	email, err := auth.CleanEmail(a.person.address)
	if err != nil {
		return 0, errNoAddress
	}
	if _, err := accessdb.New(tx).UserByEmail(ctx, email); err == nil {
		return 0, errAddressInUse
	} else if !errors.Is(err, pgx.ErrNoRows) {
		return 0, err
	}
	if userID, err = a.Accounts.AddByRule(ctx, tx, email, g.role, g.scope); err != nil {
		return 0, err
	}
	a.ByRule = "added by rule as " + g.words
	return userID, a.connectTo(ctx, tx, userID, true)
}

func (a *admission) connectTo(ctx context.Context, tx pgx.Tx, userID int32, byRule bool) error {
	n, err := accessdb.New(tx).IdentityConnect(ctx, accessdb.IdentityConnectParams{Issuer: a.client.Issuer, Subject: a.person.subject, UserID: userID, ByRule: byRule})
	if err == nil && n == 0 {
		return errTaken
	}
	return err
}

// lockIdentity takes the user's lock, under which their identity cannot change hands.
func lockIdentity(ctx context.Context, tx pgx.Tx, userID int32) (user accessdb.User, identity accessdb.SsoIdentity, err error) {
	if user, err = accessdb.New(tx).UserLockByID(ctx, userID); err == nil {
		identity, err = accessdb.New(tx).IdentityOfUser(ctx, userID)
	}
	return user, identity, err
}

// confirm notes that the provider vouched for a locked user at the given time, and returns their generation.
// A nil token keeps the stored one.
func confirm(ctx context.Context, tx pgx.Tx, user accessdb.User, identity accessdb.SsoIdentity, label string, refreshSealed []byte, at time.Time) (int32, error) {
	// Sessions that had lapsed looked signed out, and may have been left on that understanding.
	if !identity.ConfirmedUntil.After(at) {
		if err := accessdb.New(tx).UserGenerationRaise(ctx, user.ID); err != nil {
			return 0, err
		}
		user.Generation++
	}
	return user.Generation, accessdb.New(tx).IdentityConfirm(ctx, accessdb.IdentityConfirmParams{
		UserID: user.ID, Label: label, RefreshSealed: refreshSealed, ConfirmedUntil: at.Add(ConfirmationLasts), CheckAt: at.Add(CheckEvery),
	})
}

func refreshLabel(userID int32) string { return secret.RefreshToken.Label(strconv.Itoa(int(userID))) }

func sealRefreshToken(key secret.Key, userID int32, token string) []byte {
	return key.Seal([]byte(token), refreshLabel(userID))
}
