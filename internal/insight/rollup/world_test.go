package rollup_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/insight/rollup"
	"callvault/internal/practice"
	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const day = 24 * time.Hour

// The calls run from late in February into April, across the days on which London's clocks move an hour and Lord Howe's half of one.
var (
	begins = time.Date(2026, 2, 24, 0, 0, 0, 0, time.UTC)
	zones  = []string{"Europe/London", "Australia/Lord_Howe", "Asia/Kathmandu", "America/St_Johns"}
	hours  = []string{"mon-fri 08:15-18:00", "always", "sat-mon 22:00-06:10"}
)

// world is two sites whose calls a test changes in every way that the product can.
type world struct {
	t      *testing.T
	random *rand.Rand
	now    time.Time
	sites  []practice.Site
	keeper *rollup.Keeper
	// bare is the same database, with an empty table in the place of the rollups.
	pool, bare *pgxpool.Pool
}

func newWorld(t *testing.T, seed uint64) *world {
	t.Parallel()
	w := &world{t: t, random: rand.New(rand.NewPCG(seed, 0)), now: begins.Add(42*day + 11*time.Hour), pool: pgtest.Pool(t)}
	w.keeper = &rollup.Keeper{Pool: w.pool, Kinds: append(report.Rollups(), callback.Rollups()), Now: w.clock}
	w.exec(`CREATE SCHEMA bare; CREATE TABLE bare.rollups (LIKE rollups)`)
	config := w.pool.Config()
	config.ConnConfig.RuntimeParams["search_path"] = "bare, public"
	w.bare = must(pgxpool.NewWithConfig(context.Background(), config))
	t.Cleanup(w.bare.Close)

	// The days before the source was made count as imported.
	w.exec(`INSERT INTO sources (name, provider, created_at) VALUES ('main', 'twilio', $1)`, begins.Add(20*day))
	for i := range 2 {
		site := practice.Site{
			ID: int32(i + 1), Slug: fmt.Sprint("site", i), Zone: must(practice.ParseZone(zones[i])), Hours: must(practice.ParseHours(hours[i])), TargetS: 60, ShortS: 5,
		}
		w.exec(`INSERT INTO sites (slug, name, zone, hours, target_s, short_s, created_at) VALUES ($1, $1, 'UTC', 'always', 60, 5, $2)`, site.Slug, begins)
		w.exec(`INSERT INTO feeds (site_id, source_id) VALUES ($1, 1)`, site.ID)
		w.sites = append(w.sites, site)
	}
	for range 150 {
		w.addCall(w.anyTime())
	}
	return w
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func oneOf[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

func (w *world) clock() time.Time { return w.now }

func (w *world) exec(sql string, args ...any) {
	w.t.Helper()
	if _, err := w.pool.Exec(w.t.Context(), sql, args...); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) catchUp() {
	w.t.Helper()
	if err := w.keeper.CatchUp(w.t.Context(), w.sites); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) anyTime() time.Time {
	return begins.Add(time.Duration(w.random.Int64N(int64(w.now.Sub(begins)/time.Second))) * time.Second)
}

func (w *world) anySite() *practice.Site { return &w.sites[w.random.IntN(len(w.sites))] }

// anyNumber has few enough that callers ring again within a week, and enough that some do not.
func (w *world) anyNumber() string { return fmt.Sprint("+120255501", 10+w.random.IntN(14)) }

func (w *world) anyCall(condition string) (id uuid.UUID) {
	w.t.Helper()
	err := w.pool.QueryRow(w.t.Context(), `SELECT id FROM calls ORDER BY `+condition+` DESC, md5(id::text || $1::text) LIMIT 1`, fmt.Sprint(w.random.Int())).Scan(&id)
	if err != nil {
		w.t.Fatal(err)
	}
	return id
}

func (w *world) addCall(at time.Time) (id uuid.UUID) {
	id = uuid.NewSHA1(uuid.Nil, fmt.Append(nil, w.random.Uint64()))
	direction, from, to := "inbound", oneOf(w, w.anyNumber(), w.anyNumber(), w.anyNumber(), ""), "+12025550100"
	if w.random.IntN(5) == 0 {
		direction, from, to = "outbound", to, w.anyNumber()
	}
	w.exec(`INSERT INTO calls (id, started_at, waiting_since, ended_at, source_id, site_id, direction, from_number, to_number, outcome, wait_s, talk_s, queue, agent,
			inferred, settled, recovered, state, provider_call_id, places)
		VALUES ($1, $2, $2, $2::timestamptz + interval '20 minutes', 1, $3, $4, $5, $6, $7, nullif($8::int, -1), nullif($9::int, -1), $10, $11, false, false, false, 'ended', '', '{}')`,
		id, at, w.anySite().ID, direction, from, to, oneOf(w, "answered", "answered", "abandoned", "abandoned", "missed", "voicemail", "menu", "unknown"),
		oneOf(w, -1, 0, 4, 5, 59, 60, 61, 299, 5000, w.random.IntN(400)), oneOf(w, -1, 10, 200, 300), oneOf(w, "", "desk", "nurses"), oneOf(w, "", "101", "102"))
	return id
}

func (w *world) act(kind, outcome string, toSite *int32) {
	w.exec(`INSERT INTO callback_actions (kind, outcome, to_site_id, site_id, number, call_id, call_ids, owed_since, done_by, done_at)
		SELECT $2, $3, $4, site_id, from_number, id, ARRAY[id], started_at, 'desk', least(started_at + $5::interval, $6) FROM calls WHERE id = $1 AND direction = 'inbound'`,
		w.anyCall(`(direction = 'inbound' AND outcome IN ('abandoned', 'missed', 'voicemail'))`), kind, outcome, toSite, oneOf(w, time.Hour, 3*day), w.now)
}

func (w *world) amend(a practice.Amendment) {
	site := w.anySite()
	a.Since = site.Day(w.anyTime())
	if err := site.Amend(a, w.now); err != nil {
		w.t.Fatal(err)
	}
}

const anyAtAll = `(id IS NULL)`

type change struct {
	name  string
	apply func(*world)
}

var changes = []change{
	{"a late call", func(w *world) { w.addCall(w.anyTime()) }},
	{"a call now", func(w *world) { w.addCall(w.now) }},
	{"a live call", func(w *world) {
		w.exec(`UPDATE calls SET state = CASE direction WHEN 'inbound' THEN 'waiting' ELSE 'talking' END, outcome = '', ended_at = NULL, expires_at = $2 WHERE id = $1`,
			w.addCall(w.now), w.now.Add(time.Hour))
	}},
	{"a replay", func(w *world) {
		w.exec(`UPDATE calls SET outcome = $2, state = 'ended', expires_at = NULL WHERE id = $1`, w.anyCall(anyAtAll), oneOf(w, "answered", "missed"))
	}},
	{"a corrected time", func(w *world) {
		w.exec(`UPDATE calls SET started_at = $2, ended_at = $2 WHERE id = $1`, w.anyCall(anyAtAll), w.anyTime())
	}},
	{"an undo", func(w *world) { w.exec(`DELETE FROM calls WHERE id = $1`, w.anyCall(`(outcome = 'answered')`)) }},
	{"an erasure", func(w *world) {
		w.exec(`UPDATE calls SET from_number = $2 WHERE from_number = $1`, w.anyNumber(), fmt.Sprint("erased-", w.random.Int()))
	}},
	{"a moved mapping or a merge", func(w *world) {
		at := w.anyTime()
		w.exec(`UPDATE calls SET site_id = $1 WHERE started_at BETWEEN $2 AND $3`, w.anySite().ID, at, at.Add(3*day))
	}},
	{"a closed call-back", func(w *world) { w.act("close", "spoke", nil) }},
	{"a call-back put back", func(w *world) { w.act("try", "retry", nil) }},
	{"a call-back handed on", func(w *world) { w.act("try", "handed_over", &w.anySite().ID) }},
	{"an outage", func(w *world) {
		w.exec(`INSERT INTO incidents (code, site_id, source_id, started_at, ended_at, message)
			SELECT 'feed_gap', site_id, 0, started_at + interval '1 minute', started_at + interval '30 hours', '' FROM calls WHERE id = $1`, w.anyCall(`(outcome = 'unknown')`))
	}},
	{"a minute", func(w *world) { w.now = w.now.Add(time.Minute) }},
	{"some hours", func(w *world) { w.now = w.now.Add(oneOf(w, 2*time.Hour, 3*day)) }},
	{"a clock set back", func(w *world) { w.now = w.now.Add(-day) }},
	{"new hours", func(w *world) { w.amend(practice.Amendment{Hours: new(must(practice.ParseHours(oneOf(w, hours...))))}) }},
	{"a new target", func(w *world) { w.amend(practice.Amendment{TargetS: new(oneOf[int32](w, 20, 59, 300))}) }},
	{"a new zone", func(w *world) { w.anySite().Zone = must(practice.ParseZone(oneOf(w, zones...))) }},
	{"a closing", func(w *world) { w.anySite().ClosedAt = w.anyTime() }},
	{"an ignored number", func(w *world) {
		w.exec(`INSERT INTO ignored_numbers (number, site_id, reason, marked_by, marked_at) VALUES ($1, $2, '', '', $3) ON CONFLICT DO NOTHING`,
			w.anyNumber(), oneOf(w, nil, &w.anySite().ID), w.now)
	}},
	{"a number no longer ignored", func(w *world) { w.exec(`DELETE FROM ignored_numbers`) }},
}
