package main

import (
	"context"
	"fmt"
	"log"
	"time"
)

const readsPerRun, slowReadsPerRun = 20, 4

// read is one kind of page. Its nth request asks about other calls than the one before, where it can.
type read struct {
	name   string
	target time.Duration
	path   func(r *reader, n int) string
}

const usualTarget, followsWithin = 200 * time.Millisecond, 2 * time.Second

var pages = []read{
	{"board", usualTarget, func(*reader, int) string { return "/" }},
	{"history page with a week's figures", usualTarget, func(*reader, int) string { return "/calls" }},
	{"number search by the last four digits", usualTarget, func(_ *reader, n int) string { return fmt.Sprintf("/api/v1/calls?number=%04d", n*97%10000) }},
	{"status", usualTarget, func(*reader, int) string { return "/api/v1/status" }},
}

var reports = []read{
	{"a month's report by the API", usualTarget, func(r *reader, n int) string { return "/api/v1/report?" + r.days(30, n%11*30) }},
	{"report page for one site's month and the month before", 100 * time.Millisecond, func(r *reader, n int) string {
		return "/reports?site=" + slugOf(n%fullSites) + "&" + r.days(30, n%10*30)
	}},
	{"report page for every site's calendar month and the month before", 100 * time.Millisecond, func(r *reader, n int) string {
		return "/reports?month=" + r.lastDay.UTC().AddDate(0, 0, -(n%10)*31).Format("2006-01")
	}},
	{"report page for every site's 30 days and the 30 before", 100 * time.Millisecond, func(r *reader, n int) string { return "/reports?" + r.days(30, n%10*30) }},
	{"report page for every site's year", usualTarget, func(r *reader, n int) string { return "/reports?" + r.days(365, n%10) }},
	{"the year's call-back figures", usualTarget, func(r *reader, n int) string { return "/reports?view=callers&" + r.days(365, n%10) }},
	{"the year's table by month, which follows the page", followsWithin, func(r *reader, n int) string { return "/reports?part=months&" + r.days(365, n%10) }},
	{"30 days' different callers and those rung back, which follow the page", followsWithin, func(r *reader, n int) string {
		return "/reports?part=callers&" + r.days(30, n%10*30)
	}},
	{"the same for the year", followsWithin, func(r *reader, n int) string { return "/reports?part=callers&" + r.days(365, n%10) }},
}

// onFull does a run against a new process on the filled database.
func (b *bench) onFull(ctx context.Context, name string, run func(*target, *reader) error) error {
	db, err := b.fullDatabase(ctx)
	if err != nil {
		return err
	}
	return b.on(ctx, db, runConfig{name: name, contender: callvault, workers: b.workers}, func(s *target) error {
		if err := s.awaitRest(ctx); err != nil {
			return err
		}
		// Each start leaves a gap in the server's record, after which the last week's call-backs are counted again.
		if err := db.catchUpRollups(ctx); err != nil {
			return err
		}
		r, err := newReader(ctx, s)
		if err != nil {
			return err
		}
		return run(s, r)
	})
}

func (b *bench) reads(ctx context.Context) ([]line, error) { return b.timePages(ctx, "reads", pages) }

func (b *bench) reports(ctx context.Context) ([]line, error) {
	return b.timePages(ctx, "reports", reports)
}

func (b *bench) timePages(ctx context.Context, name string, pages []read) (lines []line, err error) {
	err = b.onFull(ctx, name, func(s *target, r *reader) error {
		for _, page := range pages {
			runs, perRun := make([][]time.Duration, b.runs), readsPerRun
			if page.target == followsWithin {
				perRun = slowReadsPerRun
			}
			before, err := s.usage(ctx)
			if err != nil {
				return err
			}
			for n := range b.runs * perRun {
				began := time.Now()
				if _, err := r.get(ctx, page.path(r, n)); err != nil {
					return err
				}
				runs[n/perRun] = append(runs[n/perRun], time.Since(began))
			}
			after, err := s.usage(ctx)
			if err != nil {
				return err
			}
			p50, p95 := medianPercentile(runs, 50), medianPercentile(runs, 95)
			log.Printf("%-12s %s: p50 %s, p95 %s; %s", name, page.name, millis(p50), millis(p95), after.perEvent(before, b.runs*perRun))
			lines = append(lines, line{
				measure: fmt.Sprintf("%s calls stored over %d sites: %s p95", count(b.calls), fullSites, page.name), result: millis(p95),
				beside: "p50: " + millis(p50), target: "under " + millis(page.target), verdict: judge(p95 < page.target),
			})
		}
		return nil
	})
	return lines, err
}
