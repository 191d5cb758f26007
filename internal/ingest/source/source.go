// Package source keeps the accounts that send us events, with their secrets encrypted.
package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/secret"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// Source is one account at one provider.
type Source struct {
	ID          int32
	Name        string
	Provider    provider.Provider
	Credentials Credentials
	CreatedAt   time.Time
	// Locked says why the credentials cannot be read; nil when they can.
	Locked error
}

// Credentials is everything about a source that is stored encrypted.
type Credentials struct {
	// Any of these verifies a delivery, so a new one can overlap the old.
	Secrets []string `json:"secrets"`
	// API is zero for a source that is never reconciled.
	API provider.API `json:"api,omitzero"`
}

// HookURL is where the provider must send this source's events.
func (s Source) HookURL(publicURL string) string {
	return strings.TrimSuffix(publicURL, "/") + "/hooks/" + s.Provider.Info().Name + "/" + s.Name
}

// HasWebhooks reports whether deliveries can be verified. A source without them is only polled.
func (s Source) HasWebhooks() bool { return len(s.Credentials.Secrets) > 0 }

// Reconciled reports whether the provider's own record can be read.
func (s Source) Reconciled() bool { return s.Credentials.API != provider.API{} }

// Connect returns the source's account at its provider. It makes no request.
func (s Source) Connect(env rest.Env) (provider.Account, error) {
	remote, ok := s.Provider.(provider.Remote)
	switch {
	case !ok:
		return nil, fmt.Errorf("%s has no record of calls to read, so the --api flags and reconciling do not apply to it", s.Provider.Info().Title)
	case s.Locked != nil:
		return nil, fmt.Errorf("source %s is locked: %w", s.Name, s.Locked)
	case !s.Reconciled():
		return nil, fmt.Errorf(`source %s has no API credentials; add them with "callvault source change %[1]s --api-secret ..."`, s.Name)
	}
	return remote.Connect(s.Credentials.API, env)
}

// Registry reads and changes the stored sources.
type Registry struct {
	Providers provider.Set
	Keyring   secret.Keyring
}

// List returns the sources by name.
func (r Registry) List(ctx context.Context, q postgres.Querier) ([]Source, error) {
	rows, err := ingestdb.New(q).SourceList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read sources: %w", err)
	}
	return r.open(rows)
}

// Find returns one source.
func (r Registry) Find(ctx context.Context, q postgres.Querier, name string) (Source, error) {
	sources, err := r.List(ctx, q)
	if err != nil {
		return Source{}, err
	}
	for _, s := range sources {
		if s.Name == name {
			return s, nil
		}
	}
	return Source{}, errNoSource(name)
}

// Named is what is still known of a source once it has been removed.
type Named struct {
	ID             int32
	Name, Provider string
}

// Names lists every source that there has been, since events and calls outlast their source.
func Names(ctx context.Context, q postgres.Querier) ([]Named, error) {
	rows, err := ingestdb.New(q).SourceNames(ctx)
	if err != nil {
		return nil, fmt.Errorf("read sources: %w", err)
	}
	names := make([]Named, len(rows))
	for i, row := range rows {
		names[i] = Named(row)
	}
	return names, nil
}

// IDOf finds a source whose events are wanted, even if it has been removed. Of several with one name it takes the newest.
// No name gives 0, which stands for every source.
func IDOf(ctx context.Context, q postgres.Querier, name string) (id int32, err error) {
	if name == "" {
		return 0, nil
	}
	rows, err := Names(ctx, q)
	if err != nil {
		return 0, err
	}
	for _, row := range rows {
		if row.Name == name {
			id = max(id, row.ID)
		}
	}
	if id == 0 {
		return 0, errNoSource(name)
	}
	return id, nil
}

func errNoSource(name string) error {
	return refusal.NotFound("there is no source %q", name).WithCommand(`"callvault source list" shows them`)
}

func (r Registry) open(rows []ingestdb.SourceListRow) ([]Source, error) {
	key, keyErr := r.Keyring.Key()
	sources := make([]Source, len(rows))
	for i, row := range rows {
		p, ok := r.Providers[row.Provider]
		if !ok {
			return nil, fmt.Errorf("source %s uses provider %s, which this release does not have; install the newer release", row.Name, row.Provider)
		}
		s := Source{ID: row.ID, Name: row.Name, Provider: p, CreatedAt: row.CreatedAt}
		switch {
		case row.Sealed == nil:
			s.Locked = errForgotten
		case keyErr != nil:
			s.Locked = keyErr
		default:
			s.Credentials, s.Locked = unseal(key, row.Sealed, row.Name)
		}
		sources[i] = s
	}
	return sources, nil
}

var errForgotten = errors.New("its secrets must be entered again")

func unseal(key secret.Key, sealed []byte, name string) (Credentials, error) {
	var c Credentials
	plain, err := key.Open(sealed, secret.Source.Label(name))
	if err != nil {
		return c, err
	}
	return c, json.Unmarshal(plain, &c)
}

// Count returns how many sources are in use. Unlike List, it needs to know none of their providers.
func Count(ctx context.Context, q postgres.Querier) (int, error) {
	rows, err := ingestdb.New(q).SourceList(ctx)
	return len(rows), err
}
