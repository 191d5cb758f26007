package providertest

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

const fuzzURL = "https://calls.example.org/hooks/x/main"

// FuzzAdmit checks that no body, query or header makes the verifier panic or gets
// past it without a secret, and that a genuine event's key is its own.
func (s Suite) FuzzAdmit(f *testing.F) {
	f.Add("POST", "", s.Unreadable, "")
	f.Add("GET", "?a=1&a=2&b=%zz", "", "AAAA")
	f.Add("POST", "?bodySHA256=00", "[]", "1772550000")
	for _, sequence := range s.Sequences {
		f.Add("POST", "", sequence.Events[0].Body, "")
	}
	f.Fuzz(func(t *testing.T, method, query, body, header string) {
		admit := func(d vault.Delivery) (vault.Admission, error) {
			d.Method = method
			return s.Provider.Admit(d, s.Secrets[:2], Start)
		}
		forged := s.Sign(fuzzURL+query, body, 2, Start)
		for _, name := range append([]string{""}, slices.Sorted(maps.Keys(forged.Header))...) {
			d := forged
			if d.Header = forged.Header.Clone(); name != "" && !slices.Contains(s.Secrets[:], header) {
				d.Header.Set(name, header)
			}
			if admission, err := admit(d); err == nil && !admission.Handshake {
				t.Fatalf("admitted without a secret: %+v", d)
			}
		}
		first, err := admit(s.Sign(fuzzURL+query, body, 0, Start))
		again, errAgain := admit(s.Sign(fuzzURL+query, body, 1, Start.Add(time.Minute)))
		if err == nil && errAgain == nil && first.Key != again.Key {
			t.Fatalf("one event has the keys %q and %q", first.Key, again.Key)
		}
	})
}

// A fuzzed input is a run of events, each a record's kind (none for a webhook) and a body.
const eventEnd, kindEnd = "\x1e", "\x1f"

// FuzzFold parses and folds runs of events, starting from the suite's sequences
// and from these records. Nothing may panic, and every call must be one that the
// database takes and that order, repeats and storing its facts do not change.
func (s Suite) FuzzFold(f *testing.F, records []provider.Record) {
	for _, sequence := range s.Sequences {
		var input string
		for _, e := range sequence.Events {
			input += kindEnd + e.Body + eventEnd
		}
		f.Add([]byte(input))
	}
	for group := range slices.Chunk(records, 4) {
		var input string
		for _, r := range group {
			input += r.Kind + kindEnd + string(r.Body) + eventEnd
		}
		f.Add([]byte(input))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, facts := range s.factsOf(t, input) {
			checkFold(t, facts)
		}
	})
}

func (s Suite) factsOf(t *testing.T, input []byte) map[uuid.UUID][]call.Fact {
	facts := map[uuid.UUID][]call.Fact{}
	for n, text := range bytes.Split(input, []byte(eventEnd)) {
		kind, body, _ := bytes.Cut(text, []byte(kindEnd))
		e := vault.Event{Delivery: provider.Record{Kind: string(kind), Body: body}.Delivery(), Origin: vault.Sweep, ReceivedAt: At(float64(5 * n))}
		if len(kind) == 0 {
			e.Delivery, e.Origin = s.Sign(fuzzURL, string(body), 0, e.ReceivedAt), vault.Webhook
		}
		// Read would hide a panic. An error is a fair answer, and may come with facts.
		_, _ = s.Provider.Parse(e)
		reading, _ := provider.Read(s.Provider, e)
		CheckHarmless(t, s.Provider, e)
		for id, more := range reading.Facts {
			facts[id] = append(facts[id], more...)
		}
	}
	return facts
}

func checkFold(t *testing.T, facts []call.Fact) {
	c, ok := call.Fold(slices.Clone(facts), oneSite{})

	encoded, err := json.Marshal(facts)
	var stored []call.Fact
	if err := errors.Join(err, json.Unmarshal(encoded, &stored)); err != nil {
		t.Fatalf("the facts cannot be stored: %v", err)
	}
	slices.Reverse(stored)
	if again, _ := call.Fold(append(stored, facts[len(facts)/2:]...), oneSite{}); !cmp.Equal(c, again) {
		t.Fatalf("(-as parsed +stored, reversed and repeated):\n%s\n%s", cmp.Diff(c, again), encoded)
	}
	if !ok {
		return
	}

	text := c.ProviderCallID + c.Queue + c.From + c.To + c.Agent
	negative := func(seconds *int32) bool { return seconds != nil && *seconds < 0 }
	switch {
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		t.Fatalf("a text column would refuse %q", text)
	case c.StartedAt.IsZero(), !slices.Contains(call.Directions, c.Direction):
		t.Fatalf("no start or no direction: %+v", c)
	case (c.State == call.StateEnded) != slices.Contains(call.Outcomes, c.Outcome):
		t.Fatalf("%s with the outcome %q", c.State, c.Outcome)
	case c.State != call.StateEnded && c.ExpiresAt.IsZero():
		t.Fatalf("live and never expires: %+v", c)
	case negative(c.WaitS), negative(c.TalkS), negative(c.TotalS):
		t.Fatalf("a negative duration: %+v\n%s", RecordOf(c), encoded)
	}
}
