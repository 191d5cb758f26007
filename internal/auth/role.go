package auth

import (
	"slices"

	"callvault/internal/practice"
)

// Role says what kind of thing someone may see. Scope says at which sites.
type Role string

// The roles. Each may do all that the one before it may.
const (
	Display Role = "display" // totals only, and only as a token
	Staff   Role = "staff"
	Manager Role = "manager"
	Admin   Role = "admin"
)

// Roles lists every role, least first.
var Roles = []Role{Display, Staff, Manager, Admin}

// AtLeast reports whether r may do what least may. It is false when either is
// not a role, so a forgotten field closes a door instead of opening it.
func (r Role) AtLeast(least Role) bool {
	need := slices.Index(Roles, least)
	return need >= 0 && slices.Index(Roles, r) >= need
}

// Grant is a change to what a user or token may see.
type Grant struct {
	Role  Role            // empty keeps the role
	Scope *practice.Scope // nil keeps the sites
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
	case allSites || role == Admin:
		return role, &practice.Scope{All: true}, checkGrant(role, practice.Scope{All: true})
	default:
		return role, nil, checkGrant(role, practice.Scope{})
	}
}

func checkGrant(role Role, scope practice.Scope) error {
	if !slices.Contains(Roles, role) {
		return refuse("%q is not a role; choose admin, manager, staff or, for a token, display", role)
	}
	// Ignoring the list would hand over more than was asked for.
	if role == Admin && !scope.All {
		return refuse("an admin always sees every site; leave the sites out, or choose the manager role")
	}
	return nil
}
