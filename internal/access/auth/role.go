package auth

import (
	"slices"

	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// Role says what kind of thing someone may see. Scope says at which sites.
type Role string

// The roles. From Display on, each may do all that the one before it may.
const (
	Metrics Role = "metrics" // /metrics alone, and only as a token
	Display Role = "display" // totals only, and only as a token
	Staff   Role = "staff"
	Manager Role = "manager"
	Admin   Role = "admin"
)

// Roles lists every role, least first.
var Roles = []Role{Metrics, Display, Staff, Manager, Admin}

// TokenOnly reports whether no person can have the role.
func (r Role) TokenOnly() bool { return r == Metrics || r == Display }

// AlwaysAllSites reports whether the role cannot be held to some sites.
func (r Role) AlwaysAllSites() bool { return r == Metrics || r == Admin }

// AtLeast reports whether r may do what least may. It is false when either is
// not a role, so a forgotten field denies access instead of granting it.
func (r Role) AtLeast(least Role) bool {
	if least == Metrics {
		return r == Metrics || r == Admin // The metrics tell of every site and source.
	}
	need := slices.Index(Roles, least)
	return need >= 0 && slices.Index(Roles, r) >= need
}

// Grant is a change to what a user or token may see.
type Grant struct {
	Role  Role            // empty keeps the role
	Scope *practice.Scope // nil keeps the sites
	// These are for users only. Nil keeps them.
	FullName, Email *string
	Term            Term // for tokens only; empty keeps the expiry
}

// apply returns the grant's result for an account that has the given role, and
// all sites or not. The scope is nil when the account's own list of sites stays.
func (g Grant) apply(role Role, allSites bool) (Role, *practice.Scope, error) {
	if g.Role != "" {
		role = g.Role
	}
	switch {
	case g.Scope != nil:
		return role, g.Scope, checkGrant(role, *g.Scope)
	case allSites || role.AlwaysAllSites():
		return role, &practice.Scope{All: true}, checkGrant(role, practice.Scope{All: true})
	default:
		return role, nil, checkGrant(role, practice.Scope{})
	}
}

func checkGrant(role Role, scope practice.Scope) error {
	if !slices.Contains(Roles, role) {
		return refusal.Invalid("%q is not a role; choose admin, manager, staff or, for a token, display or metrics", role)
	}
	// Ignoring the list would hand over more than was asked for.
	if role == Admin && !scope.All {
		return refusal.Invalid("an admin always sees every site; leave the sites out, or choose the manager role")
	}
	if role == Metrics && !scope.All {
		return refusal.Invalid("the metrics always cover every site; leave the sites out")
	}
	return nil
}
