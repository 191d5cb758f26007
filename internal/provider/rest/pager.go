package rest

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
)

// ErrEndless means that a listing was given up, because no real one is like it.
var ErrEndless = errors.New("the provider's pages never end")

// Bound is the most that one listing may hold.
type Bound struct{ Rows, Bytes int }

var (
	// InMemory bounds a listing that is held whole: live and recent calls, a directory, subscriptions.
	InMemory = Bound{Rows: 100_000, Bytes: 128 << 20}
	// Streamed bounds one that is stored page by page. A week at sixty busy sites has a fifth as many rows.
	Streamed = Bound{Rows: 1_000_000, Bytes: 4 << 30}
)

const (
	// A provider may give some empty or repeated pages on the way, and may cut pages short.
	maxStalePages = 50 // in a row, with no new row
	maxThinPages  = 1000
	thinPageRows  = 25 // new ones
)

// Pager ends a listing that would go on for ever. Every loop over pages passes each one to Add.
type Pager struct {
	path  string
	bound Bound
	seed  maphash.Seed
	seen  map[uint64]bool

	rows, bytes, stalePages, thinPages int
}

// NewPager returns the pager for one reading of the listing at path.
func NewPager(path string, bound Bound) *Pager {
	return &Pager{path: path, bound: bound, seed: maphash.MakeSeed(), seen: map[uint64]bool{}}
}

// Add counts a page, and returns an ErrEndless once the listing has passed a limit.
func (p *Pager) Add(rows []json.RawMessage) error {
	known := len(p.seen)
	for _, row := range rows {
		p.seen[maphash.Bytes(p.seed, row)] = true
		p.rows, p.bytes = p.rows+1, p.bytes+len(row)
	}
	fresh := len(p.seen) - known
	if p.stalePages++; fresh > 0 {
		p.stalePages = 0
	}
	if fresh < thinPageRows {
		p.thinPages++
	}
	switch {
	case p.stalePages >= maxStalePages:
		return fmt.Errorf("%w: %s gave %d pages in a row with nothing new", ErrEndless, p.path, maxStalePages)
	case p.thinPages >= maxThinPages:
		return fmt.Errorf("%w: %s gave %d nearly empty pages", ErrEndless, p.path, maxThinPages)
	case p.rows > p.bound.Rows, p.bytes > p.bound.Bytes:
		return fmt.Errorf("%w: %s gave more than %d rows or %d MiB", ErrEndless, p.path, p.bound.Rows, p.bound.Bytes>>20)
	}
	return nil
}
