package privacy

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/secret"
	"callvault/internal/provider/imported"
	"callvault/internal/vault"
)

// There are few enough numbers to try them all against a plain hash of an erased caller's event.
// So such a hash is hashed again with the erasures' key, which still lets a repeat be recognised.
const (
	keyedEventPrefix = "keyed:"
	keyedRowPrefix   = imported.Unnamed + "keyed-"
)

// keyed returns what text becomes under each key.
func (m matcher) keyed(prefix, text string) []string {
	names := make([]string, len(m.hashers))
	for i, h := range m.hashers {
		d := h.of(prefix + text)
		names[i] = prefix + hex.EncodeToString(d[:16])
	}
	return names
}

var digitRun = regexp.MustCompile(`\d{7,}`)

// holdsNumber reports whether an id has an erased number in it, even run together with other digits.
func (m matcher) holdsNumber(id string) bool {
	const longest = 15
	for _, run := range digitRun.FindAllString(id, -1) {
		for from := range run {
			for to := from + shortestNational; to <= min(len(run), from+longest); to++ {
				if m.erasuresOf(run[from:to]) != nil {
					return true
				}
			}
		}
	}
	return len(m.named(vault.Event{Delivery: vault.Delivery{URL: id}})) > 0
}

// rekey changes the key of an erased caller's event if it tells of their number. An imported row's is its call's id too.
func (s *Scrubber) rekey(ctx context.Context, item *Item) (err error) {
	e := &item.Event
	if len(s.hashers) == 0 || strings.HasPrefix(e.Key, keyedEventPrefix) || strings.HasPrefix(e.Key, keyedRowPrefix) {
		return nil
	}
	rowID := imported.IDOfKey(e.Key)
	for _, facts := range item.Facts {
		rowID = facts[0].Call
	}
	var keys []string
	isRow := item.Provider == imported.Name && (strings.HasPrefix(rowID, imported.Unnamed) || s.holdsNumber(rowID))
	switch {
	case isRow:
		keys = s.keyed(keyedRowPrefix, call.ID(imported.Name, rowID).String())
		e.Body = imported.Renamed(e.Body, keys[0])
	case vault.IsHashKey(e.Key), s.holdsNumber(e.Key):
		keys = s.keyed(keyedEventPrefix, e.Key)
	default:
		return nil
	}
	if item.Repeat, err = vault.Rekey(ctx, s.q, *e, keys[0], keys[1:]...); err != nil {
		return err
	}
	if e.Key, item.Changed = keys[0], true; isRow {
		return s.renameCall(ctx, rowID, keys[0], item.Repeat)
	}
	return nil
}

// renameCall does nothing for a row that came late, and so has never been a call under its own id.
func (s *Scrubber) renameCall(ctx context.Context, from, to string, dropped bool) error {
	asInFacts := func(id string) string {
		encoded, _ := json.Marshal(id) // A string always can be.
		return `"call":` + string(encoded)
	}
	rename := ingestdb.CallRenameParams{
		OldID: call.ID(imported.Name, from), NewID: call.ID(imported.Name, to), ProviderCallID: to, OldJson: asInFacts(from), NewJson: asInFacts(to),
	}
	held, err := ingestdb.New(s.q).ImportHeldCalls(ctx, []uuid.UUID{rename.OldID})
	if err == nil && (len(held) > 0 || dropped) {
		err = ingestdb.New(s.q).CallRename(ctx, rename)
	}
	if err != nil {
		return fmt.Errorf("give an imported call another id: %w", err)
	}
	return nil
}

// Keys recognises what is held under a keyed hash, for those who store what they may have stored before. It is for one goroutine.
type Keys struct{ matcher }

// ReadKeys returns the Keys of the erasures so far.
func ReadKeys(ctx context.Context, q postgres.Querier, keyring secret.Keyring) (Keys, error) {
	r, err := readErasureIndex(ctx, q, keyring)
	return Keys{r.matcher()}, err
}

// CallIDs returns the ids that an imported call may have if its caller was erased.
func (k Keys) CallIDs(id uuid.UUID) (ids []uuid.UUID) {
	for _, name := range k.keyed(keyedRowPrefix, id.String()) {
		ids = append(ids, call.ID(imported.Name, name))
	}
	return ids
}

// Recognise gives those of one source's events that are held under a keyed hash that key, so that they are not stored again.
func (k Keys) Recognise(ctx context.Context, q postgres.Querier, events []vault.Event) error {
	keyed := make([][]string, len(events))
	for i, e := range events {
		keyed[i] = k.keyed(keyedEventPrefix, e.StoredKey())
	}
	all := slices.Concat(keyed...)
	if len(all) == 0 {
		return nil
	}
	held, err := vault.HeldKeys(ctx, q, events[0].SourceID, all)
	if err != nil {
		return fmt.Errorf("look for erased callers' events: %w", err)
	}
	for _, key := range held {
		for i := range events {
			if slices.Contains(keyed[i], key) {
				events[i].Key = key
			}
		}
	}
	return nil
}
