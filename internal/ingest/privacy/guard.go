package privacy

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/secret"
	"callvault/internal/practice"
	"callvault/internal/provider"
)

// Guard keeps erased callers out of events that come after their erasure: from
// the spool, a sweep, a file, or a call that was still going on.
type Guard struct {
	Keyring secret.Keyring
	Log     *slog.Logger
	Now     func() time.Time

	current atomic.Pointer[indexAt]
	ids     atomic.Pointer[idsAt]
}

type indexAt struct {
	erasureIndex
	revision int64
	readAt   time.Time
}

type idsAt struct {
	erasedIDs
	revision int64
}

// keyRetry is how soon a key that was put back is noticed.
const keyRetry = 5 * time.Second

// index costs no query unless the settings have changed.
func (g *Guard) index(ctx context.Context, q postgres.Querier, revision int64) (erasureIndex, error) {
	last := g.current.Load()
	if last != nil && last.revision == revision && (last.locked == 0 || g.Now().Sub(last.readAt) < keyRetry) {
		return last.erasureIndex, nil
	}
	r, err := readErasureIndex(ctx, q, g.Keyring)
	if err != nil {
		return r, err
	}
	if r.locked > 0 && (last == nil || last.locked != r.locked) {
		g.Log.Warn("without the key that they were made with, some erasures do not hold for late events; put it back, or erase those numbers again", "erasures", r.locked)
	}
	g.current.Store(&indexAt{r, revision, g.Now()})
	return r, nil
}

// erasedIDs reads them again when their count has changed, since workers add to them without changing the settings.
func (g *Guard) erasedIDs(ctx context.Context, q postgres.Querier, revision int64) (erasedIDs, error) {
	n, err := ingestdb.New(q).ErasedIDCount(ctx)
	if err != nil {
		return nil, fmt.Errorf("count the ids of erased calls: %w", err)
	}
	if last := g.ids.Load(); last != nil && last.revision == revision && int64(len(last.erasedIDs)) == n {
		return last.erasedIDs, nil
	}
	ids, err := readErasedIDs(ctx, q)
	if err == nil {
		g.ids.Store(&idsAt{ids, revision})
	}
	return ids, err
}

// Scrubber returns a scrubber for one batch of events, or nil if nobody is erased.
// q is the transaction that will write their calls, and holds the settings.
func (g *Guard) Scrubber(ctx context.Context, q postgres.Querier, directory *practice.Directory, providers provider.Set) (*Scrubber, error) {
	r, err := g.index(ctx, q, directory.Revision)
	if err != nil || len(r.all) == 0 {
		return nil, err
	}
	ids, err := g.erasedIDs(ctx, q, directory.Revision)
	if err != nil {
		return nil, err
	}
	return &Scrubber{matcher: r.matcher(), ids: ids, learned: erasedIDs{}, q: q, sites: directory, providers: providers, now: g.Now()}, nil
}
