package main

import (
	"context"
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

// throughput is one run at full speed.
type throughput struct {
	perSecond float64
	p99       time.Duration
}

func (b *bench) fullSpeedTraffic(sites int, seed uint64) ([]request, error) {
	return traffic(sites, warmUp+int(b.length.Seconds()*fastest), seed)
}

// measureThroughput sends for the length of a run. With toRecord, the clock runs on until
// the workers have finished every event.
func (b *bench) measureThroughput(ctx context.Context, s *target, name string, requests []request, toRecord bool) (throughput, error) {
	before, err := s.newestEvent(ctx)
	if err != nil {
		return throughput{}, err
	}
	lap := func(requests []request, limit time.Duration, held int) (replies, error) {
		answered, err := send(ctx, s.conns, requests, limit, nil)
		if err != nil || !toRecord {
			return answered, err
		}
		// An event that went to the spool is not pending until it reaches the database.
		if err := s.holds(ctx, held+len(answered), before); err != nil {
			return nil, err
		}
		return answered, s.finished(ctx)
	}
	if _, err := lap(requests[:warmUp], time.Minute, 0); err != nil {
		return throughput{}, err
	}
	spentBefore, err := s.usage(ctx)
	if err != nil {
		return throughput{}, err
	}
	began := time.Now()
	answered, err := lap(requests[warmUp:], b.length, warmUp)
	if err != nil {
		return throughput{}, err
	}
	took := time.Since(began)
	result := throughput{perSecond: float64(len(answered)) / took.Seconds(), p99: answered.p99()}
	spent, err := s.usage(ctx)
	if err != nil {
		return throughput{}, err
	}
	log.Printf("%-12s %-9s %v (%d events in %.1f s; %s)", name, s.contender, result, len(answered), took.Seconds(), spent.perEvent(spentBefore, len(answered)))
	return result, s.holds(ctx, warmUp+len(answered), before)
}

// addRecorded measures to the committed record, and adds the result to those of other runs.
func (b *bench) addRecorded(ctx context.Context, s *target, name string, requests []request, results *[]throughput) error {
	result, err := b.measureThroughput(ctx, s, name, requests, true)
	*results = append(*results, result)
	return err
}

func (s throughput) String() string {
	return fmt.Sprintf("%s/s, p99 %s", count(s.perSecond), millis(s.p99))
}

func medianThroughput(runs []throughput) throughput {
	return throughput{
		perSecond: median(runs, func(s throughput) float64 { return s.perSecond }),
		p99:       median(runs, func(s throughput) time.Duration { return s.p99 }),
	}
}
