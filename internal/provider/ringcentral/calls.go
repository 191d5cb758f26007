package ringcentral

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

const (
	// activeFor is how long active-calls can be relied on to keep a call that has ended.
	activeFor = 110 * time.Second
	// overreach widens a query of the log, whose dates may apply to either end of a call.
	overreach = 4 * time.Hour
	// recentReach is the longest call that a probe looks for in the log. Sweeps find longer ones.
	recentReach = time.Hour

	logTime = "2006-01-02T15:04:05.000Z"
)

// item is a record as it was given, with what could be read of it.
type item struct {
	logRecord
	body json.RawMessage
	// unreadable items are always passed on, so that they fail where an admin sees it.
	unreadable bool
}

func (i *item) UnmarshalJSON(raw []byte) error {
	record, err := readLogRecord(raw)
	*i = item{logRecord: record, body: slices.Clone(raw), unreadable: err != nil}
	return nil
}

// Sweep implements provider.Account.
func (a *account) Sweep(ctx context.Context, w provider.Window, keep func([]provider.Record) error) error {
	return a.readLog(ctx, w.From, w.To.Add(overreach), rest.Streamed, keep, func(r logRecord) bool {
		return r.finished() && !r.Start.Before(w.From) && !r.Start.After(w.To)
	})
}

// Recent implements provider.Account.
func (a *account) Recent(ctx context.Context, since time.Time) ([]provider.Record, error) {
	recent := func(r logRecord) bool { return !r.finished() || !r.end().Before(since) }
	active, err := a.activeCalls(ctx)
	if err != nil {
		return nil, err
	}
	records, now := recordsOf(active, nil, recent), a.client.Now()
	if now.Sub(since) <= activeFor {
		return records, nil
	}
	err = a.readLog(ctx, since.Add(-recentReach), now, rest.InMemory, func(page []provider.Record) error {
		records = append(records, page...)
		return nil
	}, func(r logRecord) bool { return r.finished() && recent(r) })
	return records, err
}

func (a *account) activeCalls(ctx context.Context) ([]item, error) {
	return list[item](ctx, a, a.path+"/active-calls?view=Detailed&perPage="+pageSize, heavy)
}

// readLog asks for faxes too, since their sessions look like calls until the log says otherwise.
func (a *account) readLog(ctx context.Context, from, to time.Time, bound rest.Bound, keep func([]provider.Record) error, wanted func(logRecord) bool) error {
	// A fixed end stops new calls from shifting the pages.
	if now := a.client.Now(); to.After(now) {
		to = now
	}
	if from.After(to) {
		return nil
	}
	query := url.Values{"view": {"Detailed"}, "perPage": {pageSize}, "dateFrom": {from.UTC().Format(logTime)}, "dateTo": {to.UTC().Format(logTime)}}

	// The two records of a RingOut can straddle pages, so each page waits for the next.
	var before, held []item
	pass := func(next []item) error {
		records := recordsOf(held, slices.Concat(before, next), wanted)
		if before, held = held, next; len(records) == 0 {
			return nil
		}
		return keep(records)
	}
	if err := eachPage(ctx, a, a.path+"/call-log?"+query.Encode(), heavy, bound, pass); err != nil {
		return err
	}
	return pass(nil)
}

// recordsOf turns the wanted items into records. Their neighbours help to tell which are halves of a RingOut.
func recordsOf(items, neighbours []item, wanted func(logRecord) bool) []provider.Record {
	outgoing := ringOutsAmong(items, neighbours)
	var records []provider.Record
	for _, i := range items {
		switch {
		case !i.unreadable && !wanted(i.logRecord):
		case outgoing.mirroredBy(i.logRecord):
			records = append(records, provider.Record{Kind: ringBackKind, Body: i.body})
		default:
			records = append(records, provider.Record{Kind: logKind, Body: i.body})
		}
	}
	return records
}
