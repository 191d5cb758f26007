package privacy

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/privacy/redact"
	"callvault/internal/platform/postgres"
	"callvault/internal/provider"
	"callvault/internal/provider/imported"
	"callvault/internal/vault"
)

// Scrubber takes erased callers out of stored events. It is for one goroutine.
type Scrubber struct {
	matcher
	// ids is shared and never changes. What the scrubber finds out goes in learned.
	ids, learned erasedIDs
	// searching means that all events will be searched for what is learned.
	searching bool
	// begun is the erasure that has just been asked for, if any.
	begun newErasure

	q         postgres.Querier
	sites     call.Mapping
	providers provider.Set
	now       time.Time
	// spaces are all the id spaces that calls may be in. They are read when first needed.
	spaces []string
	// batch is what the events that are being scrubbed say, which is not stored yet.
	batch map[uuid.UUID][]call.Fact
}

// Item is a stored event that is to be scrubbed.
type Item struct {
	Event    vault.Event
	Provider string
	Facts    map[uuid.UUID][]call.Fact

	// Changed means that Event is no longer as it was.
	Changed bool
	// Repeat means that it proved to be held already, and is gone from the vault.
	Repeat bool

	// alias is that of the erased caller whose event it is.
	alias string
}

// Scrub rewrites those of the events that belong to an erased caller's time before the erasure.
func (s *Scrubber) Scrub(ctx context.Context, items []Item) error {
	s.batch = map[uuid.UUID][]call.Fact{}
	for _, item := range items {
		for id, more := range item.Facts {
			s.batch[id] = append(s.batch[id], more...)
		}
	}
	// An event that names only the call may come before the one that shows whose call it is.
	for known := -1; known != len(s.learned); {
		known = len(s.learned)
		for i := range items {
			if err := s.scrubItem(ctx, &items[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Scrubber) scrubItem(ctx context.Context, item *Item) error {
	if item.Repeat {
		return nil
	}
	e, space := item.Event, s.spaceOf(item.Event, item.Provider)
	aliases, err := s.aliasesFor(ctx, e, space, slices.Collect(maps.Keys(item.Facts)))
	if err != nil {
		return err
	}
	for _, alias := range aliases {
		item.alias = alias
	}
	for _, facts := range item.Facts {
		item.alias = cmp.Or(item.alias, s.erasedParty(space, facts))
	}
	if item.alias = cmp.Or(item.alias, s.mentioned(space, payloadOf(e))); item.alias == "" && !e.Rewritten() {
		return nil
	}
	if !e.Pruned() {
		if err := s.strip(ctx, item, func(spelling string) string { return aliases[spelling] }); err != nil {
			return err
		}
	}
	if err := s.rekey(ctx, item); err != nil || item.Repeat || e.Pruned() {
		return err
	}
	if now := item.Event; e.Rewritten() && now.URL == e.URL && bytes.Equal(now.Body, e.Body) {
		return nil
	}
	item.Changed, item.Event.Delivery = true, item.Event.AsRewritten(s.now)
	return vault.Rewrite(ctx, s.q, e.ID, item.Event.Delivery)
}

func payloadOf(e vault.Event) string { return e.URL + " " + string(e.Body) }

// parser is nil for a provider that this release does not have.
func (s *Scrubber) parser(name string) provider.Parser {
	if name == imported.Name {
		return imported.Parser{}
	}
	return s.providers[name]
}

// strip leaves an event its harmless fields, with aliases for numbers, and learns the ids by which other events may name its call.
func (s *Scrubber) strip(ctx context.Context, item *Item, lookup redact.Lookup) error {
	e, parser := &item.Event, s.parser(item.Provider)
	if parser == nil {
		e.Delivery = provider.WithBody(e.Delivery, nil) // No field is known to be harmless.
		return nil
	}
	var theirs []byte
	space := s.spaceOf(*e, item.Provider)
	d := parser.Harmless(*e, func(part []byte) bool {
		if lookup.Payload(string(part)) == string(part) && s.mentioned(space, string(part)) == "" {
			return false
		}
		theirs = append(theirs, part...)
		return true
	})
	if linker, ok := parser.(provider.Linker); ok && item.alias != "" {
		if theirs == nil {
			theirs = []byte(payloadOf(*e))
		}
		if err := s.learn(ctx, space, item.alias, linker.Links(theirs)); err != nil {
			return err
		}
	}
	d.URL, d.Body = lookup.Payload(d.URL), []byte(lookup.Payload(string(d.Body)))
	e.Delivery = d

	reading, _ := provider.Read(parser, *e) // A worker reports what cannot be read.
	for id, facts := range reading.Facts {
		if _, err := s.learnCall(ctx, id, facts); err != nil {
			return err
		}
	}
	return nil
}
