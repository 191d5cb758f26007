package rollup_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/insight/rollup"
	"callvault/internal/insight/summary"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// answer is everything that rollups have a part in.
type answer struct {
	Total       report.Figures
	Median, P90 *int32
	Sites       []report.SiteFigures
	Named       [2][]report.Named
	Week        *report.Week
	Days        [][]report.DayStanding
	HalfHours   map[int32]map[practice.Date]*report.DayByHalfHour
	Callbacks   []callback.Delays
}

func (w *world) ask(pool *pgxpool.Pool, q report.Query) answer {
	ctx, reader := w.t.Context(), report.NewReader(pool, w.clock)
	a, fates := must(reader.Analyse(ctx, q)), must(callback.NewService(pool, w.clock).FatesIn(ctx, reader, q))
	got := answer{
		Total: must(reader.Figures(ctx, q.Range)), Median: a.MedianWaitS, P90: a.P90WaitS, Named: [2][]report.Named{a.Queues, a.People}, Week: a.Week(0.8),
		HalfHours: must(reader.HalfHourly(ctx, q.Range, practice.Names{})),
	}
	for i, s := range a.Sites {
		s.Site = practice.Site{}
		got.Sites, got.Days = append(got.Sites, s), append(got.Days, a.Coverage.Sites[i].Days)
		got.Callbacks = append(got.Callbacks, fates.Delays(q.Sites[i].ID))
	}
	return got
}

// query has a whole month with days on either side, or else begins within that month.
func (w *world) query() report.Query {
	in := report.Range{Sites: w.sites, From: practice.DateOf(begins).AddDays(oneOf(w, -1, -1, 7)), To: practice.DateOf(w.now).AddDays(2)}
	return report.Query{Range: in, Open: oneOf(w, nil, nil, new(true), new(false)), NamedBy: &practice.Directory{}, SkipCallers: true}
}

func (w *world) expectSame(when string, got, want answer) {
	w.t.Helper()
	if !reflect.DeepEqual(got, want) {
		w.t.Fatalf("%s (-want +got):\n%s", when, cmp.Diff(want, got, cmp.Exporter(func(reflect.Type) bool { return true })))
	}
}

func (w *world) check(when string) {
	w.t.Helper()
	q := w.query()
	w.expectSame(when, w.ask(w.pool, q), w.ask(w.bare, q))
}

func TestRollupsEqualAPlainCountThroughEveryChange(t *testing.T) { walk(t, 0) }

func TestRollupsEqualAPlainCountOnMoreSeeds(t *testing.T) { walk(t, 1, 2, 3, 4, 5, 6) }

func walk(t *testing.T, seeds ...uint64) {
	for _, seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorld(t, seed)
			w.catchUp()
			for _, i := range w.random.Perm(len(changes)) {
				changes[i].apply(w)
				q := w.query()
				want := w.ask(w.bare, q)
				w.expectSame("after "+changes[i].name, w.ask(w.pool, q), want)
				w.catchUp()
				w.expectSame("once "+changes[i].name+" was counted", w.ask(w.pool, q), want)
			}

			q, service := w.query(), callback.NewService(w.pool, w.clock)
			reader := report.NewReader(w.pool, w.clock)
			if got, want := must(service.FatesIn(t.Context(), reader, q)).Delays(), callback.Summarize(must(service.Reported(t.Context(), reader, q))); !cmp.Equal(got, want) || want.Owed == 0 {
				t.Errorf("the call-backs' figures are %+v, and their list gives %+v", got, want)
			}

			w.checkReach(q)
			w.checkLessDetail(q)

			// The counting itself is held to SQL that shares nothing with it.
			var want, got [4]int64
			err := w.pool.QueryRow(t.Context(), `SELECT count(*), count(*) FILTER (WHERE outcome = 'abandoned'), count(DISTINCT nullif(from_number, '')),
					percentile_disc(0.5) WITHIN GROUP (ORDER BY wait_s) FILTER (WHERE outcome = 'answered')
				FROM calls c WHERE direction = 'inbound'
				AND NOT EXISTS (SELECT FROM ignored_numbers i WHERE i.number = c.from_number AND coalesce(i.site_id = c.site_id, true))`).Scan(&want[0], &want[1], &want[2], &want[3])
			a := must(reader.Analyse(t.Context(), report.Query{Range: report.Range{Sites: w.sites}}))
			if got = [4]int64{a.Inbound(), a.Abandoned, a.Callers, int64(*a.MedianWaitS)}; err != nil || got != want {
				t.Errorf("inbound, abandoned, callers and median are %v, want %v (%v)", got, want, err)
			}
		})
	}
}

