//go:build linux

package faults

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	seed      = flag.Uint64("seed", 1, "chooses the calls, the order of the faults and their victims")
	faults    = flag.Int("faults", len(kinds), "how many faults to stage; every kind comes once before any comes again")
	events    = flag.Int("events", 0, "the least number of distinct events to send")
	perSecond = flag.Int("rate", 300, "the most webhooks to send in a second")
	only      = flag.String("only", "", "stage only the kinds of fault with this in their name")
)

func TestNothingAcknowledgedIsLost(t *testing.T) {
	t.Parallel()
	began := time.Now()
	r := newRig(t, *seed, *perSecond)
	ledger, running, tallies := r.sender.ledger, newAudit(r), map[string]tally{}
	for n, f := range schedule(t, *seed, *faults) {
		t.Logf("%4.0fs, %d events: fault %d, %s", time.Since(began).Seconds(), ledger.size(), n+1, f.name)
		r.afterCheck = func() {}
		r.sender.start()
		r.carryOn()
		f.do(r)
		r.carryOn()
		r.await("this fault's share of the events", func() bool { return ledger.size() >= *events*(n+1) / *faults })
		r.sender.stop()

		r.settle()
		running.check(ledger.fresh)
		ledger.fresh = nil
		r.afterCheck()
		tallies[f.name] = tally{tallies[f.name].times + 1, max(tallies[f.name].slowest, r.sender.slowest)}
	}

	complete := newAudit(r)
	complete.check(slices.Collect(maps.Keys(ledger.entries)))
	var acknowledged int64
	for _, i := range r.instances {
		acknowledged += i.acknowledged.Load()
	}
	t.Logf("seed %d: %d faults, %d events, %d calls, %d 2xx, %d requests sent again, %d dead on purpose, none lost or doubled, in %s\n%s",
		*seed, *faults, ledger.size(), len(complete.calls), acknowledged, r.sender.retries.Load(), r.panics, time.Since(began).Round(time.Second), table(tallies))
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
		fmt.Fprintf(&text, "%-30s %3d times, slowest 2xx %.2f s\n", f.name, tally.times, tally.slowest.Seconds())
		if f.outage {
			slowestInOutage = max(slowestInOutage, tally.slowest)
		}
	}
	fmt.Fprintf(&text, "slowest 2xx in a database outage: %.2f s (Telnyx waits 2 s)", slowestInOutage.Seconds())
	return text.String()
}
