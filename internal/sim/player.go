package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// Player sends a timeline of webhooks to a server.
type Player struct {
	Provider Provider
	Speed    float64 // 1 is real time; 0 is as fast as the server answers
	Shuffle  bool    // any order at speed 0; otherwise each webhook is up to 5 s late
	Repeat   float64 // the share of webhooks, 0 to 1, that are delivered twice
	Seed     uint64
	Senders  int // requests in flight at most; 0 means 32
}

// Summary says how a server took a timeline.
type Summary struct {
	Accepted int // deliveries answered 2xx
	Repeats  int // how many of those were second copies
	Elapsed  time.Duration

	P50, P99, Slowest time.Duration // reply times
}

func (s Summary) String() string {
	const grain = 100 * time.Microsecond
	return fmt.Sprintf("%d webhooks accepted (%d of them repeats) in %s; replies took %s (median), %s (p99), %s (slowest)",
		s.Accepted, s.Repeats, s.Elapsed.Round(time.Millisecond), s.P50.Round(grain), s.P99.Round(grain), s.Slowest.Round(grain))
}

// lateness bounds how long a paced Player holds back a shuffled or repeated webhook.
const lateness = 5 * time.Second

type delivery struct {
	hook   Webhook
	after  time.Duration // from the start of play
	repeat bool
}

// Play sends hooks, which must be in order of time, starting now. It stops at
// the first failure, and the summary then covers what was accepted before it.
func (p Player) Play(ctx context.Context, hooks []Webhook) (Summary, error) {
	var (
		mu      sync.Mutex
		summary Summary
		replies []time.Duration
	)
	plan := p.plan(hooks)
	group, playing := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(p.Senders, senders))
	start := time.Now()
	for _, d := range plan {
		if !sleep(playing, time.Until(start.Add(d.after))) {
			break
		}
		group.Go(func() error {
			sent := time.Now()
			if err := Send(playing, p.Provider, d.hook); err != nil {
				return err
			}
			took := time.Since(sent)
			mu.Lock()
			defer mu.Unlock()
			replies = append(replies, took)
			if d.repeat {
				summary.Repeats++
			}
			return nil
		})
	}
	err := cmp.Or(group.Wait(), ctx.Err())

	summary.Accepted, summary.Elapsed = len(replies), time.Since(start)
	if n := len(replies); n > 0 {
		slices.Sort(replies)
		summary.P50, summary.P99, summary.Slowest = replies[n/2], replies[n*99/100], replies[n-1]
	}
	if err != nil {
		return summary, fmt.Errorf("stopped after %d of %d webhooks: %w", summary.Accepted, len(plan), err)
	}
	return summary, nil
}

// Duration is about how long Play takes over hooks: zero at speed 0.
func (p Player) Duration(hooks []Webhook) time.Duration {
	if len(hooks) == 0 {
		return 0
	}
	return p.scale(hooks[len(hooks)-1].At.Sub(hooks[0].At))
}

func (p Player) scale(d time.Duration) time.Duration {
	if p.Speed == 0 {
		return 0
	}
	return time.Duration(float64(d) / p.Speed)
}

func (p Player) plan(hooks []Webhook) []delivery {
	rng := newRand(p.Seed, "player")
	twice := make([]bool, len(hooks))
	repeats := min(int(math.Round(p.Repeat*float64(len(hooks)))), len(hooks))
	for _, i := range rng.Perm(len(hooks))[:repeats] {
		twice[i] = true
	}

	window := min(lateness, p.Duration(hooks))
	plan := make([]delivery, 0, len(hooks)+repeats)
	for i, w := range hooks {
		d := delivery{hook: w, after: p.scale(w.At.Sub(hooks[0].At))}
		if p.Shuffle {
			d.after += upTo(rng, window)
		}
		plan = append(plan, d)
		if twice[i] {
			plan = append(plan, delivery{hook: w, after: d.after + upTo(rng, window), repeat: true})
		}
	}
	if p.Shuffle {
		// The sort below is stable, so this decides every tie: at speed 0, everything.
		rng.Shuffle(len(plan), func(i, j int) { plan[i], plan[j] = plan[j], plan[i] })
	}
	slices.SortStableFunc(plan, func(a, b delivery) int { return cmp.Compare(a.after, b.after) })
	return plan
}

func upTo(rng *rand.Rand, d time.Duration) time.Duration {
	return time.Duration(rng.Float64() * float64(d))
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	return ctx.Err() == nil
}
