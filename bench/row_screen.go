package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/chromedp/chromedp"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/platform/wake"
	"callvault/internal/practice"
	"callvault/internal/sim"
)

// rushSpeed shortens the gaps between webhooks, which only makes them harder to keep up with.
const rushSpeed = 20

//go:embed screen.js
var screenScript string

// shownTimes is when callers came and left, in Unix milliseconds by their last four digits.
type shownTimes struct {
	Came map[string]int64 `json:"came"`
	Left map[string]int64 `json:"left"`
}

func (b *bench) screen(ctx context.Context) ([]line, error) {
	tab, closeBrowser, err := openBrowser(ctx)
	if err != nil {
		return nil, err
	}
	defer closeBrowser()
	var runs [][]time.Duration
	for run := range b.runs {
		set := b.usualRun("screen", run, usualSites)
		err := b.onEmpty(ctx, set, func(s *target) error {
			delays, err := playRush(tab, s, uint64(run))
			log.Printf("%-12s p50 %s, p99 %s, of %d changes", set.name, millis(percentile(delays, 50)), millis(percentile(delays, 99)), len(delays))
			runs = append(runs, delays)
			return errors.Join(err, chromedp.Do(tab, chromedp.Navigate("about:blank")))
		})
		if err != nil {
			return nil, err
		}
	}
	p50, p99 := medianPercentile(runs, 50), medianPercentile(runs, 99)
	return []line{{
		measure: fmt.Sprintf("Forty calls in five minutes, played at %dx: webhook to screen p99", rushSpeed), result: millis(p99),
		beside: "p50: " + millis(p50), target: "under 100 ms", verdict: judge(p99 < 100*time.Millisecond),
	}}, nil
}

// playRush returns how long each caller took to come onto the board, and to leave it.
func playRush(tab context.Context, s *target, seed uint64) ([]time.Duration, error) {
	const email, password = "desk@example.org", "a password for the benchmark"
	closeAll(s.conns) // They open again when used. Signing in can take longer than the server waits for a first request.
	err := s.db.edit(tab, func(data *app.Data) error {
		return data.Accounts.AddUser(tab, email, password, auth.Staff, practice.Scope{All: true})
	})
	if err != nil {
		return nil, err
	}
	if err := openBoard(tab, s.address, email, password); err != nil {
		return nil, err
	}
	if err := chromedp.Do(tab, chromedp.Evaluate[chromedp.Void](screenScript)); err != nil {
		return nil, err
	}

	calls := rush(seed)
	hooks := sim.Timeline(account, calls)
	lastWait := slices.MaxFunc(calls, func(a, b sim.Call) int { return a.WaitEnd().Compare(b.WaitEnd()) }).WaitEnd()
	hooks = slices.DeleteFunc(hooks, func(w sim.Webhook) bool { return w.At.After(lastWait) })
	requests, err := sign(account, hooks)
	if err != nil {
		return nil, err
	}
	after := func(t time.Time) time.Duration { return t.Sub(hooks[0].At) / rushSpeed }
	answered, err := send(tab, s.conns, requests, never, func(i int) time.Duration { return after(hooks[i].At) })
	if err != nil {
		return nil, err
	}
	wake.Pause(tab, time.Second) // for the last change
	seen, err := chromedp.Run(tab, chromedp.Evaluate[shownTimes]("shownTimes"))
	if err != nil {
		return nil, err
	}

	delay := func(reported time.Time, shownMilli int64) time.Duration {
		if shownMilli == 0 {
			return never
		}
		return time.UnixMilli(shownMilli).Sub(answered[0].due.Add(after(reported)))
	}
	var delays []time.Duration
	for _, c := range calls {
		if digits := c.Patient[len(c.Patient)-4:]; c.Outcome != call.Menu {
			delays = append(delays, delay(c.WaitStart(), seen.Came[digits]), delay(c.WaitEnd(), seen.Left[digits]))
		}
	}
	return delays, nil
}

// rush is forty calls that ended a little while ago, each with last digits of its own.
func rush(seed uint64) []sim.Call {
	sites := make([]sim.Site, usualSites)
	for i := range sites {
		sites[i] = simulatedSite(i)
	}
	calls := sim.Rush(sites, time.Now().Add(-15*time.Minute), seed)
	for i := range calls {
		calls[i].Patient = fmt.Sprintf("+131255501%02d", i)
	}
	return calls
}
