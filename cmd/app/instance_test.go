package main

import (
	"errors"
	"strings"
	"syscall"
	"testing"

	"callvault/internal/testkit/apptest"
	"callvault/internal/vault/instance"
)

func TestAKilledServerIsListedUntilItRestartsOrIsRetired(t *testing.T) {
	i := newInstall(t)
	i.run("site", "add", "north", "--name", "Northside", "--tz", "UTC", "--hours", "always")
	d := i.open()
	reported := func() (list []instance.Instance) {
		list, err := instance.List(t.Context(), d.Pool)
		if err != nil {
			t.Fatal(err)
		}
		return list
	}
	serveUntil := func(signal syscall.Signal) {
		server := i.serve()
		apptest.Eventually(t, "a report", func() bool { return len(reported()) > 0 && reported()[0].Running })
		if err := server.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		_ = server.Wait()
		if _, err := d.Pool.Exec(t.Context(), "UPDATE instances SET reported_at = reported_at - $1::interval", instance.Lapse); err != nil {
			t.Fatal(err)
		}
	}

	serveUntil(syscall.SIGKILL)
	if listed := i.run("instance", "list"); !strings.Contains(listed, i.data) || !strings.Contains(listed, "without a clean stop") {
		t.Errorf("after a kill:\n%s", listed)
	}
	serveUntil(syscall.SIGTERM)
	if left := reported(); len(left) != 0 {
		t.Errorf("after a restart and a clean stop: %+v", left)
	}
	serveUntil(syscall.SIGKILL)
	id := reported()[0].ID
	i.run("instance", "retire", id)
	if _, err := instance.Retire(t.Context(), d.Pool, id); !errors.Is(err, instance.ErrUnknown) {
		t.Errorf("it is still known: %v", err)
	}
}

func TestRemovingASourceNamesItsSites(t *testing.T) {
	i := newInstall(t)
	i.run("site", "add", "north", "--name", "Northside", "--tz", "UTC", "--hours", "always")
	i.open()
	i.run("source", "add", "main", "--provider", "twilio", "--secret", "token", "--site", "north")
	if said := i.run("source", "remove", "main"); !strings.Contains(said, "no calls arrive for Northside") {
		t.Errorf("it said %q", said)
	}
}
