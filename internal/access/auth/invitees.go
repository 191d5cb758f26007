package auth

// This file finds the accounts that someone let in. Whoever makes an invitation sees its link, so any of them may be their own.

import (
	"context"
	"slices"
)

// Invitee is an account that someone let in.
type Invitee struct {
	Account
	Through string // whom they invited, who in turn invited this one; empty if they did so themselves
}

// Invitees lists whom a user invited, and whom those invited in turn. It leaves out whoever asks.
func (a *Accounts) Invitees(ctx context.Context, email string) ([]Invitee, error) {
	email, err := CleanEmail(email)
	if err != nil {
		return nil, err
	}
	users, err := a.Users(ctx)
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(users, func(u Account) bool { return u.Name == email })
	if first < 0 {
		return nil, noSuchUser(email)
	}
	found, seen := []Invitee{{Account: users[first]}}, map[int32]bool{users[first].ID: true, a.by.UserID: true}
	for i := 0; i < len(found); i++ {
		var through string
		if i > 0 {
			through = found[i].Name
		}
		for _, u := range users {
			if !seen[u.ID] && slices.Contains(u.invitedBy, found[i].ID) {
				seen[u.ID], found = true, append(found, Invitee{u, through})
			}
		}
	}
	return found[1:], nil
}
