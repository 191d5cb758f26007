package practice

import (
	"context"
	"fmt"
	"sync/atomic"

	"callvault/internal/platform/postgres"
	"callvault/internal/practice/practicedb"
)

// Cache holds the newest directory that this process has read. The zero value is ready to use.
type Cache struct {
	current atomic.Pointer[Directory]
}

// Current returns the directory, which is empty until the first Refresh.
func (c *Cache) Current() *Directory {
	if d := c.current.Load(); d != nil {
		return d
	}
	return &Directory{}
}

// Refresh returns the directory as the database has it now, loading it only if it changed.
func (c *Cache) Refresh(ctx context.Context, q postgres.Querier) (*Directory, error) {
	revision, err := practicedb.New(q).RevisionGet(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the settings revision: %w", err)
	}
	if d := c.Current(); d.Revision == revision {
		return d, nil
	}
	d, err := Load(ctx, q)
	if err != nil {
		return nil, err
	}
	c.current.Store(d)
	return d, nil
}
