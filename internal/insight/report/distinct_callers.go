package report

import (
	"bytes"
	"context"
	"fmt"
	"hash/maphash"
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

// callersSQL gives a site's callers end to end, with a zero byte between, which for a year's calls costs a fraction of what
// any grouping does. The hours that are wanted begin and end at `edges`, if there are any.
const callersSQL = `
	SELECT string_agg(c.number, '\x00') FILTER (WHERE c.answered AND c.wanted), string_agg(c.number, '\x00') FILTER (WHERE c.answered AND NOT c.wanted),
	       string_agg(c.number, '\x00') FILTER (WHERE c.wanted AND NOT c.answered)
	FROM (
		SELECT textsend(c.from_number) AS number, ` + pickOutcome + ` = 'answered' AS answered,
		       coalesce(width_bucket(c.started_at, @edges::timestamptz[]) % 2 = 1, true) AS wanted
		FROM calls c
		WHERE c.site_id = @site_id AND c.started_at >= @from AND c.started_at < @to AND c.direction = 'inbound' AND c.from_number <> '' AND NOT ` + pickLeftOut + `
		OFFSET 0
	) c`

// callerSet is what is known of each caller so far, by their hash.
type callerSet struct {
	mu   sync.Mutex
	seed maphash.Seed
	all  map[uint64]callerSeen
	// unanswered has the number of each caller who was not yet known to be reached when they were first seen.
	unanswered []string
}

type callerSeen struct {
	calls   int32 // in the hours asked for, until they are known to be reached
	reached bool  // at any hour
}

func (s *callerSet) add(numbers []byte, answered, wanted bool) {
	if len(numbers) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for number := range bytes.SplitSeq(numbers, []byte{0}) {
		key := maphash.Bytes(s.seed, number)
		who, seen := s.all[key]
		if who.reached && who.calls > 0 {
			continue // Nothing more is asked about them.
		}
		if !seen && !answered {
			s.unanswered = append(s.unanswered, string(number))
		}
		if who.reached = who.reached || answered; wanted {
			who.calls++
		}
		s.all[key] = who
	}
}

func (s *callerSet) count() (counted DistinctCallers, unreached []string) {
	for _, who := range s.all {
		counted.Callers += int64(min(who.calls, 1))
	}
	for _, number := range s.unanswered {
		if who := s.all[maphash.String(s.seed, number)]; who.calls > 0 && !who.reached {
			counted.Unreached++
			counted.UnreachedCalls += int64(who.calls)
			unreached = append(unreached, number)
		}
	}
	return counted, unreached
}

// CountCallers reads every call of a report, which takes a second or two for a large practice's year.
func (r *Reader) CountCallers(ctx context.Context, q Query) (DistinctCallers, error) {
	counted, _, err := r.FindUnreached(ctx, q)
	return counted, err
}

// FindUnreached is CountCallers, with the numbers of the unreached.
func (r *Reader) FindUnreached(ctx context.Context, q Query) (counted DistinctCallers, unreached []string, err error) {
	now, set := r.now(), &callerSet{seed: maphash.MakeSeed(), all: map[uint64]callerSeen{}}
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
			return counted, nil, fmt.Errorf("count different callers: %w", err)
		}
	}
	counted, unreached = set.count()
	return counted, unreached, nil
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
	var answered, answeredAtOtherHours, unanswered []byte
	if err := r.q.QueryRow(ctx, callersSQL, args).Scan(&answered, &answeredAtOtherHours, &unanswered); err != nil {
		return err
	}
	set.add(answered, true, true)
	set.add(answeredAtOtherHours, true, false)
	set.add(unanswered, false, true)
	return nil
}
