package source

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"callvault/internal/disk"
	"callvault/internal/store"
)

// copied is one source in the data folder's copy, which lets a server verify
// webhooks when it starts without its database. The secrets stay encrypted.
type copied struct {
	ID        int32     `json:"id"`
	Name      string    `json:"name"`
	Provider  string    `json:"provider"`
	Sealed    []byte    `json:"sealed"`
	CreatedAt time.Time `json:"created_at"`
}

func (r Registry) copyPath() string { return filepath.Join(r.Keyring.DataDir, "sources.json") }

// SaveCopy brings the data folder's copy of the sources up to date.
func (r Registry) SaveCopy(ctx context.Context, q *store.Queries) error {
	rows, err := q.SourceList(ctx)
	if err != nil {
		return fmt.Errorf("read sources: %w", err)
	}
	copies := make([]copied, len(rows))
	for i, row := range rows {
		copies[i] = copied(row)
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

// LoadCopy fills the cache from the data folder's copy, and reports whether there was one to read.
func (c *Cache) LoadCopy() bool {
	encoded, err := os.ReadFile(c.Registry.copyPath())
	var copies []copied
	if err != nil || json.Unmarshal(encoded, &copies) != nil {
		return false
	}
	rows := make([]store.SourceListRow, len(copies))
	for i, one := range copies {
		rows[i] = store.SourceListRow(one)
	}
	sources, err := c.Registry.open(rows)
	if err == nil {
		c.current.Store(&snapshot{sources: sources})
	}
	return err == nil
}

// Revision is the settings revision that the cache was read at, or 0 if it has not been read from the database.
func (c *Cache) Revision() int64 {
	if s := c.current.Load(); s != nil {
		return s.revision
	}
	return 0
}
