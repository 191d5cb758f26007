package report

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"callvault/internal/practice"
)

const (
	// An export holds about exportHeld calls, shared among its sites, however many it writes.
	exportHeld      = 5000
	exportPageLeast = 100
	exportPageMost  = 1000
	// exportPageTimeout covers the wait behind other exports as well as the query.
	exportPageTimeout = 20 * time.Second
)

// siteCursor is the calls of one site that an export has yet to yield.
type siteCursor struct {
	filter Filter
	Page
}

// Export yields every call that the filter picks, newest first, and stops after
// an error. It reads in short queries and keeps no connection in between, so a
// slow consumer holds nothing up. It is therefore no snapshot: each call is as
// it stood when its page was read.
func (r *Reader) Export(ctx context.Context, f Filter) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		cursors := cursorsOf(f)
		limit := int32(min(max(exportHeld/max(len(cursors), 1), exportPageLeast), exportPageMost))
		for _, s := range cursors {
			if err := r.advance(ctx, s, limit); err != nil {
				yield(Record{}, err)
				return
			}
		}
		cursors = slices.DeleteFunc(cursors, func(s *siteCursor) bool { return len(s.Calls) == 0 })
		slices.SortFunc(cursors, byNextCall)

		for len(cursors) > 0 {
			s := cursors[len(cursors)-1]
			cursors = cursors[:len(cursors)-1]
			if !yield(s.Calls[0], nil) {
				return
			}
			if s.Calls = s.Calls[1:]; len(s.Calls) == 0 && !s.Next.IsZero() {
				if err := r.advance(ctx, s, limit); err != nil {
					yield(Record{}, err)
					return
				}
			}
			if len(s.Calls) > 0 {
				place, _ := slices.BinarySearchFunc(cursors, s, byNextCall)
				cursors = slices.Insert(cursors, place, s)
			}
		}
	}
}

// cursorsOf pages each site by itself, because a page of all sites has to read
// a page's worth of every one. A search by key finds all sites' calls at once.
func cursorsOf(f Filter) []*siteCursor {
	if f.keyed() {
		return []*siteCursor{{filter: f}}
	}
	cursors := make([]*siteCursor, len(f.Sites))
	for i, site := range f.Sites {
		cursors[i] = &siteCursor{filter: f}
		cursors[i].filter.Sites, cursors[i].filter.whole = []practice.Site{site}, f.Sites
	}
	return cursors
}

func byNextCall(a, b *siteCursor) int {
	x, y := &a.Calls[0], &b.Calls[0]
	return cmp.Or(x.StartedAt.Compare(y.StartedAt), bytes.Compare(x.ID[:], y.ID[:]))
}

func (r *Reader) advance(ctx context.Context, s *siteCursor, limit int32) (err error) {
	ctx, cancel := context.WithTimeout(ctx, exportPageTimeout)
	defer cancel()
	if err := r.exporting.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.exporting.Release(1)
	s.Page, err = r.Calls(ctx, s.filter, s.Next, limit)
	return err
}
