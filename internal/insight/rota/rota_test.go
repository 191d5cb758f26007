package rota_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/insight/report"
	"callvault/internal/insight/rota"
	"callvault/internal/practice"
	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// desk is one site in London, listened to since 2025. The present is Wednesday 8 April 2026, ten days after the clocks changed.
type desk struct {
	t    *testing.T
	pool *pgxpool.Pool
	site practice.Site
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newDesk(t *testing.T, hours string) *desk {
	t.Helper()
	t.Parallel()
	d := &desk{t: t, pool: pgtest.Pool(t), site: practice.Site{
		ID: 1, Zone: must(practice.ParseZone("Europe/London")), Hours: must(practice.ParseHours(hours)), TargetS: 60, ShortS: 5,
	}}
	d.exec(`INSERT INTO sites (slug, name, zone, hours, target_s, short_s, created_at) VALUES ('north', '', 'UTC', 'always', 60, 5, '2025-01-01Z')`)
	d.exec(`INSERT INTO sources (name, provider, created_at) VALUES ('main', 'twilio', '2025-01-01Z'); INSERT INTO feeds (site_id, source_id) VALUES (1, 1)`)
	return d
}

func (d *desk) at(text string) time.Time {
	return must(time.ParseInLocation("2006-01-02 15:04", text, d.site.Zone))
}

func (d *desk) exec(sql string, args ...any) {
	d.t.Helper()
	if _, err := d.pool.Exec(d.t.Context(), sql, args...); err != nil {
		d.t.Fatal(err)
	}
}

// calls adds one at each time, shared among so many people. Each waits two minutes and, if answered, talks for three.
func (d *desk) calls(outcome, from string, people int, times ...time.Time) {
	d.exec(`INSERT INTO calls (id, started_at, source_id, site_id, wait_s, talk_s, inferred, settled, recovered,
			direction, state, outcome, provider_call_id, from_number, to_number, queue, agent, places)
		SELECT gen_random_uuid(), at, 1, 1, 120, CASE WHEN $1::text = 'answered' THEN 180 END, false, false, false,
			'inbound', 'ended', $1, '', $2, '', '', coalesce((n % nullif($3::int, 0))::text, ''), '{}'
		FROM unnest($4::timestamptz[]) WITH ORDINALITY AS w (at, n)`, outcome, from, people, times)
}

func (d *desk) times(n int, at string) (all []time.Time) {
	for range n {
		all = append(all, d.at(at))
	}
	return all
}

func (d *desk) plan(monday string) *rota.Rota {
	d.t.Helper()
	now := func() time.Time { return d.at("2026-04-08 12:00") }
	planner := rota.Planner{Reports: report.NewReader(d.pool, now), Now: now}
	rotas, err := planner.Plan(d.t.Context(), []practice.Site{d.site}, rota.Request{Monday: must(practice.ParseDate(monday)), Goal: 0.8})
	if err != nil {
		d.t.Fatal(err)
	}
	return rotas[0]
}

func shown[T int | float64](n *T) string {
	if n == nil {
		return "?"
	}
	return fmt.Sprint(*n)
}

func TestAForecastLearnsOnlyFromWholeOpenHalfHours(t *testing.T) {
	d := newDesk(t, "mon-tue 09:00-10:30")
	d.site.Closures = []practice.Closure{must(practice.ParseClosure("2026-04-06", "", "", "")), must(practice.ParseClosure("2026-04-14", "10:00", "", ""))}
	// Mondays at 09:00. The first call ever is on 16 March, 23 March has an outage, and 6 April is a holiday.
	d.calls("answered", "", 2, d.times(20, "2026-03-16 09:10")...)
	d.calls("answered", "", 1, d.times(1, "2026-03-23 09:10")...)
	d.calls("answered", "", 2, d.times(30, "2026-03-30 09:10")...)
	d.calls("abandoned", "", 0, d.times(10, "2026-03-30 09:10")...)
	d.calls("menu", "", 0, d.times(7, "2026-03-30 09:10")...)
	d.calls("answered", "+12025550199", 9, d.times(9, "2026-03-30 09:10")...)
	d.calls("missed", "", 0, d.times(3, "2026-04-06 09:10")...)
	d.exec(`INSERT INTO ignored_numbers (number, reason, marked_by, marked_at) VALUES ('+12025550199', '', '', now())`)
	// Mondays at 09:30, answered by nobody in particular.
	d.calls("answered", "", 0, d.times(3, "2026-03-16 09:40")...)
	outage := `INSERT INTO incidents (code, site_id, source_id, started_at, ended_at, message) VALUES ('feed_gap', 1, 0, $1, $2, '')`
	d.exec(outage, d.at("2026-03-23 09:15"), d.at("2026-03-23 09:20"))
	d.exec(outage, d.at("2026-03-23 10:00"), d.at("2026-03-23 10:30"))
	d.exec(outage, d.at("2026-03-30 10:00"), d.at("2026-03-30 10:30"))

	r := d.plan("2026-04-13")
	for _, c := range []struct {
		why           string
		day, halfHour int
		want          string
	}{
		{"three erlangs need five people", 0, 18, "open true, 2 weeks, 30 calls, need 5, had 2, short true"},
		{"unnamed staff are not none", 0, 19, "open true, 3 weeks, 1 calls, need 1, had ?, short false"},
		{"one week is too little", 0, 20, "open true, 1 weeks, ? calls, need ?, had ?, short false"},
		{"a quiet line is still minded", 1, 19, "open true, 4 weeks, 0 calls, need 1, had ?, short false"},
		{"a closure has no forecast", 1, 20, "open false, 0 weeks, ? calls, need ?, had ?, short false"},
	} {
		s := r.Days[c.day].Slots[c.halfHour]
		got := fmt.Sprintf("open %v, %d weeks, %s calls, need %s, had %s, short %v", s.Open, s.Weeks, shown(s.Calls), shown(s.Needed), shown(s.Answering), s.Short)
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.why, got, c.want)
		}
	}
	if s := r.Summary(); !s.Partial() || s.Calls != 31 || s.StaffHours != 4 || s.Short != 1 || s.Busiest.HalfHour != 18 {
		t.Errorf("the week adds up to %+v", s)
	}
}

