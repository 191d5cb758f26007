package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"callvault/internal/access/auth"
	"callvault/internal/platform/wake"
	"callvault/internal/practice"
)

// Who has the boards open. The stalled ones come on top of the thousand, and see
// every site so that their sockets fill quickly.
const (
	oneSiteBoards  = 940
	sixSiteBoards  = 50
	allSitesBoards = 10
	stalledBoards  = 10
)

// never stands for the delay of something that did not arrive.
const never = time.Hour

// window is the figures for one stretch of the traffic.
type window struct{ reply, socket time.Duration }

// boards takes its runs back to back from one process, since it takes longer to
// bring that many calls into progress than to measure them.
func (b *bench) boards(ctx context.Context) ([]line, error) {
	m, err := newBoardTraffic(time.Duration(b.runs) * 2 * b.length)
	if err != nil {
		return nil, err
	}
	var (
		windows    []window
		peak       float64
		inProgress int64
	)
	err = b.onEmpty(ctx, runConfig{name: "boards", contender: callvault, workers: b.workers, sites: boardSites}, func(s *target) error {
		if err := s.db.addFinishedCalls(ctx); err != nil {
			return err
		}
		if err := s.awaitRest(ctx); err != nil {
			return err
		}
		clients, err := newBoardClients(ctx, s.db)
		if err != nil {
			return err
		}
		if _, err := send(ctx, s.conns, m.before, 10*time.Minute, nil); err != nil {
			return err
		}
		if err := errors.Join(s.holds(ctx, len(m.before), 0), s.finished(ctx)); err != nil {
			return err
		}
		answered, err := sendBoardTraffic(ctx, s, m, clients)
		if err != nil {
			return err
		}
		windows, peak = m.windows(b.runs, answered, clients), s.peakMemory()
		return s.db.QueryRow(ctx, "SELECT count(*) FROM calls WHERE state IN ('waiting', 'talking')").Scan(&inProgress)
	})
	if err != nil {
		return nil, err
	}
	reply := median(windows, func(w window) time.Duration { return w.reply })
	socket := median(windows, func(w window) time.Duration { return w.socket })
	return []line{
		{
			measure: "1,000 events/s over 200 sites with 1,000 open boards: reply p99", result: millis(reply),
			beside: count(inProgress) + " calls in progress, " + count(finishedCalls) + " finished", target: "under 50 ms", verdict: judge(reply < 50*time.Millisecond),
		},
		{
			measure: "The same: webhook to socket p99", result: millis(socket),
			beside: fmt.Sprint(stalledBoards, " more boards that never read"), target: "under 250 ms", verdict: judge(socket < 250*time.Millisecond),
		},
		{measure: "The same: peak memory", result: megabytes(peak), target: "under 300 MB", verdict: judgeMemory(peak)},
	}, nil
}

// judgeMemory holds every row to the one figure that is promised.
func judgeMemory(peak float64) verdict {
	if peak == 0 {
		return ""
	}
	return judge(peak < 300e6)
}

func newBoardClients(ctx context.Context, db *database) ([]*boardClient, error) {
	var scopes []practice.Scope
	for i := range oneSiteBoards {
		scopes = append(scopes, sitesFrom(i%boardSites, 1))
	}
	for i := range sixSiteBoards {
		scopes = append(scopes, sitesFrom(i%(boardSites/usualSites)*usualSites, usualSites))
	}
	scopes = append(scopes, slices.Repeat([]practice.Scope{{All: true}}, allSitesBoards+stalledBoards)...)
	tokens, err := db.addTokens(ctx, auth.Staff, scopes...)
	clients := make([]*boardClient, len(scopes))
	for i, scope := range scopes {
		clients[i] = &boardClient{scope: scope, token: tokens[i], stalled: i >= len(scopes)-stalledBoards}
	}
	return clients, err
}

// sendBoardTraffic returns once every board has closed.
func sendBoardTraffic(ctx context.Context, s *target, m *boardTraffic, clients []*boardClient) (replies, error) {
	var watching sync.WaitGroup
	defer func() {
		for _, w := range clients {
			if w.conn != nil {
				_ = w.conn.Close() // This is what ends its watch.
			}
		}
		watching.Wait()
	}()
	var opening errgroup.Group
	opening.SetLimit(250)
	for _, w := range clients {
		opening.Go(func() error {
			err := w.open(ctx, s.address)
			if err == nil && !w.stalled {
				watching.Go(func() { w.watch(m) })
			}
			return err
		})
	}
	if err := opening.Wait(); err != nil {
		return nil, err
	}
	spentBefore, err := s.usage(ctx)
	if err != nil {
		return nil, err
	}
	answered, err := send(ctx, s.conns, m.during, never, steadyRate)
	if err = errors.Join(err, s.finished(ctx)); err != nil {
		return nil, err
	}
	spent, err := s.usage(ctx)
	if err != nil {
		return nil, err
	}
	log.Printf("boards       %s", spent.perEvent(spentBefore, len(answered)))
	wake.Pause(ctx, 2*time.Second) // for the last markers
	return answered, ctx.Err()
}

func (m *boardTraffic) windows(runs int, answered replies, clients []*boardClient) []window {
	delays := make([][]time.Duration, runs)
	for marker := range m.markers() {
		i := m.requestOf(marker)
		for _, w := range clients {
			if w.stalled || !w.scope.Allows(int32(m.siteOf(marker)+1)) {
				continue
			}
			delay := never
			if at, ok := w.seen[marker]; ok {
				delay = at.Sub(answered[i].due)
			}
			delays[i*runs/len(answered)] = append(delays[i*runs/len(answered)], delay)
		}
	}
	windows := make([]window, runs)
	for run := range windows {
		part := answered[run*len(answered)/runs : (run+1)*len(answered)/runs]
		windows[run] = window{reply: part.p99(), socket: percentile(delays[run], 99)}
		log.Printf("boards-%d     reply p99 %s; to socket p50 %s, p99 %s, of %d arrivals",
			run+1, millis(part.p99()), millis(percentile(delays[run], 50)), millis(windows[run].socket), len(delays[run]))
	}
	return windows
}
