package auth

// This file holds what an identity at the identity provider means for an account. Package sso speaks to the provider.

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

var (
	// ErrPasswordsOff means that an admin has required single sign-on.
	ErrPasswordsOff = refusal.Conflict("passwords are turned off here; sign in with your work account")

	errStaleProof = refusal.Conflict("your Callvault account changed while you were signing in; start again")
	errRuleOwns   = refusal.Conflict("their role and sites come from a rule of single sign-on; an administrator can change the rule, or give them a new link to take them out of it")
)

// Identity is a user's account at the identity provider.
type Identity struct {
	Label      string // what the provider calls it
	ByRule     bool   // a rule decides their role and sites
	TurnedDown bool   // when last asked, the provider or the rules no longer let them in
}

func identityOf(row accessdb.UserListRow) *Identity {
	if row.IdentityLabel == nil {
		return nil
	}
	return &Identity{Label: *row.IdentityLabel, ByRule: *row.ByRule, TurnedDown: row.TurnedDown}
}

// Proof shows that someone holds an account, by its link or else by a password or session of one generation.
type Proof struct {
	Link               string
	UserID, Generation int32
	CodeGiven          bool
}

// unknowablePassword is a hash that no password is known to match. Each is different,
// so that the record of removals tells one identity of a user from the next.
func unknowablePassword() string {
	random := make([]byte, hashBytes)
	_, _ = rand.Read(random)                                             // It never fails.
	return encodeHash(hashMemoryKiB, []byte("no password here"), random) // The query UserList knows it by this salt.
}

// GiveUpPassword readies the proved account for an identity. It ends the account's password, sessions, link and
// any earlier identity, since each would be a way in for someone whom the provider has disabled.
func (a *Accounts) GiveUpPassword(ctx context.Context, tx pgx.Tx, p Proof) (userID int32, err error) {
	if p.Link != "" {
		user, err := a.spendLink(ctx, tx, p.Link, unknowablePassword())
		return user.ID, err
	}
	user, err := accessdb.New(tx).UserPasswordSet(ctx, accessdb.UserPasswordSetParams{ID: p.UserID, Generation: p.Generation, PasswordHash: unknowablePassword()})
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, errStaleProof
	}
	return user.ID, err
}

// HoldProof refuses the proof of a session that has ended since, and otherwise keeps its user as they are until tx ends.
func (a *Accounts) HoldProof(ctx context.Context, tx pgx.Tx, p Proof) error {
	_, err := accessdb.New(tx).UserLockGeneration(ctx, accessdb.UserLockGenerationParams{ID: p.UserID, Generation: p.Generation})
	if errors.Is(err, pgx.ErrNoRows) {
		return errStaleProof
	}
	return err
}

// AddByRule adds a user who has no password.
func (a *Accounts) AddByRule(ctx context.Context, tx pgx.Tx, email string, role Role, scope practice.Scope) (userID int32, err error) {
	if email, err = checkNewUser(email, role, scope); err != nil {
		return 0, err
	}
	if err := a.insertUser(ctx, tx, email, unknowablePassword(), role, scope); err != nil {
		return 0, err
	}
	user, err := accessdb.New(tx).UserByEmail(ctx, email)
	return user.ID, err
}

// ChangeByRule gives a user what the rules now give them, and reports whether that is a change.
func (a *Accounts) ChangeByRule(ctx context.Context, tx pgx.Tx, userID int32, role Role, scope practice.Scope) (changed bool, err error) {
	has, err := accessOf(ctx, tx, userID)
	if err != nil || has.hasExactly(role, scope) {
		return false, err
	}
	rule := *a
	rule.pool, rule.byRule = tx, true
	return true, rule.ChangeUser(ctx, has.Name, "", Grant{Role: role, Scope: &scope})
}

func (v Viewer) hasExactly(role Role, scope practice.Scope) bool {
	if len(scope.Regions) > 0 {
		scope.Sites = slices.Clone(v.Scope.Sites) // They follow from the regions.
	}
	return v.Role == role && v.Scope.Includes(scope) && scope.Includes(v.Scope)
}

// checkNotByRule refuses a change that the rule would silently undo at its next check. A nil scope has not changed.
func (a *Accounts) checkNotByRule(ctx context.Context, q postgres.Querier, userID int32, role Role, scope *practice.Scope) error {
	identity, err := accessdb.New(q).IdentityOfUser(ctx, userID)
	if a.byRule || errors.Is(err, pgx.ErrNoRows) || err == nil && !identity.ByRule {
		return nil
	}
	if err != nil {
		return err
	}
	has, err := accessOf(ctx, q, userID)
	if err == nil && (has.Role != role || scope != nil && !has.hasExactly(role, *scope)) {
		return errRuleOwns
	}
	return err
}

// DropIdentities takes away every identity but those of one issuer, and ends their users' sessions.
// The tokens of anyone whom the provider had turned down go too, since they would otherwise work again.
func DropIdentities(ctx context.Context, tx pgx.Tx, keptIssuer string) error {
	users, err := accessdb.New(tx).IdentitiesDelete(ctx, keptIssuer)
	for _, user := range users {
		if user.TurnedDown && err == nil {
			err = deleteTokensMadeBy(ctx, tx, user.Email)
		}
	}
	return err
}

// checkConfirmed returns ErrAnonymous for a user whom the provider has not confirmed lately. Zero is nobody.
func (a *Accounts) checkConfirmed(ctx context.Context, userID int32) error {
	if userID == 0 {
		return nil
	}
	lapsed, err := accessdb.New(a.pool).UserUnconfirmed(ctx, accessdb.UserUnconfirmedParams{UserID: userID, Now: a.now()})
	if err != nil {
		return fmt.Errorf("look up a token's maker: %w", err)
	}
	if lapsed {
		return ErrAnonymous
	}
	return nil
}

func (a *Accounts) checkPasswordsAllowed(ctx context.Context) error {
	required, err := accessdb.New(a.pool).ProviderRequired(ctx)
	if err != nil {
		return fmt.Errorf("read whether single sign-on is required: %w", err)
	}
	if required {
		return ErrPasswordsOff
	}
	return nil
}
