package report_test

import (
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// ledger is a database with one site in London, into which a test writes rows by hand.
type ledger struct {
	*report.Reader
	t    *testing.T
	pool *pgxpool.Pool
	site practice.Site
}

func newLedger(t *testing.T, hours, now string) *ledger {
	t.Helper()
	t.Parallel()
	l := &ledger{t: t, pool: pgtest.Pool(t), site: practice.Site{ID: 1, Name: "Northside", TargetS: 60, ShortS: 5}}
	var err error
	if l.site.Zone, err = practice.ParseZone("Europe/London"); err != nil {
		t.Fatal(err)
	}
	if l.site.Hours, err = practice.ParseHours(hours); err != nil {
		t.Fatal(err)
	}
	l.Reader = report.NewReader(l.pool, func() time.Time { return utc(now) })
	return l
}

func utc(text string) time.Time {
	t, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		panic(err)
	}
	return t
}

func date(text string) practice.Date { return practice.DateOf(utc(text + " 00:00")) }

func (l *ledger) exec(sql string, args ...any) {
	l.t.Helper()
	if _, err := l.pool.Exec(l.t.Context(), sql, args...); err != nil {
		l.t.Fatal(err)
	}
}

// listen adds source 1, which serves the site from then on.
func (l *ledger) listen(since string) {
	l.exec(`INSERT INTO sources (name, provider, created_at) VALUES ('main', 'twilio', $1)`, utc(since))
	l.exec(`INSERT INTO feeds (site_id, source_id) VALUES (1, 1)`)
}

func (l *ledger) incident(code, from, to string) {
	l.exec(`INSERT INTO incidents (code, site_id, source_id, started_at, ended_at, message) VALUES ($1, 1, 0, $2, $3, '')`, code, utc(from), utc(to))
}

func (l *ledger) sweep(cause, from, to, at, failure string) {
	l.exec(`INSERT INTO sweeps (source_id, cause, started_at, finished_at, from_at, to_at, listed, stored, recovered, corrected, error)
		VALUES (1, $1, $2, $2, $3, $4, 0, 0, 0, 0, $5)`, cause, utc(at), utc(from), utc(to), failure)
}

// calls adds n alike. An answered one talks for three minutes.
func (l *ledger) calls(n int, at time.Time, from string, outcome call.Outcome, waitS int) {
	l.exec(`INSERT INTO calls (id, started_at, source_id, site_id, wait_s, talk_s, inferred, settled, recovered,
			direction, state, outcome, provider_call_id, from_number, to_number, queue, agent, places)
		SELECT gen_random_uuid(), $1, 1, 1, nullif($2::int, -1), CASE WHEN $3::text = 'answered' THEN 180 END, false, false, false,
			'inbound', 'ended', $3, '', $4, '', '', '', '{}' FROM generate_series(1, $5::int)`, at, waitS, outcome, from, n)
}

func (l *ledger) days(from, to string) report.Range {
	return report.Range{Sites: []practice.Site{l.site}, From: date(from), To: date(to)}
}

func (l *ledger) analyse(q report.Query) *report.Analysis {
	l.t.Helper()
	a, err := l.Analyse(l.t.Context(), q)
	if err != nil {
		l.t.Fatal(err)
	}
	return a
}
