package vault_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var start = time.Date(2026, 3, 3, 15, 0, 0, 0, time.UTC)

type fixture struct {
	*testing.T
	q        postgres.Querier
	sourceID int32
}

func setUp(t *testing.T) fixture {
	t.Parallel()
	return setUpOn(t, pgtest.Pool(t))
}

func setUpOn(t *testing.T, db postgres.Querier) fixture {
	f := fixture{T: t, q: db}
	var err error
	f.sourceID, err = ingestdb.New(f.q).SourceAdd(t.Context(), ingestdb.SourceAddParams{Name: "main", Provider: "twilio", CreatedAt: start})
	f.must(err)
	return f
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) event(key, body string) vault.Event {
	return vault.Event{Delivery: vault.Delivery{Method: "POST", URL: "/h", Body: []byte(body)}, SourceID: f.sourceID, Key: key, Origin: vault.Webhook, ReceivedAt: start}
}

func (f fixture) hold(n int) {
	f.Helper()
	events := make([]vault.Event, n)
	for i := range events {
		events[i] = f.event(fmt.Sprintf("e%04d", i), "body")
	}
	_, err := vault.Hold(f.Context(), f.q, events)
	f.must(err)
}

func (f fixture) take(lane vault.Lane, at time.Time) []vault.Claim {
	f.Helper()
	claims, err := vault.Take(f.Context(), f.q, lane, at)
	f.must(err)
	return claims
}

func (f fixture) entries() []vault.Entry {
	f.Helper()
	entries, _, err := vault.List(f.Context(), f.q, vault.Listing{Limit: 1000})
	f.must(err)
	return entries
}

func TestHoldKeepsTheFirstBodyByteForByte(t *testing.T) {
	f := setUp(t)
	const raw = "\x00\xff{\"a\": 1, \"a\": \"\\u0000\"}\r\n"
	awkwardKey := strings.Repeat("k", 5000) + "\x00"
	isNew, err := vault.Hold(t.Context(), f.q, []vault.Event{f.event(awkwardKey, raw), f.event(awkwardKey, "second"), f.event("empty", "")})
	f.must(err)
	again, err := vault.Hold(t.Context(), f.q, []vault.Event{f.event(awkwardKey, "third")})
	f.must(err)
	if !slices.Equal(append(isNew, again...), []bool{true, false, true, false}) {
		t.Errorf("new = %v then %v", isNew, again)
	}
	entry := f.entries()[0]
	stored, err := vault.Get(t.Context(), f.q, entry.ID)
	f.must(err)
	if entry.Deliveries != 3 || string(stored.Body) != raw {
		t.Errorf("%d deliveries of %q", entry.Deliveries, stored.Body)
	}
}

func TestWritersWithKeysInCommonDoNotDeadlock(t *testing.T) {
	f := setUp(t)
	var writers sync.WaitGroup
	for w := range 4 {
		events := make([]vault.Event, 300)
		for i := range events {
			events[i] = f.event(fmt.Sprint(i), "body")
		}
		if w%2 == 0 {
			slices.Reverse(events)
		}
		writers.Go(func() {
			for range 5 {
				if _, err := vault.Hold(t.Context(), f.q, events); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	entries := f.entries()
	if len(entries) != 300 || slices.ContainsFunc(entries, func(e vault.Entry) bool { return e.Deliveries != 20 }) {
		t.Errorf("want 300 events delivered 20 times each, got %d", len(entries))
	}
}

func TestNoTwoWorkersClaimOneEvent(t *testing.T) {
	f := setUp(t)
	f.hold(4 * vault.ClaimEvents)
	var workers sync.WaitGroup
	claimed := make([][]vault.Claim, 4)
	for w := range claimed {
		workers.Go(func() {
			var err error
			if claimed[w], err = vault.Take(t.Context(), f.q, vault.Live, start); err != nil {
				t.Error(err)
			}
		})
	}
	workers.Wait()
	ids := map[int64]bool{}
	for _, c := range slices.Concat(claimed...) {
		ids[c.ID] = true
	}
	if total := len(slices.Concat(claimed...)); total != 4*vault.ClaimEvents || len(ids) != total {
		t.Errorf("%d claims of %d events", total, len(ids))
	}
}

func TestAWorkerPastItsLeaseCannotFinish(t *testing.T) {
	f := setUp(t)
	f.hold(1)
	slow := f.take(vault.Live, start)
	if early := f.take(vault.Live, start.Add(vault.Lease-time.Second)); len(early) != 0 {
		t.Fatal("claimed twice within the lease")
	}
	next := f.take(vault.Live, start.Add(vault.Lease))
	late, err := vault.Finish(t.Context(), f.q, slow)
	f.must(err)
	inTime, err := vault.Finish(t.Context(), f.q, next)
	f.must(err)
	if e := f.entries()[0]; len(late) != 0 || len(inTime) != 1 || e.State != vault.Done || e.Attempts != 2 {
		t.Errorf("late finished %v, in time %v, leaving %+v", late, inTime, e)
	}
}

func TestFifthFailureParksAndReplayRevives(t *testing.T) {
	f := setUp(t)
	f.hold(1)
	now := start
	for _, pause := range []int{1, 2, 4, 8, 1000} {
		_, err := vault.Fail(t.Context(), f.q, f.take(vault.Live, now)[0], errors.New("bad \x00\xff byte"), now)
		f.must(err)
		now = now.Add(time.Duration(pause) * time.Second)
		if len(f.take(vault.Live, now.Add(-time.Millisecond))) != 0 {
			t.Fatalf("tried again sooner than %d s", pause)
		}
	}
	if e := f.entries()[0]; e.State != vault.Dead || e.Attempts != 5 || e.LastError != "bad  \uFFFD byte" {
		t.Fatalf("got %+v", e)
	}
	n, err := vault.Replay{DeadOnly: true}.Queue(t.Context(), f.q, now)
	f.must(err)
	if claims := f.take(vault.Bulk, now); n != 1 || len(claims) != 1 || claims[0].Attempt != 1 {
		t.Errorf("replayed %d, claimed %+v", n, claims)
	}
}

func TestReleaseCostsNoAttempt(t *testing.T) {
	f := setUp(t)
	f.hold(1)
	for range 10 {
		f.must(vault.Release(t.Context(), f.q, f.take(vault.Live, start), start))
	}
	if claims := f.take(vault.Live, start); claims[0].Attempt != 1 {
		t.Errorf("attempt %d", claims[0].Attempt)
	}
}

func TestEventsThatOutlivedTwoWorkersGoAlone(t *testing.T) {
	f := setUp(t)
	f.hold(3)
	var sizes []int
	for crash := range 3 {
		sizes = append(sizes, len(f.take(vault.Live, start.Add(time.Duration(crash)*vault.Lease))))
	}
	if !slices.Equal(sizes, []int{3, 3, 1}) {
		t.Errorf("batches of %v", sizes)
	}
}
