package privacy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/callstore"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/provider"
	"callvault/internal/provider/imported"
	"callvault/internal/vault"
)

// providerID is a provider's id for a call, or for a part of one. Its provider is an id space.
type providerID struct{ provider, id string }

// erasedIDs gives the alias of the erased caller whose call an id belongs to.
type erasedIDs map[providerID]string

func readErasedIDs(ctx context.Context, q postgres.Querier) (erasedIDs, error) {
	rows, err := ingestdb.New(q).ErasedIDList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the ids of erased calls: %w", err)
	}
	ids := make(erasedIDs, len(rows))
	for _, row := range rows {
		ids[providerID{row.Provider, row.ID}] = row.Alias
	}
	return ids, nil
}

// words yields all in a payload that could be an id or an alias, whatever its format.
func words(payload string) iter.Seq[string] {
	// Twice, since a form can hold an escaped value.
	return strings.FieldsFuncSeq(unescaped(unescaped(payload)), func(r rune) bool {
		return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > ':') && r != '-' && r != '_'
	})
}

// unescaped differs from url.PathUnescape in passing over a bad escape.
func unescaped(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	plain := make([]byte, 0, len(text))
	for at := 0; at < len(text); at++ {
		b := text[at]
		if b == '%' && at+2 < len(text) {
			if n, err := strconv.ParseUint(text[at+1:at+3], 16, 8); err == nil {
				b, at = byte(n), at+2
			}
		}
		plain = append(plain, b)
	}
	return string(plain)
}

func (s *Scrubber) aliasOf(id providerID) string { return cmp.Or(s.ids[id], s.learned[id]) }

// spaceOf gives the id space of an event from a provider.
func (s *Scrubber) spaceOf(e vault.Event, name string) string {
	if parser := s.parser(name); parser != nil {
		return parser.Info().IDSpace(e.SourceName)
	}
	return name
}

// idsIn yields all in a payload that could be an id of the space. One source's own ids may have any
// character in them, so there each whole JSON value counts too.
func idsIn(space, payload string) iter.Seq[string] {
	if !provider.IsSourceSpace(space) {
		return words(payload)
	}
	ids := slices.Collect(words(payload))
	for _, value := range jsonValue.FindAllString(payload, -1) {
		_ = json.Unmarshal([]byte(value), &value) // A number stays as it is written.
		ids = append(ids, strings.TrimSpace(value))
	}
	return slices.Values(ids)
}

var jsonValue = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\d[\d.]*`)

// mentioned returns the alias of an erased caller whom a payload names by that alias or by an id of their call, or "".
func (s *Scrubber) mentioned(space, payload string) string {
	for word := range idsIn(space, payload) {
		if s.aliases[word] {
			return word
		}
		if alias := s.aliasOf(providerID{space, word}); alias != "" {
			return alias
		}
	}
	return ""
}

// erasedParty returns the alias of the erased caller whose call the facts are about, or "".
func (s *Scrubber) erasedParty(space string, facts []call.Fact) string {
	for _, f := range facts {
		for _, alias := range []string{f.From, f.To, s.aliasOf(providerID{space, f.Call})} {
			if s.aliases[alias] {
				return alias
			}
		}
	}
	return ""
}

// spaceOfCall gives the space of a call's id, or "" if that is of no provider that sends events.
func (s *Scrubber) spaceOfCall(ctx context.Context, id uuid.UUID, facts []call.Fact) (space string, err error) {
	if len(facts) == 0 {
		return "", nil
	}
	if s.spaces == nil {
		own, err := callstore.SourceSpaces(ctx, s.q)
		if err != nil {
			return "", err
		}
		s.spaces = slices.AppendSeq(own, maps.Keys(s.providers))
	}
	for _, space := range s.spaces {
		if space != imported.Name && call.ID(space, facts[0].Call) == id {
			return space, nil
		}
	}
	return "", nil
}

// sharedLeg matches what a parser calls a leg for want of an id, and other calls may have too: a short word, a number or a time.
var sharedLeg = regexp.MustCompile(`^(.{0,7}|\d+|\d{4}-\d\d-.*)$`)

// learnCall notes the ids of a call and of its legs if it is an erased caller's, and returns their alias.
func (s *Scrubber) learnCall(ctx context.Context, id uuid.UUID, facts []call.Fact) (alias string, err error) {
	space, err := s.spaceOfCall(ctx, id, facts)
	if err != nil {
		return "", err
	}
	if alias = s.erasedParty(space, facts); alias == "" || space == "" {
		return alias, nil
	}
	ids := []string{facts[0].Call}
	for _, f := range facts {
		if f.Role != call.Queue && !sharedLeg.MatchString(f.Leg) {
			ids = append(ids, f.Leg)
		}
	}
	return alias, s.learn(ctx, space, alias, ids)
}

func (s *Scrubber) learn(ctx context.Context, space, alias string, ids []string) error {
	for _, id := range ids {
		if s.aliasOf(providerID{space, id}) != "" {
			continue
		}
		s.learned[providerID{space, id}] = alias
		if err := ingestdb.New(s.q).ErasedIDAdd(ctx, ingestdb.ErasedIDAddParams{Provider: space, ID: id, Alias: alias, Searched: s.searching}); err != nil {
			return fmt.Errorf("note the id of an erased call: %w", err)
		}
	}
	return nil
}
