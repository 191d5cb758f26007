package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"callvault/internal/sim/twiliosim"
)

const floodConnections = 1000

// flood sets ingest beside many connections that send nothing but bad signatures.
func (b *bench) flood(ctx context.Context) ([]line, error) {
	requests, err := b.fullSpeedTraffic(usualSites, 1)
	if err != nil {
		return nil, err
	}
	forged, err := sign(twiliosim.Account{URL: account.URL, Token: "not the token"}, webhooksOf(usualSites, 100, 2)[:1])
	if err != nil {
		return nil, err
	}
	var alone, flooded []throughput
	var floodRates []float64
	for run := range b.runs {
		set := b.usualRun("flood", run, usualSites)
		err := b.onEmpty(ctx, set, func(s *target) error { return b.addRecorded(ctx, s, "no flood", requests, &alone) })
		if err != nil {
			return nil, err
		}
		err = b.onEmpty(ctx, set, func(s *target) error {
			conns, err := dial(s.address, floodConnections)
			if err != nil {
				return err
			}
			defer closeAll(conns)
			forge := func(_ context.Context, i int) error { return conns[i].expect(forged[0], http.StatusForbidden) }
			rate, err := alongside(ctx, len(conns), forge, func() error { return b.addRecorded(ctx, s, set.name, requests, &flooded) })
			floodRates = append(floodRates, rate)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	measure := fmt.Sprintf("POST to record, beside bad signatures on %s connections (%s/s)", count(floodConnections), count(percentile(floodRates, 50)))
	return []line{compare(measure, "alone", flooded, alone, 0.6)}, nil
}

// alongside repeats some other load in so many loops for as long as work takes, and returns how many were done a second.
func alongside(ctx context.Context, loops int, load func(ctx context.Context, loop int) error, work func() error) (float64, error) {
	ctx, stop := context.WithTimeout(ctx, 10*time.Minute)
	defer stop()
	var (
		running errgroup.Group
		done    atomic.Int64
	)
	began := time.Now()
	for loop := range loops {
		running.Go(func() error {
			for ctx.Err() == nil {
				if err := load(ctx, loop); err != nil && !errors.Is(err, context.Canceled) {
					return err
				}
				done.Add(1)
			}
			return nil
		})
	}
	err := work()
	rate := float64(done.Load()) / time.Since(began).Seconds()
	stop()
	return rate, errors.Join(err, running.Wait())
}
