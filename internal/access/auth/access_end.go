package auth

// This file holds what ends together with someone's access.

import (
	"context"
	"fmt"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// TokensMadeBy names the tokens that stop when the user is removed or is no longer an admin.
func (a *Accounts) TokensMadeBy(ctx context.Context, email string) ([]string, error) {
	email, err := CleanEmail(email)
	if err != nil {
		return nil, err
	}
	names, err := accessdb.New(a.pool).TokensMadeBy(ctx, email)
	if err != nil {
		return nil, fmt.Errorf("list the tokens that %s made: %w", email, err)
	}
	return names, nil
}

func deleteUser(ctx context.Context, q postgres.Querier, email string) error {
	if err := deleteTokensMadeBy(ctx, q, email); err != nil {
		return err
	}
	if err := accessdb.New(q).UserDelete(ctx, email); err != nil {
		return err
	}
	return accessdb.New(q).ClaimsEnd(ctx, accessdb.ClaimsEndParams{Name: email})
}

func deleteTokensMadeBy(ctx context.Context, q postgres.Querier, email string) error {
	names, err := accessdb.New(q).TokensMadeBy(ctx, email)
	if err != nil {
		return err
	}
	for _, name := range names {
		if _, err := deleteToken(ctx, q, name); err != nil {
			return err
		}
	}
	return nil
}

func deleteToken(ctx context.Context, q postgres.Querier, name string) (deleted int64, err error) {
	if deleted, err = accessdb.New(q).TokenDelete(ctx, name); err != nil || deleted == 0 {
		return 0, err
	}
	return deleted, accessdb.New(q).ClaimsEnd(ctx, accessdb.ClaimsEndParams{Name: name})
}

// endClaims frees the call-backs that someone had claimed or been handed, and can no longer see,
// which would otherwise keep colleagues from ringing them. A nil scope has not changed.
func endClaims(ctx context.Context, q postgres.Querier, name string, role Role, scope *practice.Scope) error {
	switch {
	case !role.AtLeast(Staff):
		return accessdb.New(q).ClaimsEnd(ctx, accessdb.ClaimsEndParams{Name: name})
	case scope == nil || scope.All:
		return nil
	default:
		return accessdb.New(q).ClaimsEnd(ctx, accessdb.ClaimsEndParams{Name: name, KeptSites: scope.Sites})
	}
}

// EndClaimsOutsideRegions frees the call-backs that people hold at sites which have just left their regions.
func EndClaimsOutsideRegions(ctx context.Context, q postgres.Querier) error {
	holders, err := accessdb.New(q).RegionHolders(ctx)
	if err != nil {
		return fmt.Errorf("list whose access follows a region: %w", err)
	}
	for _, holder := range holders {
		if err := accessdb.New(q).ClaimsEnd(ctx, accessdb.ClaimsEndParams{Name: holder.Name, KeptSites: holder.Sites}); err != nil {
			return fmt.Errorf("free call-backs outside a region: %w", err)
		}
	}
	return nil
}

// RemoveRegion removes a region, and frees the call-backs that people held through it.
func RemoveRegion(ctx context.Context, e *practice.Editor, region practice.Region) error {
	// It is emptied first, because nothing tells afterwards whose access it was.
	for _, site := range region.Among(e.Before.AllSites()) {
		if _, err := e.SetRegion(ctx, site.ID, ""); err != nil {
			return err
		}
	}
	if err := EndClaimsOutsideRegions(ctx, e.Tx()); err != nil {
		return err
	}
	return e.RemoveRegion(ctx, region.ID)
}
