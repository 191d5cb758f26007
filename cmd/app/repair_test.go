package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/app"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/damage"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
	"callvault/internal/vault/vaultdb"
)

const (
	storedEvents = 120
	longValues   = "(SELECT reltoastrelid FROM pg_class WHERE relname = 'events')"
	allCalls     = "SELECT count(*) || md5(string_agg(c::text, '' ORDER BY id)) FROM calls c"
	wholeEvents  = "SELECT count(*)::text FROM events WHERE octet_length(head) > 0"
)

var firstReceipt = time.Now().UTC().Add(-72 * time.Hour).Truncate(time.Minute)

func (i install) check(err error) {
	i.t.Helper()
	if err != nil {
		i.t.Fatal(err)
	}
}

// withOpen keeps the private database running for no longer than the work.
func (i install) withOpen(work func(*app.Data)) {
	i.t.Helper()
	d := i.open()
	work(d)
	i.check(d.Close())
}

func (i install) value(sql string) (value string) {
	i.t.Helper()
	i.withOpen(func(d *app.Data) { i.check(d.Pool.QueryRow(i.t.Context(), sql).Scan(&value)) })
	return value
}

// holdCalls stores a one-event call for each minute from first to last. The tenth's body is too long for a page.
func (i install) holdCalls(d *app.Data, first, last int) {
	i.t.Helper()
	for n := first; n <= last; n++ {
		body := fmt.Appendf(nil, "CallSid=CA%d&CallStatus=busy&CallbackSource=x&Direction=inbound&To=%%2B12025550100&From=%%2B1312555%04d&Filler=", n, n)
		for n == 10 && len(body) < 20_000 {
			body = append(body, rand.Text()...)
		}
		event := vault.Event{Delivery: vault.Delivery{Method: "POST", Body: body}, SourceID: 1, Origin: vault.Sweep}
		event.Key, event.ReceivedAt = fmt.Sprint("event ", n), firstReceipt.Add(time.Duration(n)*time.Minute)
		// Twice, since a repeat uses up an id, which must not be taken for a lost event's.
		for range 2 {
			_, err := vault.Hold(i.t.Context(), d.Pool, []vault.Event{event})
			i.check(err)
		}
	}
}

// withHistory makes an installation with some calls, and leaves it stopped.
func withHistory(t *testing.T) install {
	t.Helper()
	i := newInstall(t)
	i.withOpen(func(d *app.Data) {
		i.run("site", "add", "north", "--number", "+12025550100", "--hours", "never")
		i.run("source", "add", "main", "--provider", "twilio", "--secret", "token")
		i.holdCalls(d, 1, storedEvents)
		i.check(d.Workers().DrainBulk(t.Context()))
	})
	return i
}

// flipBits damages the same page of each relation on disk.
func (i install) flipBits(page int64, relations ...string) {
	i.t.Helper()
	var pages []pgtest.Page
	i.withOpen(func(d *app.Data) {
		for _, relation := range relations {
			pages = append(pages, pgtest.PageOf(i.t, d.Pool, i.data, relation, page))
		}
	})
	for _, p := range pages {
		p.FlipBit(i.t)
	}
}

func (i install) says(out string, phrases ...string) {
	i.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(out, phrase) {
			i.t.Errorf("no %q in:\n%s", phrase, out)
		}
	}
}

// doctorOn is doctor's line about one check.
func (i install) doctorOn(check trust.Code) string {
	out, _ := i.command("doctor").Output() // Its status tells of every check.
	for line := range strings.Lines(string(out)) {
		if words := strings.Fields(line); len(words) > 1 && words[1] == string(check) {
			return strings.Join(words, " ")
		}
	}
	return string(out)
}

// worksAgain runs the commands that damage stops.
func (i install) worksAgain() {
	i.t.Helper()
	i.says(i.doctorOn(trust.Damage), "ok damage")
	i.run("backup", filepath.Join(i.t.TempDir(), "after.zip"))
	i.run("replay")
	i.run("erase", "+13125550050")
}

