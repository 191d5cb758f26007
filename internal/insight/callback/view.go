package callback

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/callstore"
	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
)

// Part is some of the waiting rows.
type Part string

// The parts of the list.
const (
	Whole  Part = ""
	Due    Part = "now"   // not put off
	Later  Part = "later" // put off
	Handed Part = "mine"  // due, and handed to the query's Holder
)

// Query is the part of the list that someone asks for.
type Query struct {
	Scope practice.Scope
	Sites []practice.Site
	Part  Part
	// The page is Limit rows, from Skip rows past After. A Limit of zero means all.
	After       Cursor
	Skip, Limit int
	// Holder's claims are in the view whichever page they are on. So are
	// the rows of the calls in Keep, even those that have left the list.
	Holder string
	Keep   []uuid.UUID
}

// View is a page of the list. Its rows are as of At. On a long list, the totals and
// the choice of rows are as of CountedAt, which is usually a few seconds earlier.
type View struct {
	At, CountedAt time.Time
	Rows          []Row   // oldest first
	Next          *Cursor // nil on the last page

	Owed, Claimed, WithheldToday int
	PutOff, Handed               int // how many of Owed are in the parts Later and Handed
	OldestSince                  time.Time
}

// View returns one page of the list.
func (s *Service) View(ctx context.Context, want Query) (View, error) {
	views, err := s.views(ctx, []Query{want})
	if err != nil {
		return View{}, err
	}
	return views[0], nil
}

// views reads each site and each caller once, however many want them.
func (s *Service) views(ctx context.Context, wants []Query) ([]View, error) {
	r := s.reader()
	wants = slices.Clone(wants)
	for i, w := range wants {
		wants[i].Sites = slices.DeleteFunc(slices.Clone(w.Sites), func(s practice.Site) bool { return !w.Scope.Allows(s.ID) })
	}
	if err := s.index.ready(ctx, r, wants); err != nil {
		return nil, err
	}
	beside, kept, err := r.pinnedCallers(ctx, wants)
	if err != nil {
		return nil, err
	}
	held, set := s.index.current(), callers{}
	views, pages := make([]View, len(wants)), make([][]entry, len(wants))
	for i, w := range wants {
		views[i], pages[i] = w.page(held, r.now)
		for _, e := range pages[i] {
			set.add(e.number, e.id)
		}
	}
	rows := map[caller][]Row{}
	keep := func(row Row) {
		who := callerOf(row.Number, row.ID())
		rows[who] = append(rows[who], row)
	}
	for who := range beside {
		delete(set, who)
	}
	if err := r.rowsOf(ctx, set, openPeriod(r.now), keep); err != nil {
		return nil, err
	}
	if err := r.rowsOf(ctx, beside, allTime, keep); err != nil {
		return nil, err
	}
	for _, c := range kept {
		if !slices.ContainsFunc(rows[callerOf(c.FromNumber, c.ID)], func(row Row) bool { return row.Has(c.ID) }) {
			keep(notOwed(c))
		}
	}
	for i, w := range wants {
		w.fill(&views[i], pages[i], beside, rows)
	}
	return views, r.addPatients(ctx, wants, views)
}

// pinnedCallers finds the callers who matter whichever page they are on: the claimed and the kept.
func (r reader) pinnedCallers(ctx context.Context, wants []Query) (callers, []callstore.Row, error) {
	var sites []int32
	var kept []uuid.UUID
	for _, w := range wants {
		sites, kept = append(sites, practice.IDs(w.Sites)...), append(kept, w.Keep...)
	}
	slices.Sort(sites)
	claimed, err := insightdb.New(r.q).CallbackClaimedCallers(ctx, insightdb.CallbackClaimedCallersParams{Now: r.now, SiteIds: slices.Compact(sites)})
	if err != nil {
		return nil, nil, fmt.Errorf("find the claimed call-backs: %w", err)
	}
	set := callers{}
	for _, c := range claimed {
		set.add(c.FromNumber, c.ID)
	}
	if len(kept) == 0 {
		return set, nil, nil
	}
	found, err := callstore.Rows(ctx, r.q, kept...)
	if err != nil {
		return nil, nil, fmt.Errorf("find the call-backs that are being worked on: %w", err)
	}
	found = slices.DeleteFunc(found, func(c callstore.Row) bool { return call.Direction(c.Direction) != call.Inbound })
	for _, c := range found {
		set.add(c.FromNumber, c.ID)
	}
	return set, found, nil
}

