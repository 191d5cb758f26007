package auth

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

const emailMax = 254

func tokenOnlyRole(role Role) error {
	return refusal.Invalid("the %s role is for tokens; give a user admin, manager or staff", role)
}

// AddUser creates someone who can sign in.
func (a *Accounts) AddUser(ctx context.Context, email, password string, role Role, scope practice.Scope) error {
	return a.AddNamedUser(ctx, email, "", password, role, scope)
}

// AddNamedUser is AddUser for someone whose name is known.
func (a *Accounts) AddNamedUser(ctx context.Context, email, fullName, password string, role Role, scope practice.Scope) error {
	email, err := checkNewUser(email, role, scope)
	if err != nil {
		return err
	}
	hash, err := a.hasher.hash(ctx, password)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error {
		if err := a.insertUser(ctx, tx, email, hash, role, scope); err != nil {
			return err
		}
		return setFullName(ctx, tx, email, fullName)
	})
}

func checkNewUser(typed string, role Role, scope practice.Scope) (email string, err error) {
	if email, err = CleanEmail(typed); err != nil {
		return "", err
	}
	if role.TokenOnly() {
		return "", tokenOnlyRole(role)
	}
	return email, checkGrant(role, scope)
}

func (a *Accounts) insertUser(ctx context.Context, q postgres.Querier, email, hash string, role Role, scope practice.Scope) error {
	if !a.by.manages(role, scope) {
		return errBeyondOwn
	}
	id, err := accessdb.New(q).UserInsert(ctx, accessdb.UserInsertParams{
		Email: email, PasswordHash: hash, Role: string(role), AllSites: scope.All, CreatedAt: a.now(),
	})
	if postgres.IsUniqueViolation(err) {
		if a.by.Role != Admin {
			return errAddressUnavailable
		}
		return refusal.Invalid("user %s already exists", email).WithCommand(`"callvault user change" alters it`)
	}
	if err == nil {
		err = setUserSites(ctx, q, id, scope)
	}
	if err != nil {
		return fmt.Errorf("add user %s: %w", email, err)
	}
	return nil
}

// ChangeUser applies the grant and, unless it is empty, the new password. A new
// password, role or address ends all of the user's sessions, and an admin who is demoted loses the tokens that they made.
func (a *Accounts) ChangeUser(ctx context.Context, email, password string, grant Grant) error {
	email, err := CleanEmail(email)
	if err != nil {
		return err
	}
	if grant.Role.TokenOnly() {
		return tokenOnlyRole(grant.Role)
	}
	if a.by.Role != Admin && (password != "" || grant.Email != nil) {
		return errAdminsOwn
	}
	var hash string
	if password != "" {
		if hash, err = a.hasher.hash(ctx, password); err != nil {
			return err
		}
	}
	err = pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error {
		if grant.Role != "" && grant.Role != Admin {
			if err := keepAnAdmin(ctx, tx, email); err != nil {
				return err
			}
		}
		user, err := a.lockUser(ctx, tx, email)
		if err != nil {
			return err
		}
		role, scope, err := grant.apply(Role(user.Role), user.AllSites)
		if err != nil {
			return err
		}
		if !a.by.manages(role, *cmp.Or(scope, &a.by.Scope)) {
			return errBeyondOwn
		}
		if err := a.checkNotByRule(ctx, tx, user.ID, role, scope); err != nil {
			return err
		}
		if grant.FullName != nil {
			if err := setFullName(ctx, tx, email, *grant.FullName); err != nil {
				return err
			}
		}
		if hash != "" {
			user.PasswordHash = hash
		}
		if scope != nil {
			user.AllSites = scope.All
			if err := setUserSites(ctx, tx, user.ID, *scope); err != nil {
				return err
			}
		}
		if role != Admin {
			if err := deleteTokensMadeBy(ctx, tx, email); err != nil {
				return err
			}
		}
		if err := endClaims(ctx, tx, email, role, scope); err != nil {
			return err
		}
		if grant.Email != nil {
			if err := SetEmail(ctx, tx, user, *grant.Email); err != nil {
				return err
			}
		}
		return accessdb.New(tx).UserUpdate(ctx, accessdb.UserUpdateParams{
			ID: user.ID, PasswordHash: user.PasswordHash, Role: string(role), AllSites: user.AllSites,
		})
	})
	if err != nil && !refusal.Is(err, refusal.KindNotFound) {
		return fmt.Errorf("change user %s: %w", email, err)
	}
	return err
}