func TestADamagedPageOfEventsIsFoundAndOnlyThatPageIsGivenUp(t *testing.T) {
	i := withHistory(t)
	calls := i.value(allCalls)
	onPage := i.value("SELECT count(*)::text FROM events WHERE (ctid::text::point)[0] = 1")
	others := "SELECT md5(string_agg(e::text, '' ORDER BY id)) FROM events e WHERE "
	survivors := i.value(others + "(ctid::text::point)[0] <> 1")
	period := i.value("SELECT format('%L AND %L', min(received_at) - interval '1 minute', max(received_at) + interval '61 seconds') FROM events WHERE (ctid::text::point)[0] = 1")
	lostCaller := i.value("SELECT from_number FROM calls c JOIN facts f ON f.call_id = c.id JOIN events e ON e.id = f.event_id WHERE (e.ctid::text::point)[0] = 1 AND from_number <> '+13125550050' LIMIT 1")
	i.flipBits(1, "'events'")
	d := i.open()

	for _, args := range [][]string{{"backup", filepath.Join(t.TempDir(), "b.zip")}, {"erase", "+13125559999"}, {"replay"}} {
		i.mustFail(`run "callvault repair"`, args...)
	}
	i.says(i.doctorOn(trust.Damage), "FAIL damage", "1 page of the table events", "callvault repair")
	i.mustFail("--accept-loss", "repair")
	i.says(i.doctorOn(trust.Damage), "FAIL damage")

	i.says(i.run("repair", "--accept-loss"), "Gave up 1 page.", "Lost "+onPage+" raw events", "What they said about "+onPage+" calls is kept", "is repaired")
	if i.value(allCalls) != calls {
		t.Error("the calls have changed")
	}
	if i.value(others+"octet_length(head) > 0") != survivors {
		t.Error("events on other pages have changed")
	}
	if gaps := i.value("SELECT string_agg(format('%L AND %L', started_at, ended_at), ', ') FROM incidents WHERE code = 'downtime' AND site_id = 0"); gaps != period {
		t.Errorf("the gaps are %s, want %s", gaps, period)
	}
	if count, err := vaultdb.New(d.Pool).EventCount(t.Context()); err != nil || count != storedEvents {
		t.Errorf("the vault counts %d events: %v", count, err)
	}
	i.worksAgain()
	i.run("erase", lostCaller)
	if left := i.value("SELECT count(*)::text FROM facts WHERE position('" + lostCaller[2:] + "' IN facts) > 0"); left != "0" {
		t.Errorf("an erasure missed %s facts of a lost event", left)
	}
	i.holdCalls(d, storedEvents+1, storedEvents+1)
	i.says(i.run("repair"), "No damage was found")
}

func TestADamagedLongValueCostsOnlyThatEventsBytes(t *testing.T) {
	i := withHistory(t)
	calls := i.value(allCalls)
	i.flipBits(1, longValues)
	i.open()
	i.mustFail("callvault repair", "backup", filepath.Join(t.TempDir(), "b.zip"))
	i.says(i.doctorOn(trust.Damage), "FAIL damage", "1 page of the table events")

	i.says(i.run("repair", "--accept-loss"), "Lost 1 raw event received between "+firstReceipt.Add(10*time.Minute).Format(time.RFC3339))
	if i.value(allCalls) != calls || i.value(wholeEvents) != fmt.Sprint(storedEvents-1) || i.value("SELECT event_key FROM events WHERE head = ''") != "event 10" {
		t.Error("more was lost than one event's bytes")
	}
	i.worksAgain()
}

func TestDamageToIndexesAndDerivedRowsIsRepairedWithoutLoss(t *testing.T) {
	i := withHistory(t)
	calls := i.value(allCalls)
	i.flipBits(1, "'events_pkey'", "'calls_by_site'", "'calls'", "'facts'",
		"(SELECT indexrelid FROM pg_index WHERE indrelid = "+longValues+")")
	i.open()
	i.says(i.doctorOn(trust.Damage), "FAIL damage", "the index events_pkey", "the table calls", "the table facts", "the index pg_toast")

	i.says(i.run("repair"), "Rebuilt the index events_pkey", "is repaired")
	if i.value(allCalls) != calls || i.value(wholeEvents) != fmt.Sprint(storedEvents) || i.value("SELECT count(*)::text FROM facts") != fmt.Sprint(storedEvents) {
		t.Error("something was lost")
	}
	if gaps := i.value("SELECT count(*)::text FROM incidents"); gaps != "0" {
		t.Errorf("%s gaps were recorded", gaps)
	}
	i.worksAgain()
}

