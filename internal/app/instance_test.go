package app_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/backup"
	"callvault/internal/practice"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault/instance"
)

var everySite = practice.Scope{All: true}

// beside starts another instance on the same database, and returns the clinic as seen from there.
func (c *clinic) beside(tweaks ...func(*app.Config)) *clinic {
	c.t.Helper()
	other := *c
	other.App = apptest.Start(c.t, append([]func(*app.Config){c.Beside}, tweaks...)...)
	other.twilio.URL = other.Address + "/hooks/twilio/main"
	return &other
}

func (c *clinic) id() string { return c.Trust.Self.ID }

// lapse makes an instance's last report as old as if it had been silent for as long as one lasts.
func (c *clinic) lapse(id string) {
	c.exec("UPDATE instances SET reported_at = reported_at - $2::interval WHERE id = $1", id, instance.Lapse)
}

// vanish stops an instance that cannot reach the database, which to the others is the same as its being killed.
func (c *clinic) vanish() (gone *clinic) {
	c.t.Helper()
	proxy := pgtest.NewProxy(c.t, c.Config.DatabaseURL)
	gone = c.beside(apptest.Through(proxy))
	gone.awaitLive()
	gone.Prove(c.t.Context())
	proxy.Cut()
	if got := gone.post(finished(1)); got != http.StatusOK {
		c.t.Fatalf("status %d", got)
	}
	gone.Stop()
	c.lapse(gone.id())
	return gone
}

func TestAVanishedInstanceRaisesTheBannerUntilItsFolderIsStartedAgain(t *testing.T) {
	c := newClinic(t)
	gone := c.vanish()
	c.stale(trust.Database, "callvault instance retire "+gone.id())

	c.beside().Stop() // Another folder is another instance.
	if !c.Trust.Check(t.Context()).AnyStale() {
		t.Error("live while a webhook waits in a dead instance's spool")
	}
	c.beside(func(config *app.Config) { config.DataDir = gone.Config.DataDir })
	c.awaitLive()
	if events := c.events(); len(events) != 1 {
		t.Errorf("live with %d events stored", len(events))
	}
}

func TestOnlyAnInstanceThatIsGoneCanBeRetired(t *testing.T) {
	c := newClinic(t)
	gone := c.vanish()
	for id, want := range map[string]error{c.id(): instance.ErrRunning, "another": instance.ErrUnknown, gone.id(): nil} {
		c.Prove(t.Context())
		if _, err := instance.Retire(t.Context(), c.Pool, id); !errors.Is(err, want) {
			t.Errorf("retiring %s: %v, want %v", id, err, want)
		}
	}
	c.awaitLive()
}

func TestAnotherInstancesSpoolRaisesTheBannerEvenAfterItStopsCleanly(t *testing.T) {
	c := newClinic(t)
	other := c.beside()
	undo := c.failInserts("XX000", "NEW.id > 0")
	if got := other.post(finished(1)); got != http.StatusOK {
		t.Fatalf("status %d", got)
	}
	c.stale(trust.Database, "is keeping webhooks in its spool")
	other.Stop()
	undo()
	c.stale(trust.Database, "stopped with webhooks in its spool")

	again := c.beside(func(config *app.Config) { config.DataDir = other.Config.DataDir })
	c.awaitLive()
	again.Stop()
	c.lapse(again.id())
	if v := c.Trust.Check(t.Context()); v.AnyStale() {
		t.Errorf("stale after a clean stop: %+v", v.Reasons)
	}
}

func TestAnotherInstanceThatCannotReadItsSpoolOrASecretRaisesTheBanner(t *testing.T) {
	c := newClinic(t)
	unreadable := c.beside(func(config *app.Config) { c.must(os.WriteFile(filepath.Join(config.DataDir, "spool"), nil, 0o600)) })
	c.stale(trust.Database, unreadable.id()+" ("+unreadable.Config.DataDir)
	c.stale(trust.Database, "cannot read its spool")
	unreadable.stale(trust.Database, "spool cannot be read")

	c.beside(func(config *app.Config) { config.Key = "" })
	c.stale(trust.Database, "cannot read its secrets")
}

func TestAReportFromTheFutureIsNotFresh(t *testing.T) {
	c := newClinic(t)
	gone := c.vanish()
	c.exec("UPDATE instances SET reported_at = now() + interval '1 day' WHERE id = $1", gone.id())
	c.stale(trust.Database, "gone silent")
}

func TestARestoreNeitherRevivesAnInstanceNorHidesOne(t *testing.T) {
	c := newClinic(t)
	stoppedSince := c.beside()
	stoppedSince.Prove(t.Context())
	path := filepath.Join(t.TempDir(), "backup.zip")
	file, err := os.Create(path)
	c.must(err)
	_, err = backup.Write(t.Context(), c.Pool, file, morning)
	c.must(errors.Join(err, file.Close()))
	stoppedSince.Stop()
	diedSince := c.vanish()

	saved, err := backup.Open(path)
	c.must(err)
	defer func() { _ = saved.Close() }()
	restored, _, err := app.Restore(t.Context(), c.Config, saved, app.RestoreOptions{Replace: true})
	c.must(err)
	c.must(restored.Close())
	c.exec("UPDATE instances SET restored_at = restored_at - $1::interval", instance.Lapse+time.Second)

	c.stale(trust.Database, diedSince.id())
	_, err = instance.Retire(t.Context(), c.Pool, diedSince.id())
	c.must(err)
	c.awaitLive()
}
