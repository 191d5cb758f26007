package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/insight/insightdb"
	"callvault/internal/insight/report"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/duty"
	"callvault/internal/practice"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

// outage is instances' custody logs and recorders on one database. Times are seconds after morning.
type outage struct {
	t    *testing.T
	pool *pgxpool.Pool
	now  time.Time
}

// process is one run of an instance.
type process struct {
	*outage
	dir      string
	custody  vault.Custody
	refusals int64
	proof    vault.Proof
	log      *trust.CustodyLog
}

func (o *outage) at(second int) { o.now = morning.Add(time.Duration(second) * time.Second) }

func (o *outage) start(second int, dir string) *process {
	o.at(second)
	p := &process{outage: o, dir: dir}
	p.log = trust.NewCustodyLog(dir, trust.Intake{
		Instance: dir, Custody: func() vault.Custody { return p.custody }, Refusals: func() int64 { return p.refusals },
		Proof: func() vault.Proof { return p.proof }, Now: func() time.Time { return o.now },
	})
	return p
}

// spoolUntil runs the process without its database.
func (p *process) spoolUntil(second int) {
	p.custody.Diverted = true
	p.at(second)
	p.log.Note()
}

// record runs it with its database, and with so many events left in its spool.
func (p *process) record(second int, spooled int64) {
	p.t.Helper()
	p.at(second)
	p.custody = vault.Custody{Spool: vault.SpoolState{Events: spooled}}
	v := trust.Verdict{At: p.now}
	if spooled > 0 {
		v.Reasons = []trust.Reason{{Code: trust.Database, Since: p.now}}
	}
	if err := (trust.Recorder{DB: p.pool, Holder: duty.Holder("one"), Custody: p.log}).Record(p.t.Context(), v); err != nil {
		p.t.Fatal(err)
	}
}

func TestAnOutageIsAGapOnlyWhereCustodyIsNotProven(t *testing.T) {
	t.Parallel()
	// The database is last written at second 0, and again at 600. Each case returns the process that is running by then.
	for name, c := range map[string]struct {
		during func(first *process) *process
		want   []string
	}{
		"all spooled": {func(p *process) *process { p.spoolUntil(600); return p }, []string{"database 0-600 delayed"}},
		"a refusal": {func(p *process) *process {
			p.spoolUntil(200)
			p.refusals++
			p.spoolUntil(201)
			p.spoolUntil(400)
			p.custody.Spool.Failure = "full"
			p.spoolUntil(450)
			return p
		}, []string{"database 0-199 delayed", "database 199-201 missing", "database 201-399 delayed", "database 399-450 missing", "database 450-600 delayed"}},
		"a restart": {func(p *process) *process { p.spoolUntil(100); return p.start(120, p.dir) },
			[]string{"database 0-100 delayed", "downtime 100-120 missing", "database 100-120 missing", "database 120-600 delayed"}},
		"a quick restart": {func(p *process) *process { p.spoolUntil(100); return p.start(103, p.dir) },
			[]string{"database 0-100 delayed", "database 100-103 missing", "database 103-600 delayed"}},
		"a restart that loses the account": {func(p *process) *process {
			p.spoolUntil(100)
			if err := os.WriteFile(filepath.Join(p.dir, "outage.json"), []byte(`{"runs":[`), 0o600); err != nil {
				p.t.Fatal(err)
			}
			return p.start(120, p.dir)
		}, []string{"downtime 0-120 missing", "database 120-600 delayed"}},
		"a plain start": {func(p *process) *process { return p.start(598, p.dir) }, []string{"downtime 0-600 missing"}},
		"another instance dies with its spool": {func(p *process) *process {
			other := p.start(0, p.t.TempDir())
			other.record(0, 0)
			other.spoolUntil(300)
			return p
		}, []string{"database 0-600 missing"}},
		"another instance had stopped cleanly": {func(p *process) *process {
			other := p.start(0, p.t.TempDir())
			other.log.EndRun()
			other.record(0, 0)
			return p
		}, []string{"database 0-600 delayed"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := &outage{t: t, pool: pgtest.Pool(t)}
			first := o.start(-60, t.TempDir())
			first.record(0, 0)
			last := c.during(first)
			if name != "a plain start" {
				last.record(600, 7)
			}
			last.record(600, 0)

			o.want(c.want...)
		})
	}
}

func TestAnUnprovenTimeIsAGapOnlyIfTheWayInWasShut(t *testing.T) {
	t.Parallel()
	for stage, want := range map[vault.Stage]string{vault.AtSocket: "unproven 0-25 missing", vault.AtClaim: "unproven 0-25 delayed"} {
		t.Run(string(stage), func(t *testing.T) {
			t.Parallel()
			o := &outage{t: t, pool: pgtest.Pool(t)}
			p := o.start(0, t.TempDir())
			for second := range 26 {
				p.proof = vault.Proof{Passed: true, FailedAt: stage, Age: time.Duration(second) * time.Second}
				p.record(second, 0)
			}
			err := insightdb.New(o.pool).IncidentAdd(t.Context(), insightdb.IncidentAddParams{Code: string(trust.Unproven), StartedAt: morning, EndedAt: &o.now})
			if err != nil {
				t.Fatal(err)
			}
			o.want(want)
		})
	}
}

// want checks the incidents as a report lists them.
func (o *outage) want(want ...string) {
	o.t.Helper()
	today := report.Range{Sites: []practice.Site{{ID: 1, Zone: time.UTC}}, TodayOnly: true}
	coverage, err := report.NewReader(o.pool, func() time.Time { return o.now }).Coverage(o.t.Context(), today)
	if err != nil {
		o.t.Fatal(err)
	}
	var got []string
	for _, i := range coverage.Incidents {
		got = append(got, fmt.Sprintf("%s %.0f-%.0f %s", i.Code, i.From.Sub(morning).Seconds(), i.To.Sub(morning).Seconds(), i.Effect))
	}
	if diff := cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare)); diff != "" {
		o.t.Error(diff)
	}
}
