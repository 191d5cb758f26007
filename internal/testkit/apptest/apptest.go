// Package apptest starts the whole of Callvault, on real PostgreSQL and a
// loopback port, for tests. Their TestMain must call pgtest.Main.
package apptest

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/report"
	"callvault/internal/outbound/mail"
	"callvault/internal/practice"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

// Password is every test user's.
const Password = "a password for tests"

// Grace outlasts the stalls of a loaded machine. A test of a frozen database goes through a pgtest.Proxy, and meets the real limits.
const Grace = 15 * time.Second

// App is a running Callvault that a test may steer. It stops when the test ends.
type App struct {
	*app.App
	Config app.Config
	// Stop shuts it down early.
	Stop func()

	t testing.TB
}

// Start runs Callvault on a fresh database, unless a tweak names one.
func Start(t testing.TB, tweaks ...func(*app.Config)) *App {
	t.Helper()
	c := app.Defaults()
	c.Listen, c.DataDir, c.Log = "127.0.0.1:0", t.TempDir(), slog.New(slog.NewTextHandler(t.Output(), nil))
	c.MicrosoftMail = mail.MicrosoftURLs{} // No test may reach the real one.
	for _, tweak := range tweaks {
		tweak(&c)
	}
	if c.DatabaseURL == "" {
		c.DatabaseURL = pgtest.URL(t)
	}
	if pgtest.IsDirect(c.DatabaseURL) {
		c.Grace = Grace
	}
	running, err := app.Start(t.Context(), c)
	if err != nil {
		t.Fatalf("start Callvault: %v", err)
	}
	return Adopt(t, running, c)
}

// Through is a tweak for a test that cuts the proxy and never stalls it. A cut is noticed at once, so it keeps its Grace.
func Through(proxy *pgtest.Proxy) func(*app.Config) {
	return func(c *app.Config) { c.DatabaseURL, c.Grace = proxy.URL(), Grace }
}

// Adopt takes over a Callvault that the test started by itself, as it must for a private database.
func Adopt(t testing.TB, running *app.App, c app.Config) *App {
	a := &App{App: running, Config: c, t: t}
	a.Accounts.HashCheaply()
	a.Pages.Accounts.HashCheaply()
	a.Stop = sync.OnceFunc(func() { a.must(running.Close()) })
	t.Cleanup(a.Stop)
	return a
}

// Beside is a tweak that starts another instance on this one's database and key.
func (a *App) Beside(c *app.Config) {
	key, err := os.ReadFile(a.Sources.Keyring.Path())
	a.must(err)
	c.DatabaseURL, c.Key, c.Now, c.Sleep = a.Config.DatabaseURL, string(key), a.Config.Now, a.Config.Sleep
}

func (a *App) must(err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatal(err)
	}
}

// Change edits the settings, and returns once the running app knows.
func (a *App) Change(change func(*practice.Editor) error) {
	a.t.Helper()
	a.must(a.Edit(a.t.Context(), change))
	directory, err := a.Trust.Practice.Refresh(a.t.Context(), a.Pool)
	a.must(err)
	// A check that is held up gives up, or returns the one before it.
	Eventually(a.t, "a check that has the change", func() bool {
		return !a.Trust.Check(a.t.Context()).CannotRead && a.Trust.Sources.Revision() >= directory.Revision
	})
}

// AddSite adds a site in UTC that is always open, with its lines and staff phones.
func (a *App) AddSite(slug, name string, numbers ...string) practice.Site {
	a.t.Helper()
	hours, err := practice.ParseHours("always")
	a.must(err)
	site := practice.Site{
		Slug: slug, Name: name, Zone: time.UTC, Hours: hours,
		TargetS: practice.TargetDefault, ShortS: practice.ShortDefault, CreatedAt: a.Config.Now(),
	}
	a.Change(func(e *practice.Editor) (err error) {
		site.ID, err = e.AddSite(a.t.Context(), site)
		for _, number := range numbers {
			if err == nil {
				err = e.Map(a.t.Context(), site.ID, call.Place{Kind: call.PlaceNumber, Value: number}, nil)
			}
		}
		return err
	})
	return site
}

