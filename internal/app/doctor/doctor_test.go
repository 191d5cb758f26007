package doctor_test

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/db"
	"callvault/internal/app"
	"callvault/internal/app/doctor"
	"callvault/internal/platform/platformdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect checks that just these checks fail, each given as "name: some of its words", and returns the whole report.
func expect(t *testing.T, c app.Config, failures ...string) (report string) {
	t.Helper()
	findings, err := doctor.Examine(t.Context(), c)
	must(t, err)
	for _, f := range findings {
		report += string(f.Result) + " " + f.Check + " " + f.Text + "\n"
	}
	failed := slices.DeleteFunc(findings, func(f doctor.Finding) bool { return f.Result != doctor.Failed })
	if !slices.EqualFunc(failed, failures, func(f doctor.Finding, want string) bool {
		check, words, _ := strings.Cut(want, ": ")
		return f.Check == check && strings.Contains(f.Text, words)
	}) {
		t.Errorf("want the failures %q:\n%s", failures, report)
	}
	return report
}

func wantLine(t *testing.T, report, line string) {
	t.Helper()
	if !strings.Contains(report, line) {
		t.Errorf("no %q in:\n%s", line, report)
	}
}

// running starts an installation with a site and a source, and returns the settings that doctor would have.
func running(t *testing.T, tweaks ...func(*app.Config)) (*apptest.App, app.Config) {
	t.Helper()
	a := apptest.Start(t, tweaks...)
	a.AddSite("north", "Northside")
	a.AddSource("main", "twilio", "token")
	apptest.Eventually(t, "the server to take its duty", func() bool {
		standing, err := platformdb.New(a.Pool).DatabaseStanding(t.Context(), a.Config.Now())
		return err == nil && standing.Serving
	})
	c := a.Config
	c.PublicURL = a.Address
	return a, c
}

// hangsUp is an address of our own at which nothing answers.
func hangsUp(t *testing.T) string {
	t.Helper()
	return serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
}

func serve(t *testing.T, h http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

func TestNothingIsCreated(t *testing.T) {
	t.Parallel()
	c := app.Defaults()
	c.DataDir, c.PublicURL = filepath.Join(t.TempDir(), "missing"), hangsUp(t)
	expect(t, c, "data_folder: does not exist", "database: There is no database")
	c.DatabaseURL = pgtest.EmptyURL(t)
	expect(t, c, "data_folder: does not exist", "database: no Callvault tables")

	version, err := postgres.SchemaVersion(t.Context(), pgtest.PoolOn(t, c.DatabaseURL))
	if _, statErr := os.Stat(c.DataDir); err != nil || version != 0 || !errors.Is(statErr, fs.ErrNotExist) {
		t.Errorf("schema %d (%v), and the folder gives %v", version, err, statErr)
	}
}

func TestAnOlderSchemaIsMigratedAndANewerIsReported(t *testing.T) {
	t.Parallel()
	c := app.Defaults()
	c.DataDir, c.PublicURL, c.DatabaseURL = t.TempDir(), hangsUp(t), pgtest.EmptyURL(t)
	must(t, postgres.Prepare(t.Context(), c.DatabaseURL))
	_, err := pgtest.PoolOn(t, c.DatabaseURL).Exec(t.Context(), db.Schema[0].SQL+"; INSERT INTO goose_db_version (version_id, is_applied) VALUES (1, true)")
	must(t, err)
	report := expect(t, c)
	wantLine(t, report, "It was 1 until now")
	wantLine(t, report, "skip public_url Callvault has not been started yet")

	_, err = pgtest.PoolOn(t, c.DatabaseURL).Exec(t.Context(), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)")
	must(t, err)
	expect(t, c, "migrations: install the newer release", "public_url: does not answer")
}

func TestThePublicURLMustReachThisInstallation(t *testing.T) {
	t.Parallel()
	a, c := running(t)
	wantLine(t, expect(t, c), "ok public_url")
	passing := func(prefix string) string {
		return serve(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.URL.Path, prefix) {
				httputil.NewSingleHostReverseProxy(a.Public).ServeHTTP(w, r)
			} else {
				w.WriteHeader(http.StatusUnauthorized)
			}
		})
	}
	for address, words := range map[string]string{
		apptest.Start(t).Address: "another installation",
		hangsUp(t):               "Callvault is running, but",
		passing("/healthz"):      "/hooks/ there is answered 401",
		serve(t, http.RedirectHandler(a.Address+"/healthz", http.StatusFound).ServeHTTP): "answers 302, but not from Callvault",
	} {
		c.PublicURL = address
		expect(t, c, "public_url: "+words)
	}
	c.PublicURL = passing("/hooks/")
	wantLine(t, expect(t, c), "skip public_url")

	secure := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(a.Public))
	defer secure.Close()
	c.PublicURL = secure.URL
	wantLine(t, expect(t, c, "certificate: not signed by an authority"), "ok public_url")

	a.Stop()
	c.PublicURL = hangsUp(t)
	expect(t, c, "public_url: Start the service")
}

func TestFaultsAreFoundWithTheirCure(t *testing.T) {
	t.Parallel()
	proxy := pgtest.NewProxy(t, pgtest.URL(t))
	a, c := running(t, func(c *app.Config) { c.DatabaseURL = proxy.URL() })

	later := c
	later.Now = func() time.Time { return time.Now().Add(2 * time.Hour) }
	expect(t, later, "silence: Ring the site")

	readOnly := c
	readOnly.DatabaseURL += "&default_transaction_read_only=on"
	expect(t, readOnly, "database: takes no writes")

	key := a.Sources.Keyring.Path()
	must(t, os.Chmod(key, 0o644))
	expect(t, c, "key: chmod 600")
	must(t, os.Remove(key))
	expect(t, c, "key: --key-lost")

	a.Stop()
	c.PublicURL = hangsUp(t)
	dir := filepath.Join(c.DataDir, "spool")
	spool := vault.NewSpool(dir, c.SpoolLimit)
	must(t, spool.Append(vault.Event{SourceID: 1, Origin: vault.Webhook, ReceivedAt: time.Now()}))
	spool.Close()
	proxy.Cut()
	report := expect(t, c, "database: check that PostgreSQL is running", "key: --key-lost", "spool: waiting in it: 1", "public_url: does not answer")
	wantLine(t, report, "skip silence")
	wantLine(t, report, "ok disk")

	must(t, os.RemoveAll(dir))
	must(t, os.WriteFile(dir, nil, 0o600))
	expect(t, c, "database: ", "key: ", "spool: not a directory", "public_url: ")
}
