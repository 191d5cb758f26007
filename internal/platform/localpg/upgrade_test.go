package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
)

const clusterID = "SELECT system_identifier FROM pg_control_system()"

// losePrograms makes a cluster one of a version that no machine has, which a
// running server does not notice. So one installed version is enough for these tests.
func losePrograms(t *testing.T, dataDir string) {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(folderOf(dataDir).cluster(), "PG_VERSION"), []byte("12\n"), 0o600))
}

func newestPrograms(t *testing.T) install {
	t.Helper()
	user, err := defaultAccount()
	check(t, err)
	found, err := findInstalls(t.Context(), user, usualPlaces())
	check(t, err)
	return newest(found)
}

func wantNoLeftovers(t *testing.T, dataDir string) {
	t.Helper()
	for _, name := range []string{candidateName, provenName, supersededName} {
		if folderOf(dataDir).has(name) {
			t.Errorf("%s was left behind", name)
		}
	}
}

// writeUntil inserts numbers until ctx ends, and returns those that were acknowledged.
func writeUntil(ctx context.Context, url string) (acknowledged []string) {
	for n := 1; pause(ctx) == nil; n++ {
		conn, err := pgx.Connect(ctx, url)
		if err != nil {
			continue
		}
		if _, err := conn.Exec(ctx, "INSERT INTO written (n) VALUES ($1)", n); err == nil {
			acknowledged = append(acknowledged, strconv.Itoa(n))
		}
		_ = conn.Close(ctx)
	}
	return acknowledged
}

func TestAServerThatOutlivedItsProgramsIsMovedWithEveryAcknowledgedWrite(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := mustStart(t, dir)
	query(t, c.URL(), "CREATE TABLE written (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n int)")
	query(t, c.URL(), "ALTER SYSTEM SET work_mem = '7MB'")
	before := query(t, c.URL(), clusterID)
	check(t, c.CheckPrograms(t.Context()))

	losePrograms(t, dir)
	gone, ok := errors.AsType[*ProgramsGoneError](c.CheckPrograms(t.Context()))
	if !ok || !strings.Contains(gone.CureWhileRunning(), "callvault upgrade-database") {
		t.Fatalf("the loss of the programs reads as %v", gone)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var acknowledged []string
	var writer sync.WaitGroup
	writer.Go(func() { acknowledged = writeUntil(ctx, c.URL()) })
	written := func() string { return query(t, c.URL(), "SELECT count(*) FROM written") }
	waitUntil(t, "a write before", func() bool { return written() != "0" })

	done, err := Upgrade{DataDir: dir, Progress: func(step Step) {
		if step == Comparing {
			_, err := Upgrade{DataDir: dir}.Run(t.Context())
			wantError(t, err, "another upgrade")
			check(t, c.Ensure(t.Context())) // as a running server does, which must leave the candidate alone
		}
	}}.Run(t.Context())
	check(t, err)
	waitUntil(t, "a write after", func() bool { return written() != strconv.FormatInt(done.Rows, 10) })
	stop()
	writer.Wait()

	if !done.Moved || done.From != 12 || done.To != newestPrograms(t).major || query(t, c.URL(), clusterID) == before {
		t.Errorf("the upgrade did %+v", done)
	}
	if lost := query(t, c.URL(), fmt.Sprintf("SELECT unnest('{%s}'::int[]) EXCEPT SELECT n FROM written", strings.Join(acknowledged, ","))); lost != "" {
		t.Errorf("write %s was acknowledged and lost", lost)
	}
	if got := query(t, c.URL(), "SHOW work_mem"); got != "7MB" {
		t.Errorf("the admin's setting is now %s", got)
	}
	check(t, c.CheckPrograms(t.Context()))
	wantNoLeftovers(t, dir)

	if again, err := (Upgrade{DataDir: dir}).Run(t.Context()); err != nil || again.Moved {
		t.Errorf("a second upgrade did %+v, %v", again, err)
	}
}

func TestAStoppedServerWithoutItsProgramsNamesThem(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := Upgrade{DataDir: dir}.Run(t.Context())
	wantError(t, err, "no private database")

	check(t, mustStart(t, dir).Close())
	_, err = Upgrade{DataDir: dir, Programs: dir}.Run(t.Context())
	wantError(t, err, "does not hold the programs", "--programs")

	losePrograms(t, dir)
	_, err = Upgrade{DataDir: dir}.Run(t.Context())
	wantError(t, err, "needs PostgreSQL 12", "apt-get install postgresql-12", "nothing was changed")

	// A server joins all the same, so that it can spool, and start the database once the programs are back.
	c, err := Join(t.Context(), dir)
	check(t, err)
	wantError(t, c.Ensure(t.Context()), "needs PostgreSQL 12")
	check(t, c.Close())
}

func TestAnUpgradeThatIsKilledLosesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := mustStart(t, dir)
	leaveMark(t, c.URL())
	before := query(t, c.URL(), clusterID)
	check(t, c.Close())

	for _, step := range []Step{Copying, Switching, Starting} {
		p := spawn(t, dir, upgradingUntil(step, newestPrograms(t).binDir))
		p.awaitURL(t)
		p.kill(t)
		if step == Starting {
			// As if it had died between the two renames, too.
			check(t, os.Rename(folderOf(dir).cluster(), folderOf(dir).file(supersededName)))
		}
		if !Exists(dir) {
			t.Fatalf("killed at %q, the database does not count as existing", step)
		}
		c := mustStart(t, dir)
		wantMark(t, c.URL())
		query(t, c.URL(), "UPDATE mark SET word = 'kept'")
		if moved := query(t, c.URL(), clusterID) != before; moved != (step == Starting) {
			t.Errorf("killed at %q, moved is %v", step, moved)
		}
		wantNoLeftovers(t, dir)
		check(t, c.Close())
	}
}

func TestACopyThatMayDifferIsNotSwitchedTo(t *testing.T) {
	t.Parallel()
	dir := openTempDir(t)
	c := mustStart(t, dir)
	leaveMark(t, c.URL())
	before := query(t, c.URL(), clusterID)

	for _, mishap := range []struct {
		at       Step
		url, sql string
		want     string
	}{
		{Comparing, socket{cluster: c.candidate().folder.cluster()}.url(), "UPDATE mark SET word = 'kelp'", "differs"},
		{Switching, c.URL(), "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'callvault upgrade'; UPDATE mark SET word = 'kept'", "did not stay up"},
	} {
		_, err := Upgrade{DataDir: dir, Programs: newestPrograms(t).binDir, Progress: func(step Step) {
			if step == mishap.at {
				query(t, mishap.url, mishap.sql)
			}
		}}.Run(t.Context())
		wantError(t, err, "is as it was", mishap.want)
		wantMark(t, c.URL())
		wantNoLeftovers(t, dir)
	}
	if query(t, c.URL(), clusterID) != before {
		t.Error("the cluster was replaced")
	}
}
