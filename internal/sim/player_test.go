package sim_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
)

// receiver is a server that keeps what it is sent and answers with one status.
type receiver struct {
	twiliosim.Account

	mu     sync.Mutex
	bodies []string
}

func newReceiver(t *testing.T, status int) *receiver {
	t.Helper()
	r := &receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.bodies = append(r.bodies, string(body))
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	r.Account = twiliosim.Account{URL: server.URL, Token: "token"}
	return r
}

func (r *receiver) received() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.bodies)
}

func rush(p sim.Provider) []sim.Webhook {
	return sim.Timeline(p, sim.Rush([]sim.Site{queued, ringed}, monday, 1))
}

func TestPlayerDeliversEverything(t *testing.T) {
	for name, player := range map[string]sim.Player{
		"InOrder":          {},
		"Paced":            {Speed: 20000},
		"Shuffled":         {Shuffle: true, Repeat: 0.1},
		"PacedAndShuffled": {Speed: 20000, Shuffle: true, Repeat: 0.1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newReceiver(t, http.StatusNoContent)
			player.Provider, player.Senders = r, 1
			hooks := rush(r)
			var want []string
			for _, w := range hooks {
				want = append(want, string(w.Body()))
			}

			summary, err := player.Play(t.Context(), hooks)
			if err != nil {
				t.Fatal(err)
			}
			got := r.received()
			repeats := int(player.Repeat*float64(len(want)) + 0.5)
			if summary.Repeats != repeats || summary.Accepted != len(got) || len(got) != len(want)+repeats {
				t.Errorf("%d of %d received, summary %+v; want %d repeats", len(got), len(want), summary, repeats)
			}
			if inOrder := slices.Equal(got[:10], want[:10]); inOrder == player.Shuffle {
				t.Errorf("in order: %t", inOrder)
			}
			slices.Sort(got)
			slices.Sort(want)
			if !slices.Equal(slices.Compact(got), want) {
				t.Error("the webhooks received are not those of the timeline")
			}
		})
	}
}

func TestPlayerStopsAtARefusal(t *testing.T) {
	r := newReceiver(t, http.StatusForbidden)
	summary, err := sim.Player{Provider: r, Senders: 1}.Play(t.Context(), rush(r))
	refused, ok := errors.AsType[*sim.RefusedError](err)
	if !ok || refused.Status != http.StatusForbidden || !strings.Contains(err.Error(), "CALLVAULT_PUBLIC_URL") {
		t.Errorf("got %v; want a 403 with its cure", err)
	}
	if summary.Accepted != 0 || len(r.received()) != 1 {
		t.Errorf("sent %d, summary %+v; want it to stop at the first", len(r.received()), summary)
	}
}

func TestPlayerStopsWhenCancelled(t *testing.T) {
	r := newReceiver(t, http.StatusNoContent)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (sim.Player{Provider: r, Speed: 1}).Play(ctx, rush(r)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v; want cancellation", err)
	}
}

func TestStepsSendACallInParts(t *testing.T) {
	r := newReceiver(t, http.StatusNoContent)
	c := sim.Call{ID: "CA01", Queue: "North", Start: monday, Wait: time.Minute, Talk: time.Minute, Outcome: call.Answered}
	steps := sim.NewSteps(r, c)
	check := func(err error, want int) {
		t.Helper()
		if got := len(r.received()); err != nil || got != want {
			t.Fatalf("%d webhooks sent, error %v; want %d", got, err, want)
		}
	}
	check(steps.Until(t.Context(), c.WaitStart()), 2)
	check(steps.Through(t.Context(), "reservation.accepted"), 4)
	check(steps.Finish(t.Context()), 7)
	if steps.Through(t.Context(), "task.created") == nil {
		t.Error("a webhook was sent twice")
	}
}