// page gives the totals, and the entries of the rows to show.
func (w Query) page(held map[int32]*siteIndex, now time.Time) (View, []entry) {
	view := View{At: now, CountedAt: now}
	var lists [][]entry
	for _, site := range w.Sites {
		x := held[site.ID]
		if x.at.Before(view.CountedAt) {
			view.CountedAt = x.at
		}
		today := site.Day(now)
		for _, began := range x.withheld {
			if site.Day(began) == today {
				view.WithheldToday++
			}
		}
		for _, list := range [][]entry{x.due, x.putOff} {
			if len(list) == 0 {
				continue
			}
			if since := time.UnixMicro(list[0].sinceMicros); view.Owed == 0 || since.Before(view.OldestSince) {
				view.OldestSince = since
			}
			view.Owed += len(list)
		}
		view.PutOff, view.Handed = view.PutOff+len(x.putOff), view.Handed+len(x.handed[w.Holder])
		for _, list := range w.listsOf(x) {
			lists = append(lists, list[sort.Search(len(list), func(i int) bool { return list[i].compare(w.After) > 0 }):])
		}
	}
	skip := w.Skip - dropOldest(lists, w.Skip)
	for i, list := range lists {
		if w.Limit > 0 {
			lists[i] = list[:min(len(list), skip+w.Limit+1)]
		}
	}
	entries := slices.Concat(lists...)
	slices.SortFunc(entries, compareEntries)
	if entries = entries[min(skip, len(entries)):]; w.Limit > 0 && len(entries) > w.Limit {
		entries, view.Next = entries[:w.Limit], new(entries[w.Limit-1].Cursor)
	}
	return view, entries
}

func (w Query) listsOf(x *siteIndex) [][]entry {
	switch w.Part {
	case Due:
		return [][]entry{x.due}
	case Later:
		return [][]entry{x.putOff}
	case Handed:
		return [][]entry{x.handed[w.Holder]}
	default:
		return [][]entry{x.due, x.putOff}
	}
}

// has asks of the row itself what listsOf asks of the index, which may be older.
func (w Query) has(row Row) bool {
	due := row.PutOffUntil.IsZero()
	return row.State == Waiting && (w.Part == Whole || w.Part == Due && due || w.Part == Later && !due || w.Part == Handed && due && row.HandedTo == w.Holder)
}

// dropOldest takes up to n of the oldest entries off some sorted lists, and returns how many.
// It searches for the time at which to cut, so that a late page costs no more than the first.
func dropOldest(lists [][]entry, n int) (dropped int) {
	upTo := func(list []entry, micros int) int {
		return sort.Search(len(list), func(i int) bool { return list[i].sinceMicros > int64(micros) })
	}
	tooLate := sort.Search(math.MaxInt, func(micros int) bool {
		count := 0
		for _, list := range lists {
			count += upTo(list, micros)
		}
		return count > n
	})
	if tooLate == 0 {
		return 0
	}
	for i, list := range lists {
		cut := upTo(list, tooLate-1)
		lists[i], dropped = list[cut:], dropped+cut
	}
	return dropped
}

// fill gives a view its rows, as they are now.
func (w Query) fill(view *View, page []entry, beside callers, rows map[caller][]Row) {
	sites, shown := practice.IDs(w.Sites), map[uuid.UUID]bool{}
	show := func(row Row) {
		if !shown[row.ID()] && slices.Contains(sites, row.SiteID) {
			shown[row.ID()], view.Rows = true, append(view.Rows, row.seenFrom(w.Scope))
		}
	}
	for _, e := range page {
		for _, row := range rows[callerOf(e.number, e.id)] {
			if w.has(row) && row.Has(e.id) {
				show(row)
			}
		}
	}
	for who := range beside {
		for _, row := range rows[who] {
			row, here := row.at(func(id int32) bool { return slices.Contains(sites, id) })
			if !here {
				continue
			}
			if row.Claim.By != "" {
				view.Claimed++
			}
			if row.Claim.By != "" && row.Claim.By == w.Holder || row.recent(view.At) && slices.ContainsFunc(w.Keep, row.Has) {
				show(row)
			}
		}
	}
	slices.SortFunc(view.Rows, func(a, b Row) int { return Compare(a.Case, b.Case) })
}
