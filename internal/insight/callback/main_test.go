package callback_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/insight/callback"
	"callvault/internal/practice"
	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const patient, other = "+12025557341", "+12025557342"

var (
	nine  = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	north = practice.Site{ID: 1, Slug: "north", Zone: time.UTC}
	south = practice.Site{ID: 2, Slug: "south", Zone: time.UTC}
	sites = []practice.Site{north, south}

	everywhere = practice.Scope{All: true}
	desk1      = callback.Actor{Name: "desk1", Scope: everywhere}
	desk2      = callback.Actor{Name: "desk2", Scope: everywhere}
	manager    = callback.Actor{Name: "manager", Scope: everywhere, Manager: true}
)

// office is a desk over calls that a test writes as the workers would. Times are minutes after nine.
type office struct {
	*callback.Service
	t    testing.TB
	pool *pgxpool.Pool
	now  time.Time
}

// offices returns a way to run subtests, each on the same database made empty.
func offices(t *testing.T) func(name string, test func(*office)) {
	pool := pgtest.Pool(t)
	(&office{t: t, pool: pool}).exec(`INSERT INTO sources (id, name, provider, created_at) OVERRIDING SYSTEM VALUE
		VALUES (101, 'main', 'twilio', $1), (102, 'files', 'import', $1)`, nine)
	(&office{t: t, pool: pool}).exec(`INSERT INTO sites (slug, name, zone, hours, target_s, short_s, created_at)
		VALUES ('north', 'North', 'UTC', 'always', 60, 5, $1), ('south', 'South', 'UTC', 'always', 60, 5, $1)`, nine)
	return func(name string, test func(*office)) {
		t.Run(name, func(t *testing.T) {
			o := &office{t: t, pool: pool, now: minute(60)}
			o.Service = callback.NewService(pool, func() time.Time { return o.now })
			o.empty()
			o.exec(`UPDATE sites SET zone = 'UTC', hours = 'always', callback_tries = 3`)
			test(o)
		})
	}
}

func minute(n int) time.Time { return nine.Add(time.Duration(n) * time.Minute) }

func (o *office) empty() {
	o.exec(`DELETE FROM calls; DELETE FROM callback_actions`)
}

func (o *office) exec(sql string, args ...any) {
	o.t.Helper()
	_, err := o.pool.Exec(o.t.Context(), sql, args...)
	o.must(err)
}

func (o *office) must(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

// call writes one that lasts a minute.
func (o *office) call(site practice.Site, at int, direction, number, outcome string) uuid.UUID {
	o.t.Helper()
	id, from, to := uuid.New(), number, "+12025550100"
	if direction == "outbound" {
		from, to = to, from
	}
	o.exec(`INSERT INTO calls (id, started_at, ended_at, source_id, site_id, inferred, settled, recovered, direction, state, outcome,
			provider_call_id, from_number, to_number, queue, agent, places, talk_s)
		VALUES ($1, $2, $3, 101, $4, false, false, false, $5, 'ended', $6, '', $7, $8, '', '', '{}', 60)`,
		id, minute(at), minute(at+1), site.ID, direction, outcome, from, to)
	return id
}

func (o *office) miss(site practice.Site, at int, number string) uuid.UUID {
	o.t.Helper()
	return o.call(site, at, "inbound", number, "abandoned")
}

func (o *office) list() callback.View {
	o.t.Helper()
	list, err := o.View(o.t.Context(), callback.Query{Scope: everywhere, Sites: sites, Limit: 100})
	o.must(err)
	return list
}

// expect checks the list, written as "site last-digits xattempts claimant" for each row.
func (o *office) expect(want ...string) {
	o.t.Helper()
	var got []string
	for _, row := range o.list().Rows {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s x%d %s", sites[row.SiteID-1].Slug, strings.TrimPrefix(row.Number, "+1202555"), len(row.Attempts), row.Claim.By)))
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		o.t.Errorf("the list is %q, want %q", got, want)
	}
}

func (o *office) record(who callback.Actor, id uuid.UUID, outcome callback.Outcome, note string) {
	o.t.Helper()
	o.must(errOf(o.Record(o.t.Context(), who, id, outcome, note)))
}

func errOf(_ callback.Row, err error) error { return err }

// set changes a call's columns, and returns its id.
func (o *office) set(id uuid.UUID, columns string) uuid.UUID {
	o.t.Helper()
	o.exec(`UPDATE calls SET `+columns+` WHERE id = $1`, id)
	return id
}
