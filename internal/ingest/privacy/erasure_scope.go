package privacy

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/callstore"
	"callvault/internal/ingest/privacy/redact"
	"callvault/internal/vault"
)

// newErasure is an erasure that covers every event up to an id, whatever the clock said when they came.
type newErasure struct {
	alias  string
	upToID int64
}

// named returns the erasures of each number in an event, by its spelling there.
func (m matcher) named(e vault.Event) map[string][]Entry {
	named := map[string][]Entry{}
	var note redact.Lookup = func(spelling string) string {
		if erasures := m.erasuresOf(spelling); erasures != nil {
			named[spelling] = erasures
		}
		return ""
	}
	note.Payload(e.URL)
	note.Payload(string(e.Body))
	return named
}

// aliasesFor returns the alias for each spelling in an event of a number that was erased after the event's call began.
func (s *Scrubber) aliasesFor(ctx context.Context, e vault.Event, space string, callIDs []uuid.UUID) (map[string]string, error) {
	aliases, named := map[string]string{}, s.named(e)
	if len(named) == 0 {
		return aliases, nil
	}
	calls, err := s.callsOf(ctx, e, space, callIDs)
	if err != nil {
		return nil, err
	}
	for spelling, erasures := range named {
		if i := slices.IndexFunc(erasures, func(erasure Entry) bool { return s.covers(erasure, e, calls) }); i >= 0 {
			aliases[spelling] = erasures[i].Alias
		}
	}
	return aliases, nil
}

// mostIDs bounds the search of an event that gave no facts.
const mostIDs = 2000

// knownCall is when a call began, and the facts that it is made from.
type knownCall struct {
	startedAt time.Time
	facts     []call.Fact
}

func (c knownCall) has(party func(address string) bool) bool {
	return slices.ContainsFunc(c.facts, func(f call.Fact) bool { return party(f.From) || party(f.To) })
}

// callsOf folds the calls that an event is about. If it gave no facts, those are the calls whose ids it holds.
func (s *Scrubber) callsOf(ctx context.Context, e vault.Event, space string, ids []uuid.UUID) ([]knownCall, error) {
	if len(ids) == 0 {
		for _, word := range slices.Compact(slices.Sorted(idsIn(space, payloadOf(e)))) {
			if len(ids) < mostIDs {
				ids = append(ids, call.ID(space, word))
			}
		}
	}
	stored, err := callstore.ReadableFacts(ctx, s.q, ids)
	if err != nil {
		return nil, fmt.Errorf("read the calls of event %d: %w", e.ID, err)
	}
	var calls []knownCall
	for _, id := range ids {
		all := slices.Concat(stored[id], s.batch[id])
		if c, ok := call.Fold(all, s.sites); ok {
			calls = append(calls, knownCall{c.StartedAt, all})
		} else if first := firstStated(all); !first.IsZero() {
			calls = append(calls, knownCall{first, all})
		}
	}
	return calls, nil
}

// firstStated dates a call whose facts are too few to fold, as when a menu's event overtakes the caller's own.
// Without a date that event would be erased, and the whole call after it. It is zero for what is known to be no call.
func firstStated(facts []call.Fact) (first time.Time) {
	for _, f := range facts {
		if f.Kind == call.NotACall {
			return time.Time{}
		}
		if at := f.At.Add(-max(call.Duration(f.Waited), call.Duration(f.Lasted))); !f.At.IsZero() && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	return first
}

// covers reports whether an event that names the caller belongs to the time
// before their erasure. So does one of no call, since nothing shows that it is new.
func (s *Scrubber) covers(erasure Entry, e vault.Event, calls []knownCall) bool {
	if e.ReceivedAt.Before(erasure.ErasedAt) || len(calls) == 0 || erasure.Alias == s.begun.alias && e.ID <= s.begun.upToID {
		return true
	}
	isAlias := func(address string) bool { return address == erasure.Alias }
	isCaller := func(address string) bool {
		return isAlias(address) || slices.ContainsFunc(s.erasuresOf(address), func(other Entry) bool { return other.ID == erasure.ID })
	}
	// A batch of Twilio's has other people's calls too.
	if theirs := slices.DeleteFunc(slices.Clone(calls), func(c knownCall) bool { return !c.has(isCaller) }); len(theirs) > 0 {
		calls = theirs
	}
	// Providers give whole seconds, which must not put a call just after the erasure before it.
	cutoff := erasure.ErasedAt.Truncate(time.Second)
	return slices.ContainsFunc(calls, func(c knownCall) bool { return c.has(isAlias) || c.startedAt.Before(cutoff) })
}
