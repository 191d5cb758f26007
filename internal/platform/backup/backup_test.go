package backup_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/db"
	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/platform/backup"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// olderBackup was written by the first release. It has a site, a source, an admin and two calls in two events.
const olderBackup = "../../app/testdata/release-1/backup.zip"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func column(t *testing.T, pool *pgxpool.Pool, query string) []string {
	t.Helper()
	rows, _ := pool.Query(t.Context(), query)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	must(t, err)
	return values
}

// contents asks PostgreSQL, and not the backup's own list, which tables there are.
func contents(t *testing.T, pool *pgxpool.Pool) map[string][]string {
	t.Helper()
	all := map[string][]string{}
	for _, table := range column(t, pool, "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema AND tablename <> 'goose_db_version'") {
		all[table] = column(t, pool, "SELECT t::text FROM "+table+" t ORDER BY 1")
	}
	return all
}

func write(t *testing.T, pool *pgxpool.Pool) (string, backup.Manifest) {
	t.Helper()
	var file bytes.Buffer
	manifest, err := backup.Write(t.Context(), pool, &file, time.Now())
	must(t, err)
	path := filepath.Join(t.TempDir(), "backup.zip")
	must(t, os.WriteFile(path, file.Bytes(), 0o600))
	return path, manifest
}

func restore(t *testing.T, path, databaseURL string, replace bool) error {
	t.Helper()
	file, err := backup.Open(path)
	must(t, err)
	defer func() { must(t, file.Close()) }()
	c := app.Defaults()
	c.DatabaseURL, c.DataDir = databaseURL, t.TempDir()
	d, _, err := app.Restore(t.Context(), c, file, app.RestoreOptions{Replace: replace, Adopt: true})
	if err != nil {
		return err
	}
	return d.Close()
}

func TestTheListOfObjectsIsWhatTheMigrationsMake(t *testing.T) {
	const catalog = `SELECT CASE relkind WHEN 'r' THEN 'TABLE ' WHEN 'v' THEN 'VIEW ' ELSE 'OTHER ' END || relname FROM pg_class
		WHERE relnamespace = current_schema::regnamespace AND relkind NOT IN ('i', 'S')
		UNION ALL SELECT 'FUNCTION ' || proname FROM pg_proc WHERE pronamespace = current_schema::regnamespace
		UNION ALL SELECT 'TYPE ' || typname FROM pg_type WHERE typnamespace = current_schema::regnamespace AND typrelid = 0 AND typelem = 0`
	pool := pgtest.PoolOn(t, pgtest.EmptyURL(t))
	var made []string
	// One at a time, to see the tables that a later one drops.
	for _, m := range db.Schema {
		_, err := pool.Exec(t.Context(), m.SQL)
		must(t, err)
		made = append(made, column(t, pool, catalog)...)
	}
	slices.Sort(made)
	if diff := cmp.Diff(slices.Compact(made), slices.Sorted(slices.Values(db.Objects()))); diff != "" {
		t.Errorf("db/objects.go (-made +listed):\n%s", diff)
	}
}

func TestAnotherProgramsTableIsLeftAlone(t *testing.T) {
	url := pgtest.URL(t)
	pool := pgtest.PoolOn(t, url)
	_, err := pool.Exec(t.Context(), "CREATE TABLE invoices AS SELECT 'before the backup' AS note")
	must(t, err)
	path, manifest := write(t, pool)
	if slices.ContainsFunc(manifest.Tables, func(table backup.Table) bool { return table.Name == "invoices" }) {
		t.Error("it is in the backup")
	}
	_, err = pool.Exec(t.Context(), "UPDATE invoices SET note = 'after the backup'")
	must(t, err)
	// The file's number would change if the table were emptied or written afresh.
	const state = "SELECT note || pg_relation_filenode('invoices') FROM invoices"
	want := column(t, pool, state)
	// The first empties our tables, and the second drops them and makes them again.
	for _, file := range []string{path, olderBackup} {
		must(t, restore(t, file, url, true))
		if got := column(t, pool, state); !slices.Equal(got, want) {
			t.Errorf("after restoring %s it holds %q, want %q", file, got, want)
		}
	}
}

func TestNoTableIsLeftOut(t *testing.T) {
	pool := pgtest.Pool(t)
	_, manifest := write(t, pool)
	var written []string
	for _, table := range manifest.Tables {
		written = append(written, table.Name)
	}
	for table := range contents(t, pool) {
		if !slices.Contains(written, table) {
			t.Errorf("%s is not in the backup", table)
		}
	}
	// An empty table would hide both of these faults until someone needed the backup.
	for _, reference := range column(t, pool, "SELECT conrelid::regclass || ' ' || confrelid::regclass FROM pg_constraint WHERE contype = 'f'") {
		if from, to, _ := strings.Cut(reference, " "); slices.Index(written, from) < slices.Index(written, to) {
			t.Errorf("%s is restored before %s, to which it refers", from, to)
		}
	}
	if loose := column(t, pool, `SELECT oid::regclass::text FROM pg_class WHERE relkind = 'S'
		AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype IN ('a', 'i'))`); len(loose) > 0 {
		t.Errorf("a backup does not carry sequences that belong to no column: %v", loose)
	}
}

