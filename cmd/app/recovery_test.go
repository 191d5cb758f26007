package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"callvault/internal/platform/localpg"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

// operator looks after one installation with a site, the source main and a backup of that.
type operator struct {
	install
	url    string // of the database; empty for the private one
	backup string
	sent   int
}

func newOperator(t *testing.T, ownDatabase bool) *operator {
	o := &operator{install: newInstall(t), backup: filepath.Join(t.TempDir(), "backup.zip")}
	if ownDatabase {
		o.url = pgtest.EmptyURL(t)
	}
	o.do("site", "add", "north", "--number", "+12025550100")
	o.do("source", "add", "main", "--provider", "twilio", "--secret", "token")
	o.do("backup", o.backup)
	return o
}

func (o *operator) must(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

func (o *operator) with(args ...string) []string { return append(args, "--database-url="+o.url) }

func (o *operator) do(args ...string) string {
	o.t.Helper()
	return o.run(o.with(args...)...)
}

// start returns once the server answers, with a function that stops it.
func (o *operator) start() (stop func()) {
	o.t.Helper()
	server := o.command(o.with("serve")...)
	server.Stderr = o.t.Output()
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) } // A clean stop takes the private database with it.
	o.must(server.Start())
	ended := make(chan struct{}, 1)
	go func() {
		_ = server.Wait()
		ended <- struct{}{}
	}()
	stop = sync.OnceFunc(func() {
		_ = server.Cancel()
		<-ended
	})
	o.t.Cleanup(stop)
	apptest.Eventually(o.t, "the server to listen", func() bool {
		if len(ended) > 0 {
			o.t.Fatal("the server stopped by itself")
		}
		return o.page("/healthz") != ""
	})
	return stop
}

func (o *operator) page(path string) string {
	req, err := http.NewRequestWithContext(o.t.Context(), http.MethodGet, "http://"+o.listen+path, nil)
	o.must(err)
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return ""
	}
	defer func() { _ = res.Body.Close() }()
	body, _ := io.ReadAll(res.Body)
	return string(body)
}

func (o *operator) wantPage(words string) {
	o.t.Helper()
	apptest.Eventually(o.t, "the first page to say "+words, func() bool { return strings.Contains(o.page("/"), words) })
}

func (o *operator) deliver(source, token string) error {
	o.sent++
	body := fmt.Appendf(nil, "CallSid=CA%d&CallStatus=busy&CallbackSource=x&Direction=inbound&To=%%2B12025550100", o.sent)
	account := twiliosim.Account{URL: "http://" + o.listen + "/hooks/twilio/" + source, Token: token}
	return sim.Send(o.t.Context(), account, sim.Webhook{Body: func() []byte { return body }})
}

// send has n webhooks acknowledged, each a call of its own.
func (o *operator) send(n int, source, token string) {
	o.t.Helper()
	for range n {
		o.must(o.deliver(source, token))
	}
}

func (o *operator) awaitSource(source, token string) {
	o.t.Helper()
	apptest.Eventually(o.t, "the server to know "+source, func() bool { return o.deliver(source, token) == nil })
}

// wantCalls waits for the export to have so many calls from each source, and no others.
func (o *operator) wantCalls(want map[string]int) {
	o.t.Helper()
	apptest.Eventually(o.t, fmt.Sprint("these calls: ", want), func() bool {
		exported, total := o.do("export"), 0
		for source, n := range want {
			if total += n; strings.Count(exported, ","+source+",CA") != n {
				return false
			}
		}
		return strings.Count(exported, "\n") == total
	})
}

func (o *operator) sql(url, statements string) {
	o.t.Helper()
	conn, err := pgx.Connect(o.t.Context(), url)
	o.must(err)
	_, err = conn.Exec(o.t.Context(), statements)
	o.must(errors.Join(err, conn.Close(o.t.Context())))
}

// recreate drops the operator's own database and makes an empty one of that name.
func (o *operator) recreate() {
	config, err := pgx.ParseConfig(o.url)
	o.must(err)
	elsewhere := strings.Replace(o.url, "/"+config.Database+"?", "/postgres?", 1)
	o.sql(elsewhere, "DROP DATABASE "+config.Database+" WITH (FORCE)")
	o.sql(elsewhere, "CREATE DATABASE "+config.Database+" TEMPLATE template0")
}

func TestSpooledWebhooksOutlastAStartBeforeTheRestore(t *testing.T) {
	o := newOperator(t, false)
	folder := filepath.Join(o.data, "postgres")
	o.must(os.Truncate(filepath.Join(folder, "data", "global", "pg_control"), 10))
	stop := o.start()
	o.send(30, "main", "token")
	o.wantPage("callvault doctor")
	stop()
	o.mustFail("rename postgres/", "restore", "--replace", o.backup)

	o.must(os.Rename(folder, folder+".damaged"))
	o.start()
	o.send(1, "main", "token")
	o.wantPage("callvault restore --replace FILE")
	o.mustFail("callvault adopt", "site", "list")
	if localpg.Exists(o.data) {
		t.Error("a new database was made unasked")
	}
	o.do("restore", "--replace", o.backup)
	o.wantCalls(map[string]int{"main": 31})
}

