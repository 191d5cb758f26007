package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// reportLoops is more people than Callvault has connections for pages.
const reportLoops = 8

// fullIngest sets ingest on the filled database beside an empty one, and then beside heavy reports.
func (b *bench) fullIngest(ctx context.Context) ([]line, error) {
	db, err := b.fullDatabase(ctx)
	if err != nil {
		return nil, err
	}
	var empty, full, disturbed []throughput
	for run := range b.runs {
		// Calls that this database has never seen, so that their pages are not in its cache.
		requests, err := b.fullSpeedTraffic(fullSites, uint64(time.Now().UnixNano()))
		if err != nil {
			return nil, err
		}
		first, second := requests[:len(requests)/2+warmUp/2], requests[len(requests)/2+warmUp/2:]
		if len(second) <= warmUp {
			return nil, errors.New("-length is too short for this row")
		}
		set := b.usualRun("empty", run, fullSites)
		if err := b.onEmpty(ctx, set, func(s *target) error { return b.addRecorded(ctx, s, set.name, first, &empty) }); err != nil {
			return nil, err
		}
		name := fmt.Sprint("full-", run+1)
		if err := b.onFull(ctx, name, func(s *target, _ *reader) error { return b.addRecorded(ctx, s, name, first, &full) }); err != nil {
			return nil, err
		}
		name = fmt.Sprint("reports-", run+1)
		err = b.onFull(ctx, name, func(s *target, r *reader) error {
			report := func(ctx context.Context, loop int) error {
				_, err := r.get(ctx, []string{"/api/v1/report", "/api/v1/calls.csv"}[loop%2])
				return err
			}
			_, err := alongside(ctx, reportLoops, report, func() error { return b.addRecorded(ctx, s, name, second, &disturbed) })
			return err
		})
		if err != nil {
			return nil, err
		}
		// This run's pages must not be written out during the next, on the other cluster.
		if _, err := db.Exec(ctx, "CHECKPOINT"); err != nil {
			return nil, err
		}
	}
	return []line{
		compare(count(b.calls)+" calls stored: POST to record, per second", "empty", full, empty, 0.9),
		notStarved(fmt.Sprintf("The same, beside %d loops of a year's report or export", reportLoops), disturbed, full),
	}, nil
}

// notStarved asks for what the busiest row needs: a thousand events a second.
func notStarved(measure string, disturbed, alone []throughput) line {
	ours, usual := medianThroughput(disturbed), medianThroughput(alone)
	return line{
		measure: measure, result: fmt.Sprintf("%v (%.2fx)", ours, ours.perSecond/usual.perSecond), beside: "alone: " + usual.String(),
		target: "not starved: 1,000/s", verdict: judge(ours.perSecond >= eventsPerSecond),
	}
}
