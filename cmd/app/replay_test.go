package main

import (
	"strings"
	"testing"
	"time"

	"callvault/internal/access/audit"
	"callvault/internal/vault"
)

func TestReplayCommandRehearsesAndReplaysARangeWithNoServer(t *testing.T) {
	i := newInstall(t)
	d := i.open()
	i.run("source", "add", "main", "--provider", "twilio", "--secret", "token")
	for day, id := range []string{"CA1", "CA2"} {
		body := "CallSid=" + id + "&CallStatus=completed&CallbackSource=call-progress-events&Direction=inbound"
		if _, err := vault.Hold(t.Context(), d.Pool, []vault.Event{{
			Delivery: vault.Delivery{Method: "POST", URL: "/", Body: []byte(body)},
			SourceID: 1, Origin: vault.Webhook, ReceivedAt: time.Date(2026, 3, 1+day, 9, 0, 0, 0, time.UTC),
		}}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := d.Workers().Step(t.Context(), vault.Live); err != nil {
		t.Fatal(err)
	}
	if _, err := d.Pool.Exec(t.Context(), "UPDATE calls SET queue = 'Stale'"); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct{ args, want string }{
		{"--dry-run --until 2026-03-02", "CA1 changed Queue Stale - Dry run of 1 events: 1 calls would change"},
		{"--until 2026-03-02", "Replayed 1 events."},
		{"--dry-run", "CA2 changed Queue Stale - Dry run of 2 events: 1 calls would change"},
	} {
		out := i.run(strings.Fields("replay " + step.args)...)
		if !strings.Contains(strings.Join(strings.Fields(out), " "), step.want) {
			t.Errorf("replay %s said:\n%s", step.args, out)
		}
	}
	for _, args := range []string{"replay --until soon", "replay --since 1h --until 2h"} {
		if out, err := i.command(strings.Fields(args)...).CombinedOutput(); err == nil || !strings.Contains(string(out), "--until") {
			t.Errorf("%s: %v: %s", args, err, out)
		}
	}
}

func TestSetAsideCommandTakesOnlyDeadEventsAndIsAudited(t *testing.T) {
	i := newInstall(t)
	d := i.open()
	i.run("source", "add", "main", "--provider", "twilio", "--secret", "token")
	for _, body := range []string{"one", "two", "three"} {
		if _, err := vault.Hold(t.Context(), d.Pool, []vault.Event{{Delivery: vault.Delivery{Method: "POST", URL: "/", Body: []byte(body)}, SourceID: 1, Origin: vault.Webhook}}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := d.Pool.Exec(t.Context(), "UPDATE pending SET lane = 2 WHERE event_id < 3"); err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{"": "give either", "1 --all": "give either", "1 3": "event 3 is pending", "1 9": "no such event", "--all --source other": "other"} {
		if out, err := i.command(strings.Fields("set-aside " + args)...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("set-aside %s: %v: %s", args, err, out)
		}
	}
	for _, args := range []string{"set-aside 1", "set-aside --all --source main"} {
		if out := i.run(strings.Fields(args)...); !strings.Contains(out, "set aside: 1.") {
			t.Errorf("%s said %s", args, out)
		}
	}
	lines, _, err := audit.Search(t.Context(), d.Pool, audit.Filter{Action: "event.set_aside", Outcome: audit.Done}, 10)
	if err != nil || len(lines) != 2 || !strings.Contains(lines[1].Detail, "1") {
		t.Errorf("the audit log has %+v: %v", lines, err)
	}
}
