//go:build linux

package faults

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	seed      = flag.Uint64("seed", 1, "chooses the calls, the order of the faults and their victims")
	faults    = flag.Int("faults", len(kinds), "how many faults to stage; every kind comes once before any comes again")
	perSecond = flag.Int("rate", 300, "the most webhooks to send in a second")
	round     = flag.Int("round", 20, "how many faults one installation gets. Rounds run side by side, as many as -parallel allows")
	only      = flag.String("only", "", "stage only the kinds of fault with this in their name")
)

func TestNothingAcknowledgedIsLost(t *testing.T) {
	t.Parallel()
	began, total := time.Now(), totals{byKind: map[string]tally{}}
	t.Cleanup(func() {
		if !t.Failed() {
			t.Logf("seed %d: %d faults, %d events, %d calls, %d 2xx, %d requests sent again, %d dead on purpose, none lost or doubled, in %s\n"+
				"%d banners awaited, and %d verdicts of live and %d of stale held against the spools, none falsely live\n%s",
				*seed, total.faults, total.events, total.calls, total.acknowledged, total.retries, total.dead, time.Since(began).Round(time.Second),
				total.banners, total.live, total.stale, table(total.byKind))
		}
	})
	// A restore reads the whole vault, so one installation for a long run would spend most of it on those.
	for n, staged := range slices.Collect(slices.Chunk(schedule(t, *seed, *faults), *round)) {
		t.Run(fmt.Sprint("round", n+1), func(t *testing.T) {
			t.Parallel()
			runRound(t, *seed+uint64(n)<<32, staged, &total)
		})
	}
}

func runRound(t *testing.T, seed uint64, staged []fault, total *totals) {
	began := time.Now()
	r := newRig(t, seed, *perSecond)
	ledger, running := r.sender.ledger, newAudit(r)
	r.awaitLive()
	for n, f := range staged {
		t.Logf("%4.0fs, %d events: fault %d, %s", time.Since(began).Seconds(), ledger.size(), n+1, f.name)
		r.afterCheck, r.restored, r.countsLost = func() {}, false, false
		r.sender.start()
		r.carryOn()
		f.do(r)
		r.carryOn()
		r.sender.stop()

		r.settle()
		if r.restored {
			// Events that were carried over have new ids, and any event at all may have been lost.
			running, ledger.fresh = newAudit(r), slices.Collect(maps.Keys(ledger.entries))
		}
		running.check(ledger.fresh)
		ledger.fresh = nil
		r.afterCheck()
		r.awaitLive()
		total.addFault(f, r.sender.slowest)
	}
	complete := newAudit(r)
	complete.check(slices.Collect(maps.Keys(ledger.entries)))
	total.addRound(r, len(complete.calls))
}

// totals are those of all rounds.
type totals struct {
	mu                                          sync.Mutex
	faults, events, calls, dead                 int
	acknowledged, retries, banners, live, stale int64
	byKind                                      map[string]tally
}

func (s *totals) addFault(f fault, slowest time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults++
	s.byKind[f.name] = tally{s.byKind[f.name].times + 1, max(s.byKind[f.name].slowest, slowest)}
}

func (s *totals) addRound(r *rig, calls int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events, s.calls, s.dead, s.retries = s.events+r.sender.ledger.size(), s.calls+calls, s.dead+r.panics, s.retries+r.sender.retries.Load()
	s.banners, s.live, s.stale = s.banners+r.verdicts.banners.Load(), s.live+r.verdicts.live.Load(), s.stale+r.verdicts.stale.Load()
	for _, i := range r.instances {
		s.acknowledged += i.acknowledged.Load()
	}
}

// schedule has every kind once, and then shuffled decks in which each has its share.
func schedule(t *testing.T, seed uint64, n int) []fault {
	chosen := slices.DeleteFunc(slices.Clone(kinds), func(f fault) bool { return !strings.Contains(f.name, *only) })
	if len(chosen) == 0 {
		t.Fatalf("no kind of fault has %q in its name", *only)
	}
	random := rand.New(rand.NewPCG(seed, 2))
	var deck, all []fault
	for _, f := range chosen {
		deck = append(deck, slices.Repeat([]fault{f}, f.share)...)
	}
	for next := chosen; len(all) < n; next = deck {
		for _, k := range random.Perm(len(next)) {
			all = append(all, next[k])
		}
	}
	return all[:n]
}

type tally struct {
	times   int
	slowest time.Duration
}

// table reports times and judges none, since they depend on the machine.
func table(tallies map[string]tally) string {
	var text strings.Builder
	var slowestInOutage time.Duration
	for _, f := range kinds {
		tally := tallies[f.name]
		fmt.Fprintf(&text, "%-32s %3d times, slowest 2xx %.2f s\n", f.name, tally.times, tally.slowest.Seconds())
		if f.outage {
			slowestInOutage = max(slowestInOutage, tally.slowest)
		}
	}
	fmt.Fprintf(&text, "slowest 2xx in a database outage: %.2f s (Telnyx waits 2 s)", slowestInOutage.Seconds())
	return text.String()
}
