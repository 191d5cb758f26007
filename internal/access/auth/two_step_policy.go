package auth

// This file holds the roles that must use two-step sign-in. Someone who signs in
// through the identity provider is exempt, since their second step is the provider's.

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/refusal"
)

// ErrTwoStepNeeded means that a session's user must set up two-step sign-in before anything else.
// It is an ErrAnonymous, so code that knows nothing of it still refuses the request.
var ErrTwoStepNeeded = fmt.Errorf("two-step sign-in must be set up first: %w", ErrAnonymous)

// ErrTwoStepRequired refuses to turn it off.
var ErrTwoStepRequired = refusal.Conflict("two-step sign-in is required for your role; you can move it to a new phone from your account")

// TwoStepRoles lists the roles that must use two-step sign-in.
func (a *Accounts) TwoStepRoles(ctx context.Context) ([]Role, error) {
	roles, err := accessdb.New(a.pool).TwoStepRolesGet(ctx)
	if err != nil {
		return nil, fmt.Errorf("read who must use two-step sign-in: %w", err)
	}
	return convertAll[Role](roles), nil
}

// RequireTwoStep replaces that list. It counts at once, for open sessions too.
func (a *Accounts) RequireTwoStep(ctx context.Context, roles []Role) error {
	names := []string{}
	for _, role := range roles {
		if !role.AtLeast(Staff) {
			return refusal.Invalid("%.40q is not a person's role; choose among admin, manager and staff", role)
		}
		names = append(names, string(role))
	}
	slices.Sort(names)
	if err := accessdb.New(a.pool).TwoStepRolesSet(ctx, slices.Compact(names)); err != nil {
		return fmt.Errorf("save who must use two-step sign-in: %w", err)
	}
	return nil
}

func (a *Accounts) checkTwoStepOptional(ctx context.Context, role Role) error {
	roles, err := a.TwoStepRoles(ctx)
	if slices.Contains(roles, role) {
		return ErrTwoStepRequired
	}
	return err
}

// ReplaceTOTP moves two-step sign-in to another app, with no moment at which it is off.
// It takes a code from the old app, or a recovery code, as well as one from the new.
func (s *Sessions) ReplaceTOTP(w http.ResponseWriter, r *http.Request, email, password, oldCode string, e Enrolment, code string) ([]string, error) {
	// First, so that a slip here does not use up a recovery code.
	if _, ok := matchStep(e.Secret, code, s.accounts.now(), 0); !ok {
		return nil, refusal.Invalid("the code from the new app is wrong")
	}
	user, err := s.checkBoth(r, email, password, oldCode)
	if err != nil {
		return nil, err
	}
	return s.enrol(w, r, user, e, code, s.resume)
}