func TestEveryRowComesBack(t *testing.T) {
	a := apptest.Start(t)
	a.AddUser("staff@example.org", auth.Staff, a.AddSite("north", "Northside", "+12025550100"))
	a.AddToken("wall", auth.Display)
	twilio := twiliosim.Account{URL: a.AddSource("main", "twilio", "token"), Token: "token"}
	abandoned := sim.Call{ID: "CA1", Line: "+12025550100", Patient: "+13125550141", Queue: "Reception", Start: time.Now().Add(-time.Hour), Wait: time.Minute, Outcome: call.Abandoned}
	must(t, sim.NewSteps(twilio, abandoned).Until(t.Context(), time.Now()))
	a.Settle()
	gone := a.AddSite("south", "Southgate")
	a.Stop()
	before := pgtest.PoolOn(t, a.Config.DatabaseURL)
	_, err := before.Exec(t.Context(), "DELETE FROM sites WHERE id = $1", gone.ID)
	must(t, err)

	path, _ := write(t, before)
	url := pgtest.EmptyURL(t)
	must(t, restore(t, path, url, false))
	after := pgtest.PoolOn(t, url)
	want, got := contents(t, before), contents(t, after)
	// Sums are counted afresh, and each restored call marks its day for that.
	if len(got["rollups"]) != 0 || len(got["rollup_marks"]) == 0 {
		t.Errorf("the restore left %d sums and %d marks", len(got["rollups"]), len(got["rollup_marks"]))
	}
	for _, changedOnPurpose := range append([]string{"settings", "event_count", "duties", "incidents", "reconciliation"}, db.Derived...) {
		delete(want, changedOnPurpose)
		delete(got, changedOnPurpose)
	}
	if diff := cmp.Diff(want, got); diff != "" || len(got["calls"]) != 1 {
		t.Errorf("%d calls (-backed up +restored):\n%s", len(got["calls"]), diff)
	}
	const counters = "SELECT sequencename || ' ' || last_value FROM pg_sequences WHERE sequencename ~ '^(sites|events|users)_' ORDER BY 1"
	if diff := cmp.Diff(column(t, before, counters), column(t, after, counters)); diff != "" {
		t.Errorf("ids would be given out again:\n%s", diff)
	}
}

func TestAnOlderReleasesBackupRestores(t *testing.T) {
	const shape = `SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = current_schema
		UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = current_schema
		UNION ALL SELECT tgname FROM pg_trigger WHERE NOT tgisinternal ORDER BY 1`
	current := column(t, pgtest.Pool(t), shape)
	for name, url := range map[string]string{"no tables": pgtest.EmptyURL(t), "this release's empty tables": pgtest.URL(t)} {
		t.Run(name, func(t *testing.T) {
			must(t, restore(t, olderBackup, url, false))
			a := apptest.Start(t, func(c *app.Config) { c.DatabaseURL = url })
			if diff := cmp.Diff(current, column(t, a.Pool, shape)); diff != "" {
				t.Errorf("the schema is not this release's:\n%s", diff)
			}
			if calls := a.Calls(); len(calls) != 2 || calls[1].From != "+13125550141" || calls[0].Outcome != call.Missed {
				t.Errorf("calls: %+v", calls)
			}
			if events := contents(t, a.Pool)["events"]; len(events) != 2 {
				t.Errorf("%d events", len(events))
			}
		})
	}
}

func TestAnOlderBackupReplacesDataOnlyIfAskedAndWhole(t *testing.T) {
	a := apptest.Start(t)
	a.AddSite("east", "Eastfield")
	a.Stop()
	url := a.Config.DatabaseURL
	pool := pgtest.PoolOn(t, url)
	before := contents(t, pool)

	content, err := os.ReadFile(olderBackup)
	must(t, err)
	content[bytes.Index(content, []byte("calls.copy"))+40] ^= 0xff
	damaged := filepath.Join(t.TempDir(), "damaged.zip")
	must(t, os.WriteFile(damaged, content, 0o600))
	if err := restore(t, olderBackup, url, false); !errors.Is(err, app.ErrNotEmpty) {
		t.Errorf("unasked: %v", err)
	}
	if restore(t, damaged, url, true) == nil {
		t.Error("a damaged file was restored")
	}
	if diff := cmp.Diff(before, contents(t, pool)); diff != "" {
		t.Errorf("a refused restore changed:\n%s", diff)
	}

	must(t, restore(t, olderBackup, url, true))
	if sites := column(t, pool, "SELECT slug FROM sites"); !slices.Equal(sites, []string{"north"}) {
		t.Errorf("sites: %v", sites)
	}
}

func TestANewerReleasesBackupIsRefused(t *testing.T) {
	pool := pgtest.Pool(t)
	_, err := pool.Exec(t.Context(), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)")
	must(t, err)
	path, _ := write(t, pool)
	if _, err := backup.Open(path); err == nil || !strings.Contains(err.Error(), "newer Callvault") {
		t.Errorf("got %v", err)
	}
}
