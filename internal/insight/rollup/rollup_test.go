package rollup_test

import (
	"context"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/insight/rollup"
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
