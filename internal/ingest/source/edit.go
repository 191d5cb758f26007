package source

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/secret"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/provider/imported"
	"callvault/internal/provider/rest"
)

// Provider finds a provider by the name that an admin typed.
func (r Registry) Provider(name string) (provider.Provider, error) {
	p, ok := r.Providers[name]
	if !ok {
		return nil, refusal.NotFound("there is no provider %q; use one of %s", name, strings.Join(slices.Sorted(maps.Keys(r.Providers)), ", "))
	}
	return p, nil
}

// Add stores a new source and returns its id.
func (r Registry) Add(ctx context.Context, e *practice.Editor, s Source) (int32, error) {
	if err := practice.CheckSlug(s.Name); err != nil {
		return 0, err
	}
	if s.Name == imported.Name {
		return 0, refusal.Invalid("the name %q is kept for imported calls; choose another", s.Name)
	}
	if !s.HasWebhooks() && !s.Reconciled() {
		return 0, refusal.Invalid("a source needs --secret to verify its webhooks, or API credentials to be polled")
	}
	sealed, err := r.seal(ctx, e.Tx(), s)
	if err != nil {
		return 0, err
	}
	id, err := ingestdb.New(e.Tx()).SourceAdd(ctx, ingestdb.SourceAddParams{
		Name: s.Name, Provider: s.Provider.Info().Name, Sealed: sealed, CreatedAt: s.CreatedAt,
	})
	if postgres.IsUniqueViolation(err) {
		return 0, refusal.Invalid("another source has that name; choose a different one").
			WithCommand(fmt.Sprintf(`source %q exists already, and "callvault source change" edits it`, s.Name))
	}
	if err != nil {
		return 0, fmt.Errorf("add source: %w", err)
	}
	return id, nil
}

// Change stores a source's credentials.
func (r Registry) Change(ctx context.Context, e *practice.Editor, s Source) error {
	if !s.HasWebhooks() && !s.Reconciled() {
		return refusal.Invalid("the source would be left with no way to learn of anything; give it another first, or remove the source").
			WithCommand("it needs --secret to verify its webhooks, or API credentials to be polled")
	}
	sealed, err := r.seal(ctx, e.Tx(), s)
	if err != nil {
		return err
	}
	if err := ingestdb.New(e.Tx()).SourceSeal(ctx, ingestdb.SourceSealParams{ID: s.ID, Sealed: sealed}); err != nil {
		return fmt.Errorf("change source: %w", err)
	}
	return nil
}

// Remove closes a source's URL and wipes its secrets. Its events and calls stay.
func (r Registry) Remove(ctx context.Context, e *practice.Editor, id int32, now time.Time) error {
	if err := ingestdb.New(e.Tx()).SourceRemove(ctx, ingestdb.SourceRemoveParams{ID: id, Now: now}); err != nil {
		return fmt.Errorf("remove source: %w", err)
	}
	return nil
}

func (r Registry) seal(ctx context.Context, q postgres.Querier, s Source) ([]byte, error) {
	if s.Locked = nil; s.Reconciled() {
		if _, err := s.Connect(rest.Env{Now: time.Now}); err != nil {
			return nil, refusal.From(err)
		}
	}
	for _, text := range s.Credentials.Secrets {
		if err := s.Provider.CheckSecret(text); err != nil {
			return nil, refusal.From(err)
		}
	}
	key, err := r.Keyring.ForSealing(ctx, q)
	if err != nil {
		return nil, err
	}
	plain, err := json.Marshal(s.Credentials)
	if err != nil {
		return nil, fmt.Errorf("encode secrets: %w", err)
	}
	return key.Seal(plain, secret.Source.Label(s.Name)), nil
}

// KeyForSealing is the keyring's ForSealing, under the settings' lock, for a secret that is not a source's.
func (r Registry) KeyForSealing(ctx context.Context, pool *pgxpool.Pool) (key secret.Key, err error) {
	err = practice.Edit(ctx, pool, func(e *practice.Editor) error {
		key, err = r.Keyring.ForSealing(ctx, e.Tx())
		return err
	})
	return key, err
}