func TestAPastWeekIsJudgedWithoutItsOwnCalls(t *testing.T) {
	d := newDesk(t, "mon 09:00-09:30")
	for day, n := range map[string]int{"03-16": 10, "03-23": 20, "03-30": 12, "04-06": 99} {
		d.calls("answered", "", 1, d.times(n, "2026-"+day+" 09:00")...)
	}
	r := d.plan("2026-04-06")
	want := rota.Check{Monday: must(practice.ParseDate("2026-03-30")), HalfHours: 1, Calls: 12, ForecastOut: 3, LastWeekOut: 8}
	if got := shown(r.Days[0].Slots[18].Calls); got != "14" || len(r.Checks) != 1 || r.Checks[0] != want {
		t.Errorf("got a forecast of %s, and checks %+v", got, r.Checks)
	}
}

// The month is like a real line's: calls come at random, with a morning rush, and some days are busier than others.
func TestTheForecastBeatsTheSameAsLastWeek(t *testing.T) {
	d := newDesk(t, "mon-fri 08:00-18:00")
	random := rand.New(rand.NewPCG(1, 2))
	var times []time.Time
	for day := range 28 {
		opens, busy := d.at("2026-03-09 08:00").AddDate(0, 0, day), 1+random.NormFloat64()/10
		for minute := 0.0; minute < 600; minute += random.ExpFloat64() / (busy * (0.2 + math.Exp(-minute/60))) {
			times = append(times, opens.Add(time.Duration(minute*float64(time.Minute))))
		}
	}
	d.calls("answered", "", 3, times...)
	checks := d.plan("2026-04-06").Checks
	if len(checks) != 2 {
		t.Fatalf("got checks %+v, want the third and fourth weeks", checks)
	}
	if last := checks[1]; last.HalfHours != 100 || last.Error() > 0.9*last.LastWeekError() {
		t.Errorf("the last week gave %+v", last)
	}
}
