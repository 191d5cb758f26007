package source

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"callvault/internal/platform/postgres"
	"callvault/internal/vault"
)

// Cache keeps the sources in memory, so that the endpoint never reads the database.
type Cache struct {
	Registry Registry
	current  atomic.Pointer[snapshot]
}

type snapshot struct {
	revision int64
	sources  []Source
}

// Current lists the sources by name. Callers must not change the slice.
func (c *Cache) Current() []Source {
	if s := c.current.Load(); s != nil {
		return s.sources
	}
	return nil
}

// Find returns the source with that name.
func (c *Cache) Find(name string) (Source, bool) {
	for _, s := range c.Current() {
		if s.Name == name {
			return s, true
		}
	}
	return Source{}, false
}

// Refresh loads the sources if the settings revision has moved, or if one is
// locked and its key may have come back.
func (c *Cache) Refresh(ctx context.Context, q postgres.Querier, revision int64) error {
	locked := slices.ContainsFunc(c.Current(), func(s Source) bool { return s.Locked != nil })
	if s := c.current.Load(); s != nil && s.revision == revision && !locked {
		return nil
	}
	if err := c.Registry.CatchUp(ctx, q); err != nil {
		return err
	}
	sources, err := c.Registry.List(ctx, q)
	if err != nil {
		return err
	}
	c.current.Store(&snapshot{revision, sources})
	return nil
}

// ForEndpoint implements vault.Sources.
func (c *Cache) ForEndpoint(provider, name string) (vault.Source, error) {
	s, ok := c.Find(name)
	if !ok || s.Provider.Info().Name != provider {
		if c.Revision() == 0 {
			return vault.Source{}, errors.New("the source may be one that only the database knows")
		}
		return vault.Source{}, vault.ErrNoSource
	}
	return vault.Source{ID: s.ID, Name: s.Name, Verifier: s.Provider, Secrets: s.Credentials.Secrets}, s.Locked
}

// LacksMailbox reports whether a source in use is of a phone system that does not give its voicemails.
func (c *Cache) LacksMailbox(id int32) bool {
	return slices.ContainsFunc(c.Current(), func(s Source) bool { return s.ID == id && !s.Provider.Info().HasMailbox() })
}
