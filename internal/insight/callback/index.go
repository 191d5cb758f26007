package callback

// This file keeps the order of each site's list, so that a page of a long one need not fold it all.

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"callvault/internal/practice"
)

const (
	// shortListMost is how many missed calls a list may rest on and still be folded whole for each view.
	shortListMost = 2000
	// indexLife is the oldest that the order of a longer list may be. Watcher renews it well before.
	indexLife = 2 * time.Minute
)

// entry is a waiting row's place in the list, and enough to fold it again.
type entry struct {
	Cursor
	number string
}

// siteIndex is one site's list as it was at one moment. It is never changed once it is read.
type siteIndex struct {
	at          time.Time
	serial      int64              // of the read that made it
	calls       int                // the attempts that the read came across, as a measure of its cost
	due, putOff []entry            // between them, every waiting row
	handed      map[string][]entry // those of the due rows that are a colleague's, by colleague
	withheld    []time.Time        // when each call that cannot be returned began
}

func (x *siteIndex) add(row Row) {
	e := entry{row.place(), row.Number}
	if !row.PutOffUntil.IsZero() {
		x.putOff = append(x.putOff, e)
		return
	}
	if x.due = append(x.due, e); row.HandedTo != "" {
		x.handed[row.HandedTo] = append(x.handed[row.HandedTo], e)
	}
}

type index struct {
	serial atomic.Int64
	// reused is set when a view has made do with an earlier read.
	reused atomic.Bool
	// longRead lets views that arrive together share one read.
	longRead *semaphore.Weighted

	mu    sync.Mutex
	sites map[int32]*siteIndex
}

func newIndex() *index {
	return &index{longRead: semaphore.NewWeighted(1), sites: map[int32]*siteIndex{}}
}

func (x *index) current() map[int32]*siteIndex {
	x.mu.Lock()
	defer x.mu.Unlock()
	return maps.Clone(x.sites)
}

// openPeriods covers every row that may be waiting.
func openPeriods(siteIDs []int32, now time.Time) sitePeriods {
	periods := sitePeriods{}
	for _, id := range siteIDs {
		periods[id] = openPeriod(now)
	}
	return periods
}

func openPeriod(now time.Time) practice.Period {
	return practice.Period{From: now.Add(-Window), To: allTime.To}
}

// read folds some sites' lists whole.
func (x *index) read(ctx context.Context, r reader, siteIDs []int32) error {
	fresh, serial := map[int32]*siteIndex{}, x.serial.Add(1)
	for _, id := range siteIDs {
		fresh[id] = &siteIndex{at: r.now, serial: serial, handed: map[string][]entry{}}
	}
	err := r.rowsAround(ctx, openPeriods(siteIDs, r.now), func(row Row) {
		site := fresh[row.SiteID]
		if site == nil || row.State != Waiting && !within(openPeriod(r.now), row.Last().StartedAt) {
			return
		}
		site.calls += len(row.Attempts)
		switch row.State {
		case Waiting:
			site.add(row)
		case Withheld:
			site.withheld = append(site.withheld, row.Last().StartedAt)
		}
	})
	if err != nil {
		return err
	}
	for _, site := range fresh {
		for _, list := range append(slices.Collect(maps.Values(site.handed)), site.due, site.putOff) {
			slices.SortFunc(list, compareEntries)
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	for id, site := range fresh {
		if held := x.sites[id]; held == nil || held.serial < serial {
			x.sites[id] = site
		}
	}
	return nil
}

func compareEntries(a, b entry) int { return a.compare(b.Cursor) }

// ready makes the index good enough for some views: it is reused only for a page of a long list.
func (x *index) ready(ctx context.Context, r reader, wants []Query) error {
	if slices.ContainsFunc(wants, func(w Query) bool { return len(x.lacking(w.Sites, r.now)) > 0 }) {
		// There is no telling how long this read will be.
		if err := x.longRead.Acquire(ctx, 1); err != nil {
			return err
		}
		defer x.longRead.Release(1)
	}
	held, due := x.current(), map[int32]bool{}
	for _, w := range wants {
		calls := 0
		for _, site := range w.Sites {
			if held[site.ID] != nil {
				calls += held[site.ID].calls
			}
		}
		ids := practice.IDs(w.Sites)
		if calls > shortListMost && w.Limit > 0 {
			x.reused.Store(true)
			ids = x.lacking(w.Sites, r.now)
		}
		for _, id := range ids {
			due[id] = true
		}
	}
	return x.read(ctx, r, slices.Collect(maps.Keys(due)))
}

// lacking lists the sites that have not been read within indexLife.
func (x *index) lacking(sites []practice.Site, now time.Time) []int32 {
	return x.olderThan(indexLife, sites, now)
}

func (x *index) olderThan(age time.Duration, sites []practice.Site, now time.Time) (ids []int32) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, site := range sites {
		if held := x.sites[site.ID]; held == nil || now.Sub(held.at).Abs() > age {
			ids = append(ids, site.ID)
		}
	}
	return ids
}

// renew reads the sites again if a view has reused them, or before one would have to wait for it.
func (x *index) renew(ctx context.Context, r reader, sites []practice.Site) error {
	due := x.olderThan(indexLife/2, sites, r.now)
	if x.reused.Swap(false) {
		due = practice.IDs(sites)
	}
	if err := x.longRead.Acquire(ctx, 1); err != nil {
		return err
	}
	defer x.longRead.Release(1)
	return x.read(ctx, r, due)
}
