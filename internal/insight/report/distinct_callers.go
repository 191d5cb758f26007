package report

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"callvault/internal/insight/rollup"
	"callvault/internal/practice"
)

// DistinctCallers is the figures that cannot be summed, since one caller may ring on many days and at several sites.
type DistinctCallers struct {
	Callers        int64 // different numbers
	Unreached      int64 // those of them with no answered call in the range, at any hour
	UnreachedCalls int64
}

// UnreachedShare runs from 0 to 1.
func (d DistinctCallers) UnreachedShare() *float64 { return Ratio(d.Unreached, d.Callers) }

// callersSQL gives a site's callers as 8-byte hashes, end to end, which for a year's calls costs a fraction
// of what grouping by number does. The hours that are wanted begin and end at `edges`, if there are any.
const callersSQL = `
	SELECT c.answered, c.wanted, string_agg(int8send(hashtextextended(c.from_number, 0)), '')
	FROM (
		SELECT c.from_number, ` + pickOutcome + ` = 'answered' AS answered,
		       coalesce(width_bucket(c.started_at, @edges::timestamptz[]) % 2 = 1, true) AS wanted
		FROM calls c
		WHERE c.site_id = @site_id AND c.started_at >= @from AND c.started_at < @to AND c.direction = 'inbound' AND c.from_number <> '' AND NOT ` + pickLeftOut + `
	) c GROUP BY 1, 2`

// callerSet is what is known of each caller so far, by their hash.
type callerSet struct {
	mu  sync.Mutex
	all map[uint64]callerSeen
}

type callerSeen struct {
	calls   int32 // in the hours asked for
	reached bool  // at any hour
}

// CountCallers reads every call of a report, which takes a second or two for a large practice's year.
func (r *Reader) CountCallers(ctx context.Context, q Query) (counted DistinctCallers, err error) {
	now, set := r.now(), &callerSet{all: map[uint64]callerSeen{}}
	for step := range Steps(q.Stretches(now), now) {
		err := r.RunHeavy(ctx, func() error {
			// While the database reads one site, the one before is counted.
			group, ctx := errgroup.WithContext(ctx)
			group.SetLimit(2)
			for _, s := range step {
				args := pgx.NamedArgs{"now": now, "site_id": s.Site.ID, "from": s.From, "to": s.To, "edges": hourEdges(s, q.Open, now)}
				group.Go(func() error { return r.readCallers(ctx, args, set) })
			}
			return group.Wait()
		})
		if err != nil {
			return counted, fmt.Errorf("count different callers: %w", err)
		}
	}
	for _, who := range set.all {
		if who.calls == 0 {
			continue
		}
		if counted.Callers++; !who.reached {
			counted.Unreached++
			counted.UnreachedCalls += int64(who.calls)
		}
	}
	return counted, nil
}

// hourEdges is nil where all hours are wanted.
func hourEdges(s rollup.Stretch, open *bool, now time.Time) []time.Time {
	if open == nil {
		return nil
	}
	// Past today, since a provider's clock may be ahead of ours.
	return Filter{Open: open}.appendHours([]time.Time{}, *s.Site, s.Within(practice.Period{From: time.Unix(0, 0), To: now.AddDate(0, 0, 2)}))
}

func (r *Reader) readCallers(ctx context.Context, args pgx.NamedArgs, set *callerSet) error {
	var answered, wanted bool
	var hashes []byte
	// An error here comes back from the rows too.
	rows, _ := r.q.Query(ctx, callersSQL, args)
	_, err := pgx.ForEachRow(rows, []any{&answered, &wanted, &hashes}, func() error {
		set.mu.Lock()
		defer set.mu.Unlock()
		for hash := range slices.Chunk(hashes, 8) {
			key := binary.BigEndian.Uint64(hash)
			who := set.all[key]
			if who.reached = who.reached || answered; wanted {
				who.calls++
			}
			set.all[key] = who
		}
		return nil
	})
	return err
}
