// Package caller gathers all that is held on one number: its calls, what staff did about them, and how complete that is.
package caller

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

// ActionLimit is the most actions that one History holds.
const ActionLimit = 5000

// Reader reads callers' histories.
type Reader struct {
	Reports   *report.Reader
	Callbacks *callback.Service
	Now       func() time.Time
}

// Query is a number, and where and when to look for it.
type Query struct {
	Number string // whole, as calls hold it
	report.Range
}

func (q Query) filter() report.Filter { return report.Filter{Range: q.Range, Party: q.Number} }

// History is a stretch of one number's past, newest first. Each action is on exactly one page.
type History struct {
	report.Page
	Actions []callback.Action
	// ActionsCut means that the stretch has older actions than ActionLimit leaves room for.
	ActionsCut bool
}

// Whole reports whether nothing older was left off.
func (h History) Whole() bool { return h.Next.IsZero() && !h.ActionsCut }

// Read returns up to limit calls that follow the cursor, with the actions of the same stretch.
func (r Reader) Read(ctx context.Context, q Query, after report.Cursor, limit int32) (h History, err error) {
	if h.Page, err = r.Reports.Calls(ctx, q.filter(), after, limit); err != nil {
		return h, err
	}
	periods := q.Periods(r.Now())
	for id, p := range periods {
		if !after.IsZero() {
			p.To = practice.Earlier(p.To, after.StartedAt())
		}
		if !h.Next.IsZero() {
			p.From = practice.Later(p.From, h.Next.StartedAt())
		}
		periods[id] = p
	}
	if h.Actions, err = r.Callbacks.ActionsOf(ctx, q.Number, periods, ActionLimit+1); len(h.Actions) > ActionLimit {
		h.Actions, h.ActionsCut = h.Actions[:ActionLimit], true
	}
	return h, err
}

// AnyCall names a call of the number that the query's sites know of, on any date: one of
// their own, or else one that their staff did something about. It is uuid.Nil if there is none.
func (r Reader) AnyCall(ctx context.Context, q Query) (uuid.UUID, error) {
	q.From, q.To = practice.Date{}, practice.Date{}
	page, err := r.Reports.Calls(ctx, q.filter(), report.Cursor{}, 1)
	if err != nil {
		return uuid.Nil, err
	}
	h := History{Page: page}
	if len(h.Calls) == 0 {
		h.Actions, err = r.Callbacks.ActionsOf(ctx, q.Number, q.Periods(r.Now()), 1)
	}
	return h.LatestCall(), err
}

// LatestCall names the newest call, or else the call of the newest action. It is uuid.Nil if there is neither.
func (h History) LatestCall() uuid.UUID {
	switch {
	case len(h.Calls) > 0:
		return h.Calls[0].ID
	case len(h.Actions) > 0:
		return h.Actions[0].CallID
	}
	return uuid.Nil
}

// Entry is a call or an action. The other is nil.
type Entry struct {
	At     time.Time
	SiteID int32
	Call   *report.Record
	Action *callback.Action
}

// Entries returns the calls and the actions together, oldest first. It leaves out a claim that only renews the one before.
func (h History) Entries() []Entry {
	entries := make([]Entry, 0, len(h.Calls)+len(h.Actions))
	for _, c := range slices.Backward(h.Calls) {
		entries = append(entries, Entry{At: c.StartedAt, SiteID: c.SiteID, Call: &c})
	}
	var before callback.Action
	for _, a := range slices.Backward(h.Actions) {
		if !a.Renews(before) {
			entries = append(entries, Entry{At: a.At, SiteID: a.SiteID, Action: &a})
		}
		before = a
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.At.Compare(b.At) })
	return entries
}

// Totals counts a query's calls, on all pages.
type Totals struct {
	Inbound, Outbound report.Matches
	// Later means that there is a call or an action after the last day, such as the next morning's call back.
	Later bool
}

// Count returns the totals.
func (r Reader) Count(ctx context.Context, q Query) (t Totals, err error) {
	f := q.filter()
	f.Direction = call.Inbound
	if t.Inbound, err = r.Reports.Count(ctx, f); err != nil {
		return t, err
	}
	f.Direction = call.Outbound
	if t.Outbound, err = r.Reports.Count(ctx, f); err != nil || q.To.IsZero() {
		return t, err
	}
	q.From, q.To = q.To.AddDays(1), practice.Date{}
	later, err := r.Read(ctx, q, report.Cursor{}, 1)
	t.Later = len(later.Calls)+len(later.Actions) > 0
	return t, err
}