func TestEventsThatWereWaitingAreReadOrNamedAsLost(t *testing.T) {
	i := withHistory(t)
	i.withOpen(func(d *app.Data) { i.holdCalls(d, storedEvents+1, storedEvents+5) })
	i.flipBits(0, "'pending'")
	i.says(i.run("repair"), "Every event is replayed")
	if calls := i.value("SELECT count(*)::text FROM calls"); calls != fmt.Sprint(storedEvents+5) {
		t.Errorf("there are %s calls", calls)
	}

	i.withOpen(func(d *app.Data) { i.holdCalls(d, storedEvents+6, storedEvents+6) })
	page, err := strconv.ParseInt(i.value("SELECT (ctid::text::point)[0]::text FROM events ORDER BY id DESC LIMIT 1"), 10, 64)
	i.check(err)
	i.flipBits(page, "'events'")
	i.says(i.run("repair", "--accept-loss"), "1 event had not been read yet", "recorded as a gap")
	if waiting := i.value("SELECT count(*)::text FROM pending"); waiting != "0" {
		t.Errorf("%s lost events would wait for ever", waiting)
	}
}

func TestDamageToEveryTableAtOnceCanBeRepaired(t *testing.T) {
	i := withHistory(t)
	i.run("user", "add", "desk@example.org", "--role", "staff", "--password", "a password for tests", "--site", "north")
	const references = "SELECT string_agg(conname || pg_get_constraintdef(oid), '' ORDER BY conname) FROM pg_constraint WHERE contype = 'f'"
	before := i.value(references)
	var tables []string
	i.withOpen(func(d *app.Data) {
		rows, _ := d.Pool.Query(t.Context(), "SELECT quote_literal(t) FROM unnest($1::text[]) t WHERE pg_relation_size(to_regclass(t)) > 0", damage.TableNames())
		var err error
		tables, err = pgx.CollectRows(rows, pgx.RowTo[string])
		i.check(err)
	})
	if !slices.Contains(tables, "'settings'") || !slices.Contains(tables, "'goose_db_version'") {
		t.Fatalf("only %v have pages", tables)
	}
	i.flipBits(0, tables...)
	i.says(i.doctorOn(trust.Database), "FAIL database", "callvault repair")

	i.says(i.run("repair", "--accept-loss"), "Wrote the table sites afresh. Kept 1 row from a damaged page", "callvault user add", "kept forever", "is repaired")
	i.open()
	if i.value(references) != before {
		t.Error("the foreign keys are not as they were")
	}
	// In case the bit fell in its secret.
	i.run("source", "change", "main", "--key-lost", "--secret", "token")
	i.worksAgain()
}

func TestARestoreCuresDamageAndKeepsNewerEvents(t *testing.T) {
	i := withHistory(t)
	file := filepath.Join(t.TempDir(), "before.zip")
	i.run("backup", file)
	i.withOpen(func(d *app.Data) { i.holdCalls(d, storedEvents+1, storedEvents+5) })
	i.flipBits(1, "'events'", longValues, "'events_pkey'")
	i.open()
	i.says(i.doctorOn(trust.Damage), "FAIL damage")

	i.run("restore", "--replace", file)
	if got := i.value(wholeEvents); got != fmt.Sprint(storedEvents+5) {
		t.Errorf("%s events are left", got)
	}
	i.worksAgain()
}

// loseThePrograms makes the private database one of a version that no machine has, which its running server does not notice.
func (i install) loseThePrograms() {
	i.t.Helper()
	i.check(os.WriteFile(filepath.Join(i.data, "postgres", "data", "PG_VERSION"), []byte("12\n"), 0o600))
}
