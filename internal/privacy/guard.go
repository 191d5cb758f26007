package privacy

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/practice"
	"callvault/internal/secret"
	"callvault/internal/store"
	"callvault/internal/vault"
)

// Guard keeps erased callers out of events that come after their erasure: from
// the spool, a sweep, a file, or a call that was still going on.
type Guard struct {
	Keyring secret.Keyring
	Log     *slog.Logger
	Now     func() time.Time

	current atomic.Pointer[registerAt]
}

type registerAt struct {
	register
	revision int64
	readAt   time.Time
}

// keyRetry is how soon a key that was put back is noticed.
const keyRetry = 5 * time.Second

// register costs no query unless the settings have changed.
func (g *Guard) register(ctx context.Context, q *store.Queries, revision int64) (register, error) {
	last := g.current.Load()
	if last != nil && last.revision == revision && (last.locked == 0 || g.Now().Sub(last.readAt) < keyRetry) {
		return last.register, nil
	}
	r, err := readRegister(ctx, q, g.Keyring)
	if err != nil {
		return r, err
	}
	if r.locked > 0 && (last == nil || last.locked != r.locked) {
		g.Log.Warn("without the key that they were made with, some erasures do not hold for late events; put it back, or erase those numbers again", "erasures", r.locked)
	}
	g.current.Store(&registerAt{r, revision, g.Now()})
	return r, nil
}

// Screen returns a screen for one batch of events, or nil if nobody is erased.
// q is the transaction that will write their calls, and holds the settings.
func (g *Guard) Screen(ctx context.Context, q *store.Queries, directory *practice.Directory) (*Screen, error) {
	r, err := g.register(ctx, q, directory.Revision)
	if err != nil || r.key == nil {
		return nil, err
	}
	return &Screen{register: r, hasher: newHasher(r.key), q: q, sites: directory, now: g.Now(), batch: map[uuid.UUID][]call.Fact{}}, nil
}

// Screen looks for erased callers in one batch.
type Screen struct {
	register
	hasher hasher
	q      *store.Queries
	sites  call.Mapping
	now    time.Time
	batch  map[uuid.UUID][]call.Fact
}

// Note tells the screen what an event of the batch says. All are noted before any passes.
func (s *Screen) Note(facts map[uuid.UUID][]call.Fact) {
	for id, more := range facts {
		s.batch[id] = append(s.batch[id], more...)
	}
}

func (s *Screen) erasuresOf(spelling string) []store.Erasure {
	return s.byDigest[s.hasher.of(spelling)]
}

// Pass rewrites a stored event that names a caller who was erased after its call began, and returns it as it then is.
func (s *Screen) Pass(ctx context.Context, e vault.Event, provider string, facts map[uuid.UUID][]call.Fact) (_ vault.Event, changed bool, err error) {
	named := map[string][]store.Erasure{}
	redacted(e.Delivery, func(spelling string) string {
		if erasures := s.erasuresOf(spelling); erasures != nil {
			named[spelling] = erasures
		}
		return ""
	})
	if len(named) == 0 {
		return e, false, nil
	}
	calls, err := s.callsOf(ctx, e, provider, facts)
	if err != nil {
		return e, false, err
	}
	e.Delivery, changed = redacted(e.Delivery, func(spelling string) string {
		for _, erasure := range named[spelling] {
			if s.covers(erasure, e, calls) {
				return erasure.Alias
			}
		}
		return ""
	})
	if changed {
		err = vault.Rewrite(ctx, s.q, e.ID, e.Delivery, s.now)
	}
	return e, changed, err
}

var idLike = regexp.MustCompile(`[\w-]{8,200}`)

// mostIDs bounds the search of an event that gave no facts.
const mostIDs = 200

// knownCall is a call, and the facts that it is made from.
type knownCall struct {
	call.Call
	facts []call.Fact
}

func (c knownCall) has(party func(address string) bool) bool {
	return slices.ContainsFunc(c.facts, func(f call.Fact) bool { return party(f.From) || party(f.To) })
}

// callsOf folds the calls that an event is about. If it gave no facts, those are the calls whose ids it holds.
func (s *Screen) callsOf(ctx context.Context, e vault.Event, provider string, facts map[uuid.UUID][]call.Fact) ([]knownCall, error) {
	ids := slices.Collect(maps.Keys(facts))
	if len(ids) == 0 {
		for _, word := range idLike.FindAllString(e.URL+" "+string(e.Body), mostIDs) {
			ids = append(ids, call.ID(provider, word))
		}
	}
	rows, err := s.q.FactsOfCalls(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read the calls of event %d: %w", e.ID, err)
	}
	stored := map[uuid.UUID][]call.Fact{}
	for _, row := range rows {
		// Facts that cannot be read fail the event when it is written.
		stored[row.CallID], _ = store.AppendFacts(stored[row.CallID], row.Facts)
	}
	var calls []knownCall
	for _, id := range ids {
		all := slices.Concat(stored[id], s.batch[id])
		if c, ok := call.Fold(all, s.sites); ok {
			calls = append(calls, knownCall{c, all})
		}
	}
	return calls, nil
}

// covers reports whether an event that names the caller belongs to the time
// before their erasure. So does one of no call, since nothing shows that it is new.
func (s *Screen) covers(erasure store.Erasure, e vault.Event, calls []knownCall) bool {
	if e.ReceivedAt.Before(erasure.ErasedAt) || len(calls) == 0 {
		return true
	}
	isAlias := func(address string) bool { return address == erasure.Alias }
	isCaller := func(address string) bool {
		return isAlias(address) || slices.ContainsFunc(s.erasuresOf(address), func(other store.Erasure) bool { return other.ID == erasure.ID })
	}
	// A batch of Twilio's has other people's calls too.
	if theirs := slices.DeleteFunc(slices.Clone(calls), func(c knownCall) bool { return !c.has(isCaller) }); len(theirs) > 0 {
		calls = theirs
	}
	// Providers give whole seconds, which must not put a call just after the erasure before it.
	cutoff := erasure.ErasedAt.Truncate(time.Second)
	return slices.ContainsFunc(calls, func(c knownCall) bool { return c.has(isAlias) || c.StartedAt.Before(cutoff) })
}