func TestARestoreIntoARecreatedDatabaseKeepsEachSourcesWebhooks(t *testing.T) {
	o := newOperator(t, true)
	o.do("source", "add", "later", "--provider", "twilio", "--secret", "token")
	o.do("source", "change", "main", "--secret", "rotated")
	stop := o.start()
	o.recreate()
	o.wantPage("is empty")
	o.send(3, "main", "rotated")
	o.send(5, "later", "token")
	stop()

	// On another machine, which then gives the number that later had to a new source.
	elsewhere := "--data=" + t.TempDir()
	o.do("restore", o.backup, elsewhere)
	o.do("source", "add", "third", "--provider", "twilio", "--secret", "token", elsewhere, "--key=@"+filepath.Join(o.data, "key"))
	o.start()
	o.wantCalls(map[string]int{"main": 3, "later": 5})
	o.send(1, "main", "rotated")
	o.send(1, "later", "token")
	o.wantCalls(map[string]int{"main": 4, "later": 6})
}

func TestReplacingKeepsWhatCameAfterTheBackupHoweverOften(t *testing.T) {
	o := newOperator(t, true)
	o.start()
	o.do("source", "add", "later", "--provider", "twilio", "--secret", "token")
	o.awaitSource("later", "token")
	o.send(4, "main", "token")
	o.wantCalls(map[string]int{"main": 4, "later": 1})
	o.mustFail("--replace", o.with("restore", o.backup)...)
	for round := range 2 {
		if out := o.do("restore", "--replace", o.backup); !strings.Contains(out, fmt.Sprintf("Kept %d events", 5+round)) {
			t.Errorf("restore said %q", out)
		}
		o.send(1, "later", "token")
		o.wantCalls(map[string]int{"main": 4, "later": 2 + round})
	}
}

func TestAMissingOrStrayVariableReachesNoOtherDatabase(t *testing.T) {
	o := newOperator(t, true)
	for _, command := range [][]string{{"site", "list"}, {"backup", o.backup + "2"}, {"erase", "+13125550141"}, {"restore", o.backup}, {"doctor"}} {
		o.mustFail("set DATABASE_URL", command...)
	}
	named := o.url
	o.url = ""
	stop := o.start()
	o.send(2, "main", "token")
	o.wantPage("set DATABASE_URL")
	stop()
	if o.url = named; localpg.Exists(o.data) {
		t.Error("a second database was made")
	}
	o.start()
	o.wantCalls(map[string]int{"main": 2})

	config, err := pgx.ParseConfig(o.url)
	o.must(err)
	rehearsal := "--data=" + filepath.Join(t.TempDir(), "rehearsal")
	o.do("export", rehearsal)
	o.mustFail(config.Database, o.with("restore", "--replace", o.backup, rehearsal)...)
	o.run("restore", o.backup, rehearsal)
	o.mustFail("unset DATABASE_URL", o.with("restore", "--replace", o.backup, rehearsal)...)
	o.mustFail("unset DATABASE_URL", o.with("export", rehearsal)...)
}

func TestGoingBackAReleaseLosesNothing(t *testing.T) {
	o := newOperator(t, true)
	stop := o.start()
	o.send(2, "main", "token")
	o.wantCalls(map[string]int{"main": 2})
	stop()
	o.sql(o.url, `CREATE TABLE payroll (id int); INSERT INTO payroll VALUES (1);
		CREATE TABLE newer (site_id int REFERENCES sites); ALTER TABLE events ADD newer int; ALTER TABLE calls ADD newer int;
		UPDATE installation SET objects = objects || 'TABLE newer'::text;
		INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)`)

	o.start()
	o.send(3, "main", "token")
	o.wantPage("newer Callvault")
	o.do("restore", "--replace", o.backup)
	o.wantCalls(map[string]int{"main": 5})
	// The newer release can make its table again, and another program's is still there.
	o.sql(o.url, "CREATE TABLE newer (id int); SELECT 1 / count(*) FROM payroll")
}

func TestAdoptingStartsAfreshAndALaterRestoreKeepsItAll(t *testing.T) {
	o := newOperator(t, true)
	stranger := filepath.Join(t.TempDir(), "stranger.zip")
	elsewhere := []string{"--data=" + t.TempDir(), "--database-url=" + pgtest.EmptyURL(t)}
	o.run(append(elsewhere, "site", "add", "south")...)
	o.run(append(elsewhere, "backup", stranger)...)
	o.mustFail("another installation", "site", "list", elsewhere[1])
	o.mustFail("another installation", o.with("restore", "--replace", stranger)...)

	o.do("token", "add", "leaver", "--role", "admin")
	o.backup += ".later"
	o.do("backup", o.backup)
	o.do("token", "remove", "leaver")

	o.start()
	o.recreate()
	o.wantPage("callvault adopt")
	o.send(2, "main", "token")
	o.do("adopt")
	o.wantCalls(map[string]int{"main": 2})
	o.send(1, "main", "token")
	o.wantCalls(map[string]int{"main": 3})
	if sites := o.do("site", "list"); strings.Contains(sites, "north") {
		t.Errorf("a fresh start has %s", sites)
	}

	o.do("restore", "--replace", o.backup)
	o.send(1, "main", "token")
	o.wantCalls(map[string]int{"main": 4})
	if sites := o.do("site", "list"); !strings.Contains(sites, "north") {
		t.Errorf("the restore has %s", sites)
	}
	if tokens := o.do("token", "list"); strings.Contains(tokens, "leaver") {
		t.Errorf("a revoked token is back: %s", tokens)
	}
}

