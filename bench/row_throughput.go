package main

import (
	"context"
	"fmt"
	"slices"
)

func (b *bench) acknowledged(ctx context.Context) ([]line, error) {
	ours, theirs, err := b.sideBySide(ctx, "ack", oneInsert, 0)
	if err != nil {
		return nil, err
	}
	l := compare("Acknowledged per second, workers off", "one INSERT", ours, theirs, 2)
	l.target += ", p99 no worse"
	if l.verdict == met {
		l.verdict = judge(medianThroughput(ours).p99 <= medianThroughput(theirs).p99)
	}
	return []line{l}, nil
}

func (b *bench) recorded(ctx context.Context) ([]line, error) {
	ours, theirs, err := b.sideBySide(ctx, "record", riverQueue, b.workers)
	if err != nil {
		return nil, err
	}
	return []line{compare("Signed POST to committed call record, per second", "River", ours, theirs, 4)}, nil
}

// sideBySide sends the same events to Callvault and a baseline. They take turns, and take
// turns to go first, so that a drift in the machine falls on both.
func (b *bench) sideBySide(ctx context.Context, name, baseline string, workers int) (ours, theirs []throughput, err error) {
	requests, err := b.fullSpeedTraffic(usualSites, 1)
	if err != nil {
		return nil, nil, err
	}
	turns := slices.DeleteFunc([]string{callvault, baseline}, func(c string) bool { return !slices.Contains(b.contenders, c) })
	results := map[string][]throughput{}
	for run := range b.runs {
		for _, contender := range turns {
			set := runConfig{name: fmt.Sprint(name, "-", run+1), contender: contender, workers: workers, sites: usualSites}
			err := b.onEmpty(ctx, set, func(s *target) error {
				result, err := b.measureThroughput(ctx, s, set.name, requests, workers > 0)
				results[contender] = append(results[contender], result)
				return err
			})
			if err != nil {
				return nil, nil, err
			}
		}
		slices.Reverse(turns)
	}
	return results[callvault], results[baseline], nil
}

func compare(measure, baseline string, ours, theirs []throughput, times float64) line {
	l := line{measure: measure, target: fmt.Sprintf("%gx %s", times, baseline)}
	if len(ours) > 0 {
		l.result = medianThroughput(ours).String()
	}
	if len(theirs) > 0 {
		l.beside = fmt.Sprintf("%s: %v", baseline, medianThroughput(theirs))
	}
	if len(ours) > 0 && len(theirs) > 0 {
		ratio := medianThroughput(ours).perSecond / medianThroughput(theirs).perSecond
		l.result += fmt.Sprintf(" (%.2fx)", ratio)
		l.verdict = judge(ratio >= times)
	}
	return l
}
