package removal

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/secret"
	"callvault/internal/practice"
)

// Apply applies to the database what it lacks of the record, and adds to the record what that lacks.
// Access ends at once. An erasure is only listed again, as restored, for an Eraser to finish.
func (s *Syncer) Apply(ctx context.Context, pool *pgxpool.Pool) (Summary, error) {
	// First, so that it cannot hold what another process has copied from a later state of the database.
	kept, unread := s.read()
	done := Summary{Unsaved: unread, since: kept.Since, comparedAt: kept.comparedAt}
	held, err := readDatabase(ctx, pool)
	if err != nil {
		return done, err
	}
	// One that the key does not open would hold nothing back, and would stop any new secret from being stored.
	lacking := kept.without(held)
	maps.DeleteFunc(lacking.Erasures, func(_ string, e erasure) bool {
		locked := !s.opens(e.SealedKey, secret.Erasures)
		if locked {
			done.Locked++
		}
		return locked
	})
	if !lacking.empty() {
		// As a change of settings, so that instances take turns and every worker knows before it writes again.
		err := practice.Edit(ctx, pool, func(edit *practice.Editor) error { return s.apply(ctx, edit.Tx(), lacking, &done) })
		if err != nil {
			return done, fmt.Errorf("apply erasures and removals again: %w", err)
		}
	}
	if unread == nil {
		done.Unsaved = s.save(held)
	}
	return done, nil
}

func (s *Syncer) opens(sealed []byte, kind secret.Kind) bool {
	key, err := s.Keyring.Key()
	if err == nil {
		_, err = key.Open(sealed, kind.Label(""))
	}
	return err == nil
}

func (s *Syncer) apply(ctx context.Context, q postgres.Querier, lacking record, done *Summary) error {
	held, err := readDatabase(ctx, q)
	if err != nil {
		return err
	}
	lacking = lacking.without(held) // Another instance may have been quicker.
	for alias, e := range lacking.Erasures {
		done.Callers++
		err := accessdb.New(q).ErasureRestore(ctx, accessdb.ErasureRestoreParams{Alias: alias, Digests: e.Digests, SealedKey: e.SealedKey, ErasedAt: e.ErasedAt, ErasedBy: e.ErasedBy})
		if err != nil {
			return err
		}
	}
	accounts, err := accessdb.New(q).AccountList(ctx)
	if err != nil {
		return err
	}
	for _, account := range accounts {
		if change, ok := lacking.Access[account.Account]; ok {
			if err := applyAccess(ctx, q, account, change, done); err != nil {
				return err
			}
		}
	}
	// In this order, since each depends on who is left by those before it.
	for _, step := range []func(context.Context, postgres.Querier, record, *Summary) error{applyAddresses, applyRules, s.applyProvider, applyPolicy} {
		if err := step(ctx, q, lacking, done); err != nil {
			return err
		}
	}
	if err := accessdb.New(q).AccessNoteAtOnce(ctx); err != nil {
		return err
	}
	for account, change := range lacking.Access {
		if err := accessdb.New(q).AccessChangePut(ctx, accessdb.AccessChangePutParams{Account: account, Version: change.Version, Access: change.Left}); err != nil {
			return err
		}
	}
	ways, err := readAdminWays(ctx, q)
	done.NoAdmin = !ways.password && !ways.signOn() && len(done.Removed)+len(done.Narrowed) > 0
	return err
}

func applyAccess(ctx context.Context, q postgres.Querier, account accessdb.AccountListRow, change access, done *Summary) (err error) {
	var narrowed, lostRegions bool
	var shortened int64
	switch isUser := strings.HasPrefix(account.Account, "user:"); {
	case change.Left == nil && isUser:
		done.Removed = append(done.Removed, account.Name)
		return accessdb.New(q).UserRemoveAgain(ctx, account.ID)
	case change.Left == nil:
		done.Revoked = append(done.Revoked, account.Name)
		return accessdb.New(q).TokenRevokeAgain(ctx, account.ID)
	case isUser:
		if lostRegions, err = accessdb.New(q).UserRegionsNarrow(ctx, accessdb.UserRegionsNarrowParams{ID: account.ID, Access: change.Left}); err != nil {
			return err
		}
		narrowed, err = accessdb.New(q).UserNarrow(ctx, accessdb.UserNarrowParams{ID: account.ID, Access: change.Left})
	default:
		if lostRegions, err = accessdb.New(q).TokenRegionsNarrow(ctx, accessdb.TokenRegionsNarrowParams{ID: account.ID, Access: change.Left}); err != nil {
			return err
		}
		if shortened, err = accessdb.New(q).TokenTermNarrow(ctx, accessdb.TokenTermNarrowParams{ID: account.ID, Access: change.Left}); err != nil {
			return err
		}
		narrowed, err = accessdb.New(q).TokenNarrow(ctx, accessdb.TokenNarrowParams{ID: account.ID, Access: change.Left})
	}
	if narrowed || lostRegions || shortened > 0 {
		done.Narrowed = append(done.Narrowed, account.Name)
	}
	return err
}
