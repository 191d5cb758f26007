package main

import (
	"context"
	"fmt"
	"log"
	"time"
)

const readsPerRun = 20

// read is one kind of page. Its nth request asks about other calls than the one before, where it can.
type read struct {
	name string
	path func(r *reader, n int) string
}

var pages = []read{
	{"board", func(*reader, int) string { return "/" }},
	{"history page with a week's figures", func(*reader, int) string { return "/calls" }},
	{"number search by the last four digits", func(_ *reader, n int) string { return fmt.Sprintf("/api/v1/calls?number=%04d", n*97%10000) }},
	{"a month's report by the API", func(r *reader, n int) string { return "/api/v1/report?" + r.days(30, n%11*30) }},
	{"report page for one site's month and the month before", func(r *reader, n int) string {
		return "/reports?site=" + slugOf(n%fullSites) + "&" + r.days(30, n%10*30)
	}},
	{"report page for every site's month and the month before", func(r *reader, n int) string { return "/reports?" + r.days(30, n%10*30) }},
	{"status", func(*reader, int) string { return "/api/v1/status" }},
}

// onFull does a run against a new process on the filled database.
func (b *bench) onFull(ctx context.Context, name string, run func(*target, *reader) error) error {
	db, err := b.fullDatabase(ctx)
	if err != nil {
		return err
	}
	return b.on(ctx, db, runConfig{name: name, contender: callvault, workers: b.workers}, func(s *target) error {
		r, err := newReader(ctx, s)
		if err != nil {
			return err
		}
		return run(s, r)
	})
}

func (b *bench) reads(ctx context.Context) (lines []line, err error) {
	err = b.onFull(ctx, "reads", func(_ *target, r *reader) error {
		for _, page := range pages {
			runs := make([][]time.Duration, b.runs)
			for n := range b.runs * readsPerRun {
				began := time.Now()
				if _, err := r.get(ctx, page.path(r, n)); err != nil {
					return err
				}
				runs[n/readsPerRun] = append(runs[n/readsPerRun], time.Since(began))
			}
			p50, p95 := medianPercentile(runs, 50), medianPercentile(runs, 95)
			log.Printf("reads        %s: p50 %s, p95 %s", page.name, millis(p50), millis(p95))
			lines = append(lines, line{
				measure: fmt.Sprintf("%s calls stored over %d sites: %s p95", count(b.calls), fullSites, page.name), result: millis(p95),
				beside: "p50: " + millis(p50), target: "under 200 ms", verdict: judge(p95 < 200*time.Millisecond),
			})
		}
		return nil
	})
	return lines, err
}
