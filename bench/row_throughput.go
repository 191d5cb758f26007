package main

import (
	"context"
	"fmt"
	"slices"
)

func (b *bench) acknowledged(ctx context.Context) ([]line, error) {
	ours, theirs, err := b.race(ctx, "ack", oneInsert, 0)
	if err != nil {
		return nil, err
	}
	l := compare("Acknowledged per second, workers off", "one INSERT", ours, theirs, 1.5)
	l.target += ", p99 no worse"
	if l.verdict == met {
		l.verdict = judge(medianSprint(ours).p99 <= medianSprint(theirs).p99)
	}
	return []line{l}, nil
}

func (b *bench) recorded(ctx context.Context) ([]line, error) {
	ours, theirs, err := b.race(ctx, "record", riverQueue, b.workers)
	if err != nil {
		return nil, err
	}
	return []line{compare("Signed POST to committed call record, per second", "River", ours, theirs, 2)}, nil
}

// race sends the same events to Callvault and a rival. They take turns, and take
// turns to go first, so that a drift in the machine falls on both.
func (b *bench) race(ctx context.Context, name, rival string, workers int) (ours, theirs []sprint, err error) {
	requests, err := b.sprintTraffic(usualSites, 1)
	if err != nil {
		return nil, nil, err
	}
	turns := slices.DeleteFunc([]string{callvault, rival}, func(c string) bool { return !slices.Contains(b.contenders, c) })
	results := map[string][]sprint{}
	for run := range b.runs {
		for _, contender := range turns {
			set := setting{name: fmt.Sprint(name, "-", run+1), contender: contender, workers: workers, sites: usualSites}
			err := b.onEmpty(ctx, set, func(s *stage) error {
				result, err := b.sprint(ctx, s, set.name, requests, workers > 0)
				results[contender] = append(results[contender], result)
				return err
			})
			if err != nil {
				return nil, nil, err
			}
		}
		slices.Reverse(turns)
	}
	return results[callvault], results[rival], nil
}

func compare(measure, rival string, ours, theirs []sprint, times float64) line {
	l := line{measure: measure, target: fmt.Sprintf("%gx %s", times, rival)}
	if len(ours) > 0 {
		l.result = medianSprint(ours).String()
	}
	if len(theirs) > 0 {
		l.beside = fmt.Sprintf("%s: %v", rival, medianSprint(theirs))
	}
	if len(ours) > 0 && len(theirs) > 0 {
		ratio := medianSprint(ours).perSecond / medianSprint(theirs).perSecond
		l.result += fmt.Sprintf(" (%.2fx)", ratio)
		l.verdict = judge(ratio >= times)
	}
	return l
}