// checkReach holds the summary's callers, and the lists that they open, to what the whole list of call-backs and the history's filter give.
func (w *world) checkReach(q report.Query) {
	ctx, reader := w.t.Context(), summary.Reader{Reports: report.NewReader(w.pool, w.clock), Callbacks: callback.NewService(w.pool, w.clock)}
	// Over a few days, some of the few callers have no answered call.
	for q.From = practice.DateOf(begins); !q.From.After(practice.DateOf(w.now)); q.From = q.To.AddDays(1) {
		q.To = q.From.AddDays(9)
		listed := func(f report.Filter) (numbers []string) {
			for _, c := range must(reader.Reports.Callers(ctx, f, 0, 100)).Callers {
				numbers = append(numbers, c.Number)
			}
			return numbers
		}
		cases := must(reader.Callbacks.Reported(ctx, reader.Reports, q))
		want := map[summary.Counted][]string{summary.Unreached: listed(report.Filter{Range: q.Range, Open: q.Open, Unreached: true, Ignored: new(false)})}
		for _, number := range want[summary.Unreached] {
			if slices.ContainsFunc(cases, func(c callback.Case) bool { _, rung := c.Delay(); return rung && c.Number == number }) {
				want[summary.RungBack] = append(want[summary.RungBack], number)
			} else if slices.ContainsFunc(cases, func(c callback.Case) bool { return c.State == callback.Waiting && c.Number == number }) {
				want[summary.StillOwed] = append(want[summary.StillOwed], number)
			}
		}
		reach := must(reader.Reach(ctx, q))
		for which, n := range map[summary.Counted]int64{summary.Unreached: reach.Unreached, summary.RungBack: reach.RungBack, summary.StillOwed: reach.StillOwed} {
			if got := listed(must(reader.Filter(ctx, q, which))); int(n) != len(got) || !slices.Equal(got, want[which]) {
				w.t.Errorf("from %s, %s is %d and lists %v, want %v", q.From, which, n, got, want[which])
			}
		}
	}
}

func (w *world) checkLessDetail(q report.Query) {
	analyse := func(detail report.Detail) *report.Analysis {
		q.Detail = detail
		return must(report.NewReader(w.pool, w.clock).Analyse(w.t.Context(), q))
	}
	full, slots, days := analyse(report.FullDetail), analyse(report.SlotsDetail), analyse(report.DaysDetail)
	if *slots.Slots != *full.Slots || !reflect.DeepEqual(slots.Days, full.Days) || !reflect.DeepEqual(days.Days, full.Days) {
		w.t.Error("an analysis with less detail has other figures")
	}
}

func TestAChangeThatCommitsDuringACountIsNotLost(t *testing.T) {
	w := newWorld(t, 1)
	for i, kind := range w.keeper.Kinds {
		w.keeper.Kinds[i].Count = func(ctx context.Context, q postgres.Querier, of rollup.Stretch, periods []practice.Period, now time.Time) ([]rollup.Rollup, error) {
			defer w.exec(`UPDATE calls SET outcome = $4, wait_s = wait_s + 1 WHERE site_id = $1 AND started_at BETWEEN $2 AND $3`, of.Site.ID, of.From, of.To, []string{"missed", "missed", "answered"}[i])
			return kind.Count(ctx, q, of, periods, now)
		}
	}
	w.catchUp()
	w.check("while the marks stand")
	w.keeper.Kinds = nil
	w.catchUp()
	w.check("once they are swept")
}

func TestReportsReadTheRollupsUntilTheyAreForgotten(t *testing.T) {
	w := newWorld(t, 1)
	q := w.query()
	before := w.ask(w.pool, q)
	w.catchUp()
	w.exec(`ALTER TABLE calls DISABLE TRIGGER USER; UPDATE calls SET outcome = 'missed'`)
	got := w.ask(w.pool, q)
	if got.Total != before.Total || !reflect.DeepEqual(got.Callbacks, before.Callbacks) {
		t.Errorf("a change with no mark was seen, so the calls were read: %+v, then %+v", before.Total, got.Total)
	}
	if err := w.keeper.Forget(t.Context()); err != nil {
		t.Fatal(err)
	}
	w.catchUp()
	w.check("after a recount")
}

func TestACallBackThatIsPutBackTakesInANewerOneThatWasCounted(t *testing.T) {
	w := newWorld(t, 1)
	// The older is of the month before, and has been off the list for days.
	older := w.ringFirstSite("abandoned", 20*day)
	w.ringFirstSite("abandoned", 2*day)
	w.catchUp()
	w.exec(trySQL, older, w.now, "retry", nil)
	w.checkBeforeAndAfterCounting(report.Range{Sites: w.sites})
}

func TestAGapAtOneSiteMovesTheStartOfACallBackThatItHandedOn(t *testing.T) {
	w := newWorld(t, 1)
	w.ringFirstSite("unknown", 4*day)
	w.exec(trySQL, w.ringFirstSite("abandoned", 2*day), w.now.Add(-day), "handed_over", 2)
	w.catchUp()
	w.exec(`INSERT INTO incidents (code, site_id, source_id, started_at, ended_at, message) VALUES ('feed_gap', 1, 0, $1, $2, '')`, w.now.Add(-4*day+time.Minute), w.now.Add(-3*day))
	w.checkBeforeAndAfterCounting(report.Range{Sites: w.sites, From: w.sites[1].Day(w.now.Add(-2 * day))})
}

const trySQL = `INSERT INTO callback_actions (kind, outcome, to_site_id, site_id, number, call_id, call_ids, owed_since, done_by, done_at)
	SELECT 'try', $3, $4, site_id, from_number, id, ARRAY[id], ended_at, 'desk', $2 FROM calls WHERE id = $1`

// ringFirstSite adds a call from a caller who has no others.
func (w *world) ringFirstSite(outcome string, ago time.Duration) uuid.UUID {
	id := w.addCall(w.now.Add(-ago))
	w.exec(`UPDATE calls SET site_id = 1, direction = 'inbound', outcome = $2, from_number = '+13125550150' WHERE id = $1`, id, outcome)
	return id
}

func (w *world) checkBeforeAndAfterCounting(in report.Range) {
	w.t.Helper()
	q := report.Query{Range: in, SkipCallers: true}
	want := w.ask(w.bare, q)
	w.expectSame("before the change was counted", w.ask(w.pool, q), want)
	w.catchUp()
	w.expectSame("once it was", w.ask(w.pool, q), want)
}
