package board

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"callvault/internal/insight/report"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
)

// fakeCalls stands in for the database and counts what the board asks of it.
type fakeCalls struct {
	mu sync.Mutex
	fakeState
}

type fakeState struct {
	present                      map[int32]report.SiteLive
	down                         bool
	todayTakes                   time.Duration
	liveReads, todayReads, beats int
	detailReads                  int
}

func (f *fakeCalls) edit(change func(*fakeState)) fakeState {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(&f.fakeState)
	return f.fakeState
}

func (f *fakeCalls) state() fakeState { return f.edit(func(*fakeState) {}) }

func (f *fakeCalls) Live(context.Context) (map[int32]report.SiteLive, error) {
	s := f.edit(func(s *fakeState) { s.liveReads++ })
	if s.down {
		return nil, errors.New("the database is away")
	}
	return s.present, nil
}

func (f *fakeCalls) Today(context.Context, []practice.Site) (map[int32]report.Day, error) {
	time.Sleep(f.edit(func(s *fakeState) { s.todayReads++ }).todayTakes)
	return map[int32]report.Day{}, nil
}

func (f *fakeCalls) Talks(context.Context, []practice.Site) (map[int32][]report.Talk, error) {
	f.edit(func(s *fakeState) { s.detailReads++ })
	return map[int32][]report.Talk{}, nil
}

func (f *fakeCalls) QueuesToday(context.Context, []practice.Site) (map[int32]map[string]report.QueueDay, error) {
	f.edit(func(s *fakeState) { s.detailReads++ })
	return map[int32]map[string]report.QueueDay{}, nil
}

// onBoard runs a test against a two-site board, in simulated time.
func onBoard(t *testing.T, test func(*testing.T, *Board, *fakeCalls)) {
	synctest.Test(t, func(t *testing.T) {
		calls := &fakeCalls{fakeState: fakeState{present: map[int32]report.SiteLive{1: covered(), 2: covered()}}}
		b := New(Deps{
			Directory: new(practice.Cache).Current,
			Calls:     calls,
			Sites:     func() []practice.Site { return []practice.Site{testSite(1, "always"), testSite(2, "always")} },
			Verdict:   func() trust.Verdict { return trust.Verdict{} },
			Beat:      func() { calls.edit(func(s *fakeState) { s.beats++ }) },
			Now:       time.Now,
			Log:       slog.New(slog.DiscardHandler),
		})
		var running sync.WaitGroup
		running.Go(func() { b.Run(t.Context(), nil) })
		t.Cleanup(running.Wait)
		test(t, b, calls)
	})
}

func watch(t *testing.T, b *Board, a Audience) (stop func()) {
	t.Helper()
	_, stop, err := b.Watch(t.Context(), a)
	if err != nil {
		t.Fatal(err)
	}
	return stop
}

// drawn returns site 1's tile and everyone's banner as last published.
func drawn(b *Board) (tile []byte, banner string) {
	synctest.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.snapshot.byID[1].face(everyone.Hidden).linkedTile.fragment.HTML, string(b.audiences[everyone.key()].banner.fragment.HTML)
}

func oneWaits(s *fakeState) {
	s.present = map[int32]report.SiteLive{1: covered(waiting("+12025550111", "", 0)), 2: covered()}
}

func TestNothingIsReadWhileNobodyLooks(t *testing.T) {
	onBoard(t, func(t *testing.T, b *Board, calls *fakeCalls) {
		watch(t, b, everyone)()
		before := calls.state()
		b.Changed()
		time.Sleep(time.Minute)
		if after := calls.state(); after.liveReads != before.liveReads || after.todayReads != before.todayReads {
			t.Errorf("reads went from %+v to %+v", before, after)
		}

		calls.edit(oneWaits)
		if v, err := b.View(t.Context(), everyone); err != nil || v.Summary.Waiting != 1 {
			t.Errorf("a page got %+v, %v", v.Summary, err)
		}
	})
}

func TestTileIsDrawnOnlyWhenItChanges(t *testing.T) {
	onBoard(t, func(t *testing.T, b *Board, calls *fakeCalls) {
		calls.edit(oneWaits)
		watch(t, b, everyone)
		first, _ := drawn(b)
		watch(t, b, Audience{Scope: practice.Scope{Sites: []int32{1}}})
		time.Sleep(10 * time.Second)
		if again, _ := drawn(b); &again[0] != &first[0] {
			t.Error("time passing, or a second audience, drew the tile again")
		}
	})
}

func TestSlowFiguresDoNotHoldUpACaller(t *testing.T) {
	onBoard(t, func(t *testing.T, b *Board, calls *fakeCalls) {
		watch(t, b, everyone)
		time.Sleep(1500 * time.Millisecond)
		calls.edit(func(s *fakeState) { s.todayTakes = 5 * time.Second; oneWaits(s) })
		b.Changed()
		if tile, _ := drawn(b); !strings.Contains(string(tile), `data-waiting="1"`) {
			t.Errorf("got %s", tile)
		}
	})
}

func TestAStormOfChangesSharesReads(t *testing.T) {
	onBoard(t, func(t *testing.T, b *Board, calls *fakeCalls) {
		watch(t, b, everyone)
		for range 10000 {
			b.Changed()
			time.Sleep(100 * time.Microsecond)
		}
		if s := calls.state(); s.liveReads > 210 || s.todayReads > 6 {
			t.Errorf("10,000 changes cost %d live reads and %d of the day", s.liveReads, s.todayReads)
		}
	})
}

func TestOutageRaisesTheBannerAndStopsTheHeartbeat(t *testing.T) {
	onBoard(t, func(t *testing.T, b *Board, calls *fakeCalls) {
		calls.edit(oneWaits)
		watch(t, b, everyone)
		synctest.Wait()
		before := calls.edit(func(s *fakeState) { s.down = true }).beats
		time.Sleep(time.Minute)
		tile, banner := drawn(b)
		if !strings.Contains(banner, "database") || !strings.Contains(string(tile), `data-waiting="1" data-trust="stale"`) {
			t.Errorf("got %s and %s", banner, tile)
		}
		if during := calls.edit(func(s *fakeState) { s.down = false }).beats; before == 0 || during != before {
			t.Errorf("%d beats before the outage and %d at its end", before, during)
		}

		time.Sleep(2 * time.Second) // With no change signal, the poll finds out.
		if _, banner := drawn(b); strings.Contains(banner, "database") || calls.state().beats == before {
			t.Errorf("after the outage: %s", banner)
		}
	})
}

func TestAudiencesWithTheSameSitesShareAFeed(t *testing.T) {
	sites := func(ids ...int32) Audience { return Audience{Scope: practice.Scope{Sites: ids}} }
	if !sites(1, 2).Equal(sites(2, 1)) {
		t.Error("the order of sites made a new audience")
	}
	for _, other := range []Audience{sites(), sites(12), everyone, {Scope: sites(1, 2).Scope, TotalsOnly: true}} {
		if sites(1, 2).Equal(other) {
			t.Errorf("sites 1 and 2 share a feed with %+v", other)
		}
	}
}

func TestDetailIsReadOnlyForASitesOwnPage(t *testing.T) {
	onBoard(t, func(t *testing.T, b *Board, calls *fakeCalls) {
		watch(t, b, everyone)
		time.Sleep(time.Minute)
		if n := calls.state().detailReads; n != 0 {
			t.Errorf("the all-sites board cost %d reads of detail", n)
		}
		watch(t, b, siteAudience(testSite(1, "always")))
		if calls.state().detailReads < 2 {
			t.Error("a site's page began without its queues and conversations")
		}
	})
}