// AddSource adds a source and returns its hook URL.
func (a *App) AddSource(name, provider string, secrets ...string) string {
	a.t.Helper()
	return a.AddSourceWith(name, provider, source.Credentials{Secrets: secrets}).HookURL(a.Public.String())
}

// AddSourceWith adds a source with any credentials.
func (a *App) AddSourceWith(name, provider string, credentials source.Credentials) source.Source {
	a.t.Helper()
	p, err := a.Sources.Provider(provider)
	a.must(err)
	s := source.Source{Name: name, Provider: p, Credentials: credentials, CreatedAt: a.Config.Now()}
	a.Change(func(e *practice.Editor) (err error) {
		s.ID, err = a.Sources.Add(a.t.Context(), e, s)
		return err
	})
	return s
}

// AddUser adds someone who signs in with Password. No sites means all of them.
func (a *App) AddUser(email string, role auth.Role, sites ...practice.Site) {
	a.t.Helper()
	a.must(a.Accounts.AddUser(a.t.Context(), email, Password, role, scopeOf(sites)))
}

// AddToken returns a new API token. No sites means all of them.
func (a *App) AddToken(name string, role auth.Role, sites ...practice.Site) string {
	a.t.Helper()
	token, err := a.Accounts.AddTokenAs(a.t.Context(), auth.Viewer{}, name, role, scopeOf(sites), auth.Never)
	a.must(err)
	return token
}

// SetRegion moves a site to a region, which it makes if need be. An empty name takes it out.
func (a *App) SetRegion(site practice.Site, name string) {
	a.t.Helper()
	a.Change(func(e *practice.Editor) error {
		_, err := e.SetRegion(a.t.Context(), site.ID, name)
		return err
	})
}

// RegionScope is the access that follows a region.
func (a *App) RegionScope(name string) practice.Scope {
	a.t.Helper()
	directory, err := a.Directory(a.t.Context())
	a.must(err)
	scope, err := directory.RegionScope([]string{name})
	a.must(err)
	return scope
}

func scopeOf(sites []practice.Site) practice.Scope {
	return practice.Scope{All: len(sites) == 0, Sites: practice.IDs(sites)}
}

// Begin opens a transaction that may be left idle for as long as the test lasts, as Callvault's own may not.
func (a *App) Begin() pgx.Tx {
	a.t.Helper()
	tx, err := a.Pool.BeginTx(a.t.Context(), pgx.TxOptions{BeginQuery: "BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0"})
	a.must(err)
	a.t.Cleanup(func() { _ = tx.Rollback(context.Background()) })
	return tx
}

// Backlog measures the unfinished work.
func (a *App) Backlog() vault.Backlog {
	a.t.Helper()
	backlog, err := vault.ReadBacklog(a.t.Context(), a.Pool)
	a.must(err)
	return backlog
}

// Settle waits until every event is done or dead. One that the database was slow to take comes by way of the spool.
func (a *App) Settle() {
	a.t.Helper()
	Eventually(a.t, "the workers to finish", func() bool { return a.Trust.Custody().Spool.Events == 0 && a.Backlog().Depth == 0 })
}

// Calls returns every call, newest first.
func (a *App) Calls() []report.Record {
	a.t.Helper()
	directory, err := a.Directory(a.t.Context())
	a.must(err)
	all := report.Filter{Range: report.Range{Sites: directory.InScope(practice.Scope{All: true})}}
	page, err := report.NewReader(a.Pool, a.Config.Now).Calls(a.t.Context(), all, report.Cursor{}, 1_000_000)
	a.must(err)
	return page.Calls
}

// Eventually fails the test unless the condition comes to hold. The limit is
// there to end a test that is broken, not to judge speed.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for pause := time.Duration(0); !holds(); pause = min(2*pause+100*time.Microsecond, 20*time.Millisecond) {
		time.Sleep(pause)
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
