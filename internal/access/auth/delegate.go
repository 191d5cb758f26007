package auth

// This file holds what one user may do to another's account.

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

var (
	errBeyondOwn = refusal.Forbidden("you can only give the staff role, at sites or regions that are your own; ask an administrator for anything more")
	errAdminsOwn = refusal.Forbidden("only an administrator can change someone’s address, or reset a password that they have chosen")
	// It says nothing of whose the address is, or where they work.
	errAddressUnavailable = refusal.Invalid("that address cannot be invited from here; if they are not on your list, ask an administrator")
)

// operator is whoever runs a command, and so holds the database anyway.
var operator = Viewer{Role: Admin, Scope: practice.Scope{All: true}}

// As returns the users as v may list, invite, change and remove them. Any other seems not to exist.
func (a *Accounts) As(v Viewer) *Accounts {
	limited := *a
	limited.by = v
	return &limited
}

// Within returns accounts whose changes stand or fall with an edit of the practice.
func (a *Accounts) Within(e *practice.Editor) *Accounts {
	joined := *a
	joined.pool = e.Tx()
	return &joined
}

// manages reports whether v may give this access, and has a say over whoever has it.
// Someone who is left with no site was not necessarily one of v's.
func (v Viewer) manages(role Role, scope practice.Scope) bool {
	somewhere := v.Scope.All || len(scope.Sites)+len(scope.Regions) > 0
	return v.Role == Admin || v.Role == Manager && role == Staff && somewhere && v.Scope.Includes(scope)
}

// lockUser holds a user's row, so that their access cannot widen between the check and the change.
func (a *Accounts) lockUser(ctx context.Context, q postgres.Querier, email string) (accessdb.User, error) {
	user, err := accessdb.New(q).UserLock(ctx, email)
	var has Viewer
	if err == nil {
		has, err = accessOf(ctx, q, user.ID)
	}
	if errors.Is(err, pgx.ErrNoRows) || err == nil && !a.by.manages(has.Role, has.Scope) {
		return user, noSuchUser(email)
	}
	return user, err
}

func accessOf(ctx context.Context, q postgres.Querier, id int32) (Viewer, error) {
	row, err := accessdb.New(q).UserAccess(ctx, id)
	return newViewer(row.Email, row.Role, row.AllSites, row.Sites, row.Regions), err
}

// checkLinkMaker returns pgx.ErrNoRows unless whoever made the user's link could make it again now.
// They have seen the link, so it must not open more than they have, however either's access has changed.
func checkLinkMaker(ctx context.Context, q postgres.Querier, user accessdb.User) error {
	if user.LinkBy == 0 {
		return nil
	}
	maker, err := accessOf(ctx, q, user.LinkBy)
	if err != nil {
		return err
	}
	has, err := accessOf(ctx, q, user.ID)
	if err == nil && !maker.manages(has.Role, has.Scope) {
		return pgx.ErrNoRows
	}
	return err
}
