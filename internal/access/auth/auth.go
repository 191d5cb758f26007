// Package auth knows who may see what: users and their sessions, API tokens,
// roles and site scope. Nothing is cached, so a change counts from the next
// request on every instance.
package auth

import (
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// ErrAnonymous means that a request carries no session or token that still counts.
var ErrAnonymous = errors.New("not signed in")

// Viewer is whoever stands behind a request: a user or a token.
type Viewer struct {
	Name string // the e-mail address, or the token's name
	// FullName is what a user is called, if they have said. It identifies nobody.
	FullName string
	Role     Role
	Scope    practice.Scope
	// UserID is the user who answers for it: the user, or the token's maker. Zero for a token with none.
	UserID int32
	// Figures is what a token shows while it is a display link. Ask Sees.
	Figures []Figure

	// How long the session may go unused, and how much of that is left. Both are zero if it never locks.
	IdleLock, LocksIn time.Duration
	// UseProof is for Sessions.Resume. It must never be drawn for a session that has locked.
	UseProof string
}

// Covers reports whether v may see all that someone with this role and scope may.
func (v Viewer) Covers(role Role, scope practice.Scope) bool {
	return v.Role.AtLeast(role) && v.Scope.Includes(scope)
}

// Account is a user or a token as an admin's list shows it.
type Account struct {
	Viewer
	ID        int32
	CreatedAt time.Time
	Maker     string // of a token: the admin whose access it ends with, if any
	// Of a token, too. Its last use is known to within an hour.
	ExpiresAt, UsedAt *time.Time

	// The rest is for users only.
	Invited       bool // they have no password yet
	SignedInAt    *time.Time
	LinkExpiresAt *time.Time
	LinkManager   string // the manager who made their latest link, if one did
	RecoveryCodes int
	// TwoStepRequired is set if their role must use it, and no identity provider stands in for it.
	TwoStepRequired bool
	Identity        *Identity // set if they sign in through the identity provider, and so have no password
	// GaveUpPassword without an Identity leaves them no way in but a new link.
	GaveUpPassword bool
	totpSealed     []byte
	firstEmail     string
	invitedBy      []int32
}

// HasTOTP reports whether signing in takes a code as well as the password.
func (a Account) HasTOTP() bool { return a.totpSealed != nil }

// TurnedDown reports whether the identity provider no longer lets them in, which also stops their e-mail.
func (a Account) TurnedDown() bool { return a.Identity != nil && a.Identity.TurnedDown }

// Accounts keeps users and tokens.
type Accounts struct {
	pool   postgres.Beginner
	by     Viewer // on whose behalf users are listed and changed
	hasher *hasher
	byRule bool // the changes are those of a rule of single sign-on
	now    func() time.Time
}

// NewAccounts returns the accounts in the given database.
func NewAccounts(pool *pgxpool.Pool, now func() time.Time) *Accounts {
	return &Accounts{pool: pool, by: operator, hasher: newHasher(), now: now}
}

func newViewer(name, role string, allSites bool, sites, regions []int32) Viewer {
	if allSites {
		return Viewer{Name: name, Role: Role(role), Scope: practice.Scope{All: true}}
	}
	if len(regions) == 0 {
		regions = nil
	}
	return Viewer{Name: name, Role: Role(role), Scope: practice.Scope{Sites: sites, Regions: regions}}
}