func TestADamagedSpoolFileIsAGap(t *testing.T) {
	o := newOperator(t, true)
	named := o.url
	o.url = "postgres://" + apptest.ReserveAddress(t) + "/away"
	stop := o.start()
	o.send(8, "main", "token")
	stop()
	files, err := filepath.Glob(filepath.Join(o.data, "spool", "*.spool"))
	o.must(err)
	info, err := os.Stat(files[0])
	o.must(err)
	o.must(os.Truncate(files[0], info.Size()/2))

	o.url = named
	o.start()
	o.wantCalls(map[string]int{"main": 4})
	apptest.Eventually(t, "the file to be set aside", func() bool {
		_, err := os.Stat(files[0] + ".damaged")
		return err == nil
	})
	o.sql(o.url, `SELECT 1 / count(*) FROM incidents WHERE code = 'downtime' AND message LIKE '%damaged%'
		AND started_at < (SELECT min(received_at) FROM events) AND ended_at > (SELECT max(received_at) FROM events)`)
}

func TestAServerWithoutPostgreSQLsProgramsSpools(t *testing.T) {
	o := newOperator(t, false)
	version := filepath.Join(o.data, "postgres", "data", "PG_VERSION")
	installed, err := os.ReadFile(version)
	o.must(err)
	o.must(os.WriteFile(version, []byte("12\n"), 0o600))
	o.start()
	o.send(3, "main", "token")
	o.wantPage("callvault doctor")
	o.mustFail("PostgreSQL 12", "doctor")
	o.must(os.WriteFile(version, installed, 0o600))
	o.wantCalls(map[string]int{"main": 3})

	// Nor does a stray variable move the installation, and leave those three behind.
	o.mustFail("events that the backup lacks", "restore", o.backup, "--database-url="+pgtest.EmptyURL(t))
}

func TestNoRehearsalReachesTheLiveDatabase(t *testing.T) {
	o := newOperator(t, true)
	o.do("site", "add", "south")
	o.start()
	apptest.Eventually(t, "the server to report", func() bool { return strings.Contains(o.do("instance", "list"), o.data) })
	direct, scratch := "--direct-database-url="+o.url, "--database-url="+pgtest.EmptyURL(t)
	o.run("restore", "--replace", o.backup, "--data="+filepath.Join(t.TempDir(), "private"), direct)
	o.mustFail("another database", "restore", "--replace", o.backup, scratch, direct)
	rehearsal := "--data=" + t.TempDir()
	o.run("restore", o.backup, rehearsal, scratch)
	o.mustFail("is not the database of", o.with("restore", "--replace", o.backup, rehearsal)...)
	if sites := o.do("site", "list"); !strings.Contains(sites, "south") {
		t.Errorf("the live database has %s", sites)
	}
}

func TestAFolderThatNeverHadASourceMayTurnToItsOwnDatabase(t *testing.T) {
	live := newOperator(t, true)
	second := &operator{install: install{t, filepath.Join(t.TempDir(), "second"), live.listen}}
	stop := second.start()
	second.wantPage("Sign in")
	stop()
	key, err := os.ReadFile(filepath.Join(live.data, "key"))
	live.must(err)
	live.must(os.WriteFile(filepath.Join(second.data, "key"), key, 0o600))
	second.url = live.url
	second.start()
	second.awaitSource("main", "token")
	live.wantCalls(map[string]int{"main": 1})
}

func TestASourceEnteredAgainBeforeTheRestoreKeepsItsNewSecret(t *testing.T) {
	lost := newOperator(t, true)
	o := &operator{install: install{t, t.TempDir(), lost.listen}, url: pgtest.EmptyURL(t)}
	key, err := os.ReadFile(filepath.Join(lost.data, "key"))
	o.must(err)
	o.must(os.WriteFile(filepath.Join(o.data, "key"), key, 0o600))
	o.do("source", "add", "main", "--provider", "twilio", "--secret", "new")
	o.start()
	o.awaitSource("main", "new")
	o.do("restore", "--replace", "--adopt", lost.backup)
	o.wantCalls(map[string]int{"main": 1})
	o.send(1, "main", "new")
	o.wantCalls(map[string]int{"main": 2})
}