// RemoveUser deletes a user and any others, all or none, and the tokens that they made. Ids are
// never reused, so their sessions stay dead even if the same address is added again.
func (a *Accounts) RemoveUser(ctx context.Context, email string, others ...string) error {
	return pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error {
		for _, typed := range append([]string{email}, others...) {
			email, err := CleanEmail(typed)
			if err != nil {
				return err
			}
			if err := a.removeUser(ctx, tx, email); refusal.Is(err, refusal.KindNotFound) {
				return err
			} else if err != nil {
				return fmt.Errorf("remove user %s: %w", email, err)
			}
		}
		return nil
	})
}

func (a *Accounts) removeUser(ctx context.Context, q postgres.Querier, email string) error {
	if err := keepAnAdmin(ctx, q, email); err != nil {
		return err
	}
	if _, err := a.lockUser(ctx, q, email); err != nil {
		return err
	}
	return deleteUser(ctx, q, email)
}

// keepAnAdmin refuses to let the last admin go. One who is only invited does not count: they may never come.
func keepAnAdmin(ctx context.Context, q postgres.Querier, leaving string) error {
	admins, err := accessdb.New(q).AdminsLock(ctx)
	if err == nil && len(admins) == 1 && admins[0] == leaving {
		return refusal.Invalid("%s is the last admin who can sign in; make someone else an admin first", leaving)
	}
	return err
}

// Users lists every user by address.
func (a *Accounts) Users(ctx context.Context) ([]Account, error) {
	rows, err := accessdb.New(a.pool).UserList(ctx)
	if err != nil {
		return nil, fmt.Errorf("list users: %w", err)
	}
	users, byID := make([]Account, len(rows)), map[int32]Viewer{0: operator}
	for i, row := range rows {
		users[i] = Account{
			Viewer: newViewer(row.Email, row.Role, row.AllSites, row.Sites, row.Regions), ID: row.ID, CreatedAt: row.CreatedAt,
			Invited: row.Invited, SignedInAt: row.SignedInAt, LinkExpiresAt: row.LinkExpiresAt, invitedBy: row.InvitedBy,
			TwoStepRequired: row.TwoStepRequired,
			RecoveryCodes:   int(row.RecoveryCodes), totpSealed: row.TotpSealed, firstEmail: cmp.Or(row.FirstEmail, row.Email),
		}
		users[i].Identity, users[i].GaveUpPassword = identityOf(row), row.GaveUpPassword
		users[i].FullName, byID[row.ID] = row.FullName, users[i].Viewer
	}
	for i, row := range rows {
		maker := byID[row.LinkBy]
		if !maker.manages(users[i].Role, users[i].Scope) {
			users[i].LinkExpiresAt = nil
		}
		if maker.Role == Manager {
			users[i].LinkManager = maker.Name
		}
	}
	return slices.DeleteFunc(users, func(u Account) bool { return !a.by.manages(u.Role, u.Scope) }), nil
}

func setUserSites(ctx context.Context, q postgres.Querier, id int32, scope practice.Scope) error {
	if err := accessdb.New(q).UserSitesClear(ctx, id); err != nil || scope.All {
		return err
	}
	if len(scope.Regions) > 0 {
		return accessdb.New(q).UserRegionsAdd(ctx, accessdb.UserRegionsAddParams{UserID: id, Regions: scope.Regions})
	}
	return accessdb.New(q).UserSitesAdd(ctx, accessdb.UserSitesAddParams{UserID: id, Sites: scope.Sites})
}

func noSuchUser(email string) error {
	return refusal.NotFound("there is no user %s", email).WithCommand(`"callvault user list" shows them`)
}

// CleanEmail returns the one spelling under which an address is stored.
func CleanEmail(typed string) (string, error) {
	email := strings.ToLower(strings.TrimSpace(typed))
	name, host, _ := strings.Cut(email, "@")
	if name == "" || host == "" || strings.Contains(host, "@") || len(email) > emailMax ||
		!isPlainText(strings.TrimSpace(typed)) || strings.ContainsFunc(email, unicode.IsSpace) {
		return "", refusal.Invalid("%.80q is not an e-mail address; write it as name@example.org", typed)
	}
	return email, nil
}
