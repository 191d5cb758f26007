package providertest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/vault"
)

// CallID stands for the provider's call id in a sequence's bodies. Other ids
// should contain it too, so that every copy of the sequence has its own.
const CallID = "THECALL"

// Sequence is one call's events, and the record that they must give.
type Sequence struct {
	Name   string
	Events []Event
	Want   Record
}

// Event is a body, and how many seconds after Start it arrives.
type Event struct {
	At   float64
	Body string
}

// Unknown is a duration that the record must leave null.
const Unknown = -1

// Record is the part of an ended call that a sequence pins down.
type Record struct {
	Direction         call.Direction
	Outcome           call.Outcome
	Inferred          bool
	From, To          string
	Queue, Agent      string
	Wait, Talk, Total int32
}

// RecordOf reduces a call to what sequences compare.
func RecordOf(c call.Call) Record {
	known := func(seconds *int32) int32 {
		if seconds == nil {
			return Unknown
		}
		return *seconds
	}
	return Record{c.Direction, c.Outcome, c.Inferred, c.From, c.To, c.Queue, c.Agent, known(c.WaitS), known(c.TalkS), known(c.TotalS)}
}

// At returns the time that many seconds after Start.
func At(seconds float64) time.Time {
	return Start.Add(time.Duration(seconds * float64(time.Second))).Round(time.Millisecond)
}

type oneSite struct{}

func (oneSite) Extension(string) call.Extension { return call.Extension{} }

func (oneSite) SiteOf(p call.Place, _ time.Time) int32 {
	if p.Kind == call.PlaceNumber && (p.Value == Line || p.Value == Phone1 || p.Value == Phone2) {
		return 1
	}
	return call.Unassigned
}

func (oneSite) FormerSiteOf(call.Place, time.Time) int32 { return call.Unassigned }
func (oneSite) CountryOf(int32) string                   { return "US" }

func (s Suite) stored(t *testing.T, e Event, id string) vault.Event {
	t.Helper()
	d := s.Sign("https://calls.example.org/hooks/x/main", strings.ReplaceAll(e.Body, CallID, id), 0, At(e.At))
	admission, err := s.Provider.Admit(d, s.Secrets[:1], At(e.At))
	if err != nil {
		t.Fatalf("admit %s: %v", e.Body, err)
	}
	return vault.Event{Delivery: d, Key: admission.Key, Origin: vault.Webhook, ReceivedAt: At(e.At)}
}

// Fold parses events and folds them into the one call that they must describe.
func (s Suite) Fold(t *testing.T, events []Event) call.Call {
	t.Helper()
	byCall := call.Parts{}
	for _, e := range events {
		stored := s.stored(t, e, CallID)
		parsed, err := s.Provider.Parse(stored)
		if err != nil {
			t.Fatalf("parse %s: %v", e.Body, err)
		}
		for _, f := range parsed.Facts {
			f.Seen = stored.ReceivedAt
			id := call.ID(s.Provider.Info().Name, f.Call)
			byCall[id] = append(byCall[id], f)
		}
	}
	var calls []call.Call
	for _, facts := range call.Join(byCall, oneSite{}).Facts {
		if c, ok := call.Fold(facts, oneSite{}); ok {
			calls = append(calls, c)
		}
	}
	if len(calls) != 1 {
		t.Fatalf("the events make %d calls, want 1: %+v", len(calls), calls)
	}
	return calls[0]
}

func shuffleWithRepeats[T Event | vault.Event | string](random *rand.Rand, events []T) []T {
	mixed := append([]T(nil), events...)
	for _, e := range events {
		if random.IntN(4) == 0 {
			mixed = append(mixed, e)
		}
	}
	random.Shuffle(len(mixed), func(i, j int) { mixed[i], mixed[j] = mixed[j], mixed[i] })
	return mixed
}

func (s Suite) anyOrder(t *testing.T, sequence Sequence) {
	inOrder := s.Fold(t, sequence.Events)
	if diff := cmp.Diff(sequence.Want, RecordOf(inOrder)); diff != "" {
		t.Fatalf("in order (-want +got):\n%s", diff)
	}
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		mixed := shuffleWithRepeats(random, sequence.Events)
		if diff := cmp.Diff(inOrder, s.Fold(t, mixed)); diff != "" {
			t.Fatalf("seed %d (-in order +shuffled):\n%s", seed, diff)
		}

		// Delivered late, at any time from a minute to a year on, the judgement must hold too.
		for i := range mixed {
			mixed[i].At = 60 + random.Float64()*[]float64{200, 3e7}[seed%2]
		}
		got, want := RecordOf(s.Fold(t, mixed)), sequence.Want
		if got.Outcome != want.Outcome || got.Inferred != want.Inferred || got.Wait != want.Wait {
			t.Fatalf("seed %d, delivered late: got %+v, want %+v", seed, got, want)
		}
	}
}

// concurrentWorkers shuffles each sequence eight ways. They go to several installations, since calls
// at one desk in one second may all be joined, and the search for that grows with their square.
func (s Suite) concurrentWorkers(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { s.workTwoCopies(t, seed) })
	}
}

func (s Suite) workTwoCopies(t *testing.T, seed uint64) {
	a, _ := s.start(t)
	site := a.AddSite("north", "Northside", Line, Phone1, Phone2)
	src, err := a.Sources.Find(t.Context(), a.Pool, "main")
	if err != nil {
		t.Fatal(err)
	}

	random := rand.New(rand.NewPCG(1, seed))
	want := map[string]Record{}
	var events []vault.Event
	for n := range 2 * len(s.Sequences) {
		sequence, id := s.Sequences[n%len(s.Sequences)], fmt.Sprintf("call%04d", n)
		want[strings.ReplaceAll(s.Fold(t, sequence.Events).ProviderCallID, CallID, id)] = sequence.Want
		var own []vault.Event
		for _, e := range sequence.Events {
			stored := s.stored(t, e, id)
			stored.SourceID = src.ID
			own = append(own, stored)
		}
		events = append(events, shuffleWithRepeats(random, own)...)
	}

	// Each goroutine stores one event and works one batch, so that several hold events of one call at once.
	var running sync.WaitGroup
	const lanes = 4
	for lane := range lanes {
		running.Go(func() {
			workers := a.Workers()
			for i := lane; i < len(events); i += lanes {
				_, err := vault.Hold(t.Context(), a.Pool, events[i:i+1])
				if err == nil {
					_, err = workers.Step(t.Context(), vault.Live)
				}
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	running.Wait()
	a.Settle()

	got := map[string]Record{}
	for _, c := range a.Calls() {
		got[c.ProviderCallID] = RecordOf(c.Call)
		if (c.From == Line || c.To == Line) && c.SiteID != site.ID {
			t.Errorf("call %s is at site %d", c.ProviderCallID, c.SiteID)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
