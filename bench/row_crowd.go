package main

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"callvault/internal/platform/wake"
	"callvault/internal/vault"
)

// unfinishedRun is one run past the limit of requests in flight.
type unfinishedRun struct {
	p99  time.Duration
	peak float64
}

// unfinishedRequests takes every slot twice over with requests that stop a byte short of
// the largest body allowed, and then times ordinary webhooks.
func (b *bench) unfinishedRequests(ctx context.Context) ([]line, error) {
	requests, err := traffic(usualSites, 1000, 1)
	if err != nil {
		return nil, err
	}
	var runs []unfinishedRun
	for run := range b.runs {
		set := b.usualRun("crowd", run, usualSites)
		err := b.onEmpty(ctx, set, func(s *target) error {
			answered, err := sendBesideUnfinished(ctx, s, requests)
			if err != nil {
				return err
			}
			runs = append(runs, unfinishedRun{answered.p99(), s.peakMemory()})
			log.Printf("%-12s reply p99 %s, peak %s", set.name, millis(answered.p99()), megabytes(s.peakMemory()))
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	p99 := median(runs, func(c unfinishedRun) time.Duration { return c.p99 })
	peak := median(runs, func(c unfinishedRun) float64 { return c.peak })
	l := line{
		measure: fmt.Sprintf("%s unfinished requests, twice the limit: reply p99 and peak memory", count(2*(vault.SmallSlots+vault.LargeSlots))),
		result:  millis(p99) + ", " + megabytes(peak), target: "under 50 ms and 300 MB", verdict: judgeMemory(peak),
	}
	if p99 >= 50*time.Millisecond {
		l.verdict = missed
	}
	return []line{l}, nil
}

func sendBesideUnfinished(ctx context.Context, s *target, requests []request) (replies, error) {
	for size, slots := range map[int]int{vault.SmallBody: vault.SmallSlots, vault.MaxBody: vault.LargeSlots} {
		conns, err := dial(s.address, 2*slots)
		if err != nil {
			return nil, err
		}
		defer closeAll(conns)
		unfinished := fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: %d\r\n\r\n%s", hookPath, size, strings.Repeat("a", size-1))
		for _, c := range conns {
			// One that is refused may be cut off, or never read, in mid-write.
			_ = c.conn.SetWriteDeadline(time.Now().Add(50 * time.Millisecond))
			_, _ = c.conn.Write(unfinished)
		}
	}
	wake.Pause(ctx, 500*time.Millisecond) // for the server to read them all
	return send(ctx, s.conns, requests, 2*time.Second, steadyRate)
}
