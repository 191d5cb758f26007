package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/disk"
	"callvault/internal/platform/postgres"
)

// copied is one source in the data folder's copy, which lets a server verify webhooks without its
// database, and brings back what a restore has undone. The secrets stay encrypted. It is a stored format.
type copied struct {
	ID           int32      `json:"id"`
	Name         string     `json:"name"`
	Provider     string     `json:"provider"`
	Sealed       []byte     `json:"sealed"`
	CreatedAt    time.Time  `json:"created_at"`
	RemovedAt    *time.Time `json:"removed_at,omitempty"`
	ChangedAt    time.Time  `json:"changed_at"`
	Installation uuid.UUID  `json:"installation"`
}

// Copy is the data folder's copy of the sources.
type Copy struct {
	// Exists is true of any folder that a server has used, even if the file can no longer be read.
	Exists  bool
	sources []copied
}

func (r Registry) copyPath() string { return filepath.Join(r.Keyring.DataDir, "sources.json") }

// ReadCopy returns no sources for a file that is damaged. The next change writes it again.
func (r Registry) ReadCopy() Copy {
	encoded, err := os.ReadFile(r.copyPath())
	c := Copy{Exists: !errors.Is(err, fs.ErrNotExist)}
	if json.Unmarshal(encoded, &c.sources) != nil {
		c.sources = nil
	}
	// The first release noted no time, but wrote the file at each change.
	if info, err := os.Stat(r.copyPath()); err == nil {
		for i, s := range c.sources {
			if s.ChangedAt.IsZero() {
				c.sources[i].ChangedAt = info.ModTime()
			}
		}
	}
	return c
}

// Empty reports whether the copy has no source.
func (c Copy) Empty() bool { return len(c.sources) == 0 }

// Installation is the id that the copy carries, or uuid.Nil.
func (c Copy) Installation() uuid.UUID {
	if c.Empty() {
		return uuid.Nil
	}
	return c.sources[0].Installation
}

// SharesASource tells which database a copy came from when either has no id. A source's row
// is never deleted, and no other has its name and the microsecond of its making.
func (c Copy) SharesASource(ctx context.Context, q postgres.Querier) (bool, error) {
	for _, s := range c.sources {
		found, err := ingestdb.New(q).SourceExists(ctx, ingestdb.SourceExistsParams{Name: s.Name, CreatedAt: s.CreatedAt})
		if err != nil || found {
			return found, err
		}
	}
	return false, nil
}

// SaveCopy brings the data folder's copy up to date, having first given the database whatever only the copy knew.
func (r Registry) SaveCopy(ctx context.Context, q postgres.Querier) error {
	if err := r.CatchUp(ctx, q); err != nil {
		return err
	}
	return r.OverwriteCopy(ctx, q)
}

// OverwriteCopy makes the copy that of the database, and forgets any source that only the copy had.
func (r Registry) OverwriteCopy(ctx context.Context, q postgres.Querier) error {
	binding, err := r.bindingTo(ctx, q)
	if err != nil {
		return err
	}
	rows, err := ingestdb.New(q).SourceListWithRemoved(ctx)
	if err != nil {
		return fmt.Errorf("read sources: %w", err)
	}
	copies := make([]copied, len(rows))
	for i, row := range rows {
		copies[i] = copied{row.ID, row.Name, row.Provider, row.Sealed, row.CreatedAt, row.RemovedAt, row.ChangedAt, binding.ID}
	}
	encoded, err := json.Marshal(copies)
	if err == nil {
		err = disk.Replace(r.copyPath(), encoded)
	}
	if err != nil {
		return fmt.Errorf("save the copy of the sources that a start without the database needs: %w", err)
	}
	return nil
}

// LoadCopy fills the cache from the data folder's copy.
func (c *Cache) LoadCopy() {
	var rows []ingestdb.SourceListRow
	for _, s := range c.Registry.ReadCopy().sources {
		// A source of a provider that only a newer release has must not shut the others out.
		if s.RemovedAt == nil && c.Registry.Providers[s.Provider] != nil {
			rows = append(rows, ingestdb.SourceListRow{ID: s.ID, Name: s.Name, Provider: s.Provider, Sealed: s.Sealed, CreatedAt: s.CreatedAt})
		}
	}
	if sources, err := c.Registry.open(rows); err == nil {
		c.current.Store(&snapshot{sources: sources})
	}
}

// Revision is the settings revision that the cache was read at, or 0 if it has not been read from the database.
func (c *Cache) Revision() int64 {
	if s := c.current.Load(); s != nil {
		return s.revision
	}
	return 0
}
