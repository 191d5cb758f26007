package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"
)

const (
	// warmUp is enough events to open every pool and prepare every statement.
	warmUp = 1000
	// fastest is the rate that traffic is prepared for. A faster contender ends its run early.
	fastest = 25_000
)

// sprint is one run at full speed.
type sprint struct {
	perSecond float64
	p99       time.Duration
}

func (b *bench) sprintTraffic(sites int, seed uint64) ([]request, error) {
	return traffic(sites, warmUp+int(b.length.Seconds()*fastest), seed)
}

// sprint sends for the length of a run. With toRecord, the clock runs on until
// the workers have finished every event.
func (b *bench) sprint(ctx context.Context, s *stage, name string, requests []request, toRecord bool) (sprint, error) {
	before, err := s.newestEvent(ctx)
	if err != nil {
		return sprint{}, err
	}
	lap := func(requests []request, limit time.Duration, held int) (replies, error) {
		answered, err := send(ctx, s.conns, requests, limit, nil)
		if err = errors.Join(err, answered.allAcknowledged()); err != nil || !toRecord {
			return answered, err
		}
		// An event that went to the spool is not pending until it reaches the database.
		if err := s.holds(ctx, held+len(answered), before); err != nil {
			return nil, err
		}
		return answered, s.finished(ctx)
	}
	if _, err := lap(requests[:warmUp], time.Minute, 0); err != nil {
		return sprint{}, err
	}
	began := time.Now()
	answered, err := lap(requests[warmUp:], b.length, warmUp)
	if err != nil {
		return sprint{}, err
	}
	took := time.Since(began)
	result := sprint{perSecond: float64(len(answered)) / took.Seconds(), p99: answered.p99()}
	log.Printf("%-12s %-9s %v (%d events in %.1f s)", name, s.contender, result, len(answered), took.Seconds())
	return result, s.holds(ctx, warmUp+len(answered), before)
}

func (s sprint) String() string {
	return fmt.Sprintf("%s/s, p99 %s", count(s.perSecond), millis(s.p99))
}

func medianSprint(runs []sprint) sprint {
	return sprint{
		perSecond: median(runs, func(s sprint) float64 { return s.perSecond }),
		p99:       median(runs, func(s sprint) time.Duration { return s.p99 }),
	}
}
