package app_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"callvault/internal/app"
	"callvault/internal/platform/backup"
	"callvault/internal/platform/installation"
	"callvault/internal/platform/postgres"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

// firstRelease holds what that release stored, and the script that had it do so. The backup has calls 1
// and 2, the second erased. The database also has the source later and call 3. Calls 4 and 5 are in the spool.
const firstRelease = "testdata/release-1"

func firstReleaseFolder(t *testing.T) (*clinic, app.Config) {
	t.Parallel()
	c, config := &clinic{t: t}, app.Defaults()
	config.DatabaseURL, config.DataDir = pgtest.EmptyURL(t), filepath.Join(t.TempDir(), "data")
	c.must(os.CopyFS(config.DataDir, os.DirFS(filepath.Join(firstRelease, "data"))))
	return c, config
}

func (c *clinic) loadFirstRelease(url string) {
	file, err := os.Open(filepath.Join(firstRelease, "database.sql.gz"))
	c.must(err)
	defer func() { _ = file.Close() }()
	unpacked, err := gzip.NewReader(file)
	c.must(err)
	dump, err := io.ReadAll(unpacked)
	c.must(err)
	conn, err := pgx.Connect(c.t.Context(), url)
	c.must(err)
	_, err = conn.Exec(c.t.Context(), string(dump))
	c.must(err)
	c.must(conn.Close(c.t.Context()))
}

func (c *clinic) restoreFirstRelease(config app.Config, o app.RestoreOptions) {
	file, err := backup.Open(filepath.Join(firstRelease, "backup.zip"))
	c.must(err)
	defer func() { c.must(file.Close()) }()
	d, _, err := app.Restore(c.t.Context(), config, file, o)
	if c.must(err); d != nil {
		c.must(d.Close())
	}
}

func (c *clinic) serveFirstRelease(config app.Config, want ...string) {
	c.t.Helper()
	c.App = apptest.Start(c.t, func(to *app.Config) { to.DatabaseURL, to.DataDir = config.DatabaseURL, config.DataDir })
	apptest.Eventually(c.t, "the spool to drain", func() bool { return c.Trust.Check(c.t.Context()).Custody.Spool.Bytes == 0 })
	c.Settle()
	var got []string
	for _, one := range c.Calls() {
		from, _, _ := strings.Cut(one.From, ":")
		source, _ := c.Pool.Query(c.t.Context(), "SELECT name FROM sources WHERE id = $1", one.SourceID)
		name, err := pgx.CollectOneRow(source, pgx.RowTo[string])
		c.must(err)
		got = append(got, one.ProviderCallID+" "+name+" "+from+" "+string(one.Outcome))
	}
	if diff := cmp.Diff(want, slices.Sorted(slices.Values(got))); diff != "" {
		c.t.Errorf("calls:\n%s", diff)
	}
	if damaged := c.Trust.Current().Custody.Spool.DamagedFiles; damaged != 0 {
		c.t.Errorf("%d spool files were taken for damaged", damaged)
	}

	// The key opens both sources' secrets, and the token still works.
	for _, source := range []string{"main", "later"} {
		if c.twilio = (twiliosim.Account{URL: c.Address + "/hooks/twilio/" + source, Token: "token"}); c.post(finished(9)) != 200 {
			c.t.Errorf("source %s refuses its webhooks", source)
		}
	}
	token, err := os.ReadFile(filepath.Join(firstRelease, "token"))
	c.must(err)
	req, err := http.NewRequestWithContext(c.t.Context(), http.MethodGet, c.Address+"/api/v1/calls", nil)
	c.must(err)
	req.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	res, err := http.DefaultClient.Do(req)
	c.must(err)
	if c.must(res.Body.Close()); res.StatusCode != http.StatusOK {
		c.t.Errorf("the token gets %d", res.StatusCode)
	}
}

var firstReleaseCalls = []string{
	"CA1 main +13125550141 missed", "CA2 main erased missed", "CA3 later +13125550143 missed", "CA4 main +13125550144 missed", "CA5 later +13125550145 missed",
}

func TestTheFirstReleasesDatabaseKeyAndSpoolOpenWhole(t *testing.T) {
	c, config := firstReleaseFolder(t)
	c.loadFirstRelease(config.DatabaseURL)
	c.serveFirstRelease(config, firstReleaseCalls...)
}

func TestTheFirstReleasesBackupRestoresUnderItsSpool(t *testing.T) {
	c, config := firstReleaseFolder(t)
	c.restoreFirstRelease(config, app.RestoreOptions{})
	c.serveFirstRelease(config, slices.Delete(slices.Clone(firstReleaseCalls), 2, 3)...)
}

func TestAnUpgradedDatabaseGoesBackToTheFirstReleaseAndForwardAgain(t *testing.T) {
	c, config := firstReleaseFolder(t)
	c.loadFirstRelease(config.DatabaseURL)
	upgraded, err := app.Open(t.Context(), config)
	c.must(err)
	c.must(upgraded.Close())

	c.restoreFirstRelease(config, app.RestoreOptions{Replace: true, ForOlderRelease: true})
	if version, err := postgres.SchemaVersion(t.Context(), pgtest.PoolOn(t, config.DatabaseURL)); version != 15 {
		t.Fatalf("schema %d: %v", version, err)
	}
	c.serveFirstRelease(config, firstReleaseCalls...)
}

func TestGoingBackWithTheDatabaseLostKeepsTheNewerSourcesAndIsNotUndone(t *testing.T) {
	c, config := firstReleaseFolder(t)
	running := apptest.Start(t, func(to *app.Config) { to.DatabaseURL, to.DataDir = config.DatabaseURL, config.DataDir })
	c.restoreFirstRelease(config, app.RestoreOptions{ForOlderRelease: true})
	apptest.Eventually(t, "the server to stand back", func() bool {
		trouble := running.Unusable()
		return trouble != nil && trouble.Problem == installation.Older
	})
	var sources string
	var schema int
	c.must(pgtest.PoolOn(t, config.DatabaseURL).QueryRow(t.Context(),
		"SELECT string_agg(id || name, ' ' ORDER BY id), (SELECT max(version_id) FROM goose_db_version) FROM sources").Scan(&sources, &schema))
	if sources != "1main 2later" || schema != 15 {
		t.Errorf("sources %q at schema %d", sources, schema)
	}
}

func TestAnotherInstallationOfTheFirstReleaseIsRefusedUnchanged(t *testing.T) {
	c, config := firstReleaseFolder(t)
	c.loadFirstRelease(config.DatabaseURL)
	c.must(installation.Binding{ID: uuid.New()}.Write(config.DataDir))
	if _, err := app.Open(t.Context(), config); err == nil || !strings.Contains(err.Error(), "another installation") {
		t.Errorf("got %v", err)
	}
	if version, err := postgres.SchemaVersion(t.Context(), pgtest.PoolOn(t, config.DatabaseURL)); version != 15 {
		t.Errorf("schema %d: %v", version, err)
	}
}
