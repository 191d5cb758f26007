package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const connections = 64

// reply is what became of one request.
type reply struct {
	due    time.Time
	took   time.Duration // since it was due
	status int
}

// replies are in the order of their requests.
type replies []reply

// send shares requests among the connections until they run out or limit passes, and fails if any is not acknowledged.
// With no schedule, each connection sends again as soon as it is answered.
// With one, a reply is timed from when its request was due and not from when a
// connection came free, so a stall counts against everything that it holds up.
func send(ctx context.Context, conns []*connection, requests []request, limit time.Duration, schedule func(i int) time.Duration) (replies, error) {
	all := make(replies, len(requests))
	var taken atomic.Int64
	senders, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	for _, c := range conns {
		senders.Go(func() (err error) {
			for time.Since(began) < limit && ctx.Err() == nil {
				i := int(taken.Add(1)) - 1
				if i >= len(requests) {
					break
				}
				r := &all[i]
				if r.due = time.Now(); schedule != nil {
					r.due = began.Add(schedule(i))
					time.Sleep(time.Until(r.due))
				}
				if r.status, err = c.send(requests[i]); err != nil {
					return fmt.Errorf("send a webhook: %w", err)
				}
				if r.took = time.Since(r.due); r.status/100 != 2 {
					return fmt.Errorf("a webhook was answered %d", r.status)
				}
			}
			return ctx.Err()
		})
	}
	err := senders.Wait()
	return all[:min(int(taken.Load()), len(all))], err
}

// steadyRate is the schedule of eventsPerSecond.
func steadyRate(i int) time.Duration { return time.Duration(i) * time.Second / eventsPerSecond }

func (rs replies) p99() time.Duration {
	took := make([]time.Duration, len(rs))
	for i, r := range rs {
		took[i] = r.took
	}
	return percentile(took, 99)
}
