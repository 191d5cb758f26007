package privacy

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/provider/imported"
)

// providerID is a provider's id for a call, or for a part of one.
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

// mentioned returns the alias of an erased caller whom a payload names by that alias or by an id of their call, or "".
func (s *Scrubber) mentioned(provider, payload string) string {
	for word := range words(payload) {
		if s.aliases[word] {
			return word
		}
		if alias := s.aliasOf(providerID{provider, word}); alias != "" {
			return alias
		}
	}
	return ""
}

// erasedParty returns the alias of the erased caller whose call the facts are about, or "".
func (s *Scrubber) erasedParty(provider string, facts []call.Fact) string {
	for _, f := range facts {
		for _, alias := range []string{f.From, f.To, s.aliasOf(providerID{provider, f.Call})} {
			if s.aliases[alias] {
				return alias
			}
		}
	}
	return ""
}

// providerOf says whose id a call has, or "" if that of no provider that sends events.
func (s *Scrubber) providerOf(id uuid.UUID, facts []call.Fact) string {
	for name := range s.providers {
		if name != imported.Name && len(facts) > 0 && call.ID(name, facts[0].Call) == id {
			return name
		}
	}
	return ""
}

// sharedLeg matches what a parser calls a leg for want of an id, and other calls may have too: a short word, a number or a time.
var sharedLeg = regexp.MustCompile(`^(.{0,7}|\d+|\d{4}-\d\d-.*)$`)

// learnCall notes the ids of a call and of its legs if it is an erased caller's, and returns their alias.
func (s *Scrubber) learnCall(ctx context.Context, id uuid.UUID, facts []call.Fact) (alias string, err error) {
	provider := s.providerOf(id, facts)
	if alias = s.erasedParty(provider, facts); alias == "" || provider == "" {
		return alias, nil
	}
	ids := []string{facts[0].Call}
	for _, f := range facts {
		if f.Role != call.Queue && !sharedLeg.MatchString(f.Leg) {
			ids = append(ids, f.Leg)
		}
	}
	return alias, s.learn(ctx, provider, alias, ids)
}

func (s *Scrubber) learn(ctx context.Context, provider, alias string, ids []string) error {
	for _, id := range ids {
		if s.aliasOf(providerID{provider, id}) != "" {
			continue
		}
		s.learned[providerID{provider, id}] = alias
		if err := ingestdb.New(s.q).ErasedIDAdd(ctx, ingestdb.ErasedIDAddParams{Provider: provider, ID: id, Alias: alias, Searched: s.searching}); err != nil {
			return fmt.Errorf("note the id of an erased call: %w", err)
		}
	}
	return nil
}
