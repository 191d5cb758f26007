package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/vault"
)

func (i install) mustFail(cure string, args ...string) {
	i.t.Helper()
	if out, err := i.command(args...).CombinedOutput(); err == nil || !strings.Contains(string(out), cure) {
		i.t.Errorf("callvault %v: %v: %s", args, err, out)
	}
}

func TestABackupRestoresWholeAndNeverOverwritesUnasked(t *testing.T) {
	old := newInstall(t)
	fresh := install{t, filepath.Join(t.TempDir(), "data"), old.listen}
	file := filepath.Join(t.TempDir(), "backup.zip")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	old.mustFail("no database", "backup", file)
	if _, err := os.Stat(old.data); err == nil {
		t.Error("backup made a data folder")
	}

	before := old.open()
	old.run("site", "add", "north", "--number", "+12025550100")
	old.run("source", "add", "main", "--provider", "twilio", "--secret", "token")
	event := func(n int) []vault.Event {
		body := fmt.Appendf(nil, "CallSid=CA%d&CallStatus=busy&CallbackSource=x&To=%%2B12025550100&Odd=\x00\xff\t\\.\n", n)
		return []vault.Event{{Delivery: vault.Delivery{Method: "POST", Body: body}, SourceID: 1, Origin: vault.Sweep, ReceivedAt: time.Now()}}
	}
	_, err := vault.Hold(t.Context(), before.Pool, event(1))
	must(err)
	must(before.Workers().DrainBulk(t.Context()))
	link, err := before.Accounts.Invite(t.Context(), "desk@example.org", "", auth.Staff, practice.Scope{All: true})
	must(err)
	old.run("backup", file)
	old.mustFail("exists already", "backup", file)
	old.mustFail("--replace", "restore", file)

	content, err := os.ReadFile(file)
	must(err)
	content[strings.Index(string(content), "events.copy")+30] ^= 0xff
	must(os.WriteFile(file+".damaged", content, 0o600))
	old.mustFail("nothing was changed", "restore", "--replace", file+".damaged")

	if out := fresh.run("restore", file); !strings.Contains(out, "Restored 1 calls and 1 events") || !strings.Contains(out, "CALLVAULT_KEY: source main.") {
		t.Errorf("restore said %q", out)
	}
	after := fresh.open()
	const everything = "SELECT (SELECT array_agg(c)::text FROM calls c) || (SELECT array_agg(e)::text FROM events e)"
	var want, got string
	must(before.Pool.QueryRow(t.Context(), everything).Scan(&want))
	must(after.Pool.QueryRow(t.Context(), everything).Scan(&got))
	if got != want {
		t.Errorf("restored %s\nwant %s", got, want)
	}
	if _, err := after.Accounts.LinkHolder(t.Context(), link.Secret); !errors.Is(err, auth.ErrNoLink) {
		t.Errorf("a link from before the backup: %v", err)
	}
	if lines, _, err := audit.Search(t.Context(), after.Pool, audit.Filter{Action: "backup.run"}, 1); err != nil || len(lines) != 1 || lines[0].Outcome != audit.Done {
		t.Errorf("the backup's own line is %+v: %v", lines, err)
	}
	if isNew, err := vault.Hold(t.Context(), after.Pool, event(2)); err != nil || !isNew[0] {
		t.Errorf("the next event: %v, %v", isNew, err)
	}
	if incidents, err := trust.RecentIncidents(t.Context(), after.Pool, 0, 10); err != nil || len(incidents) != 1 {
		t.Errorf("incidents %+v, %v", incidents, err)
	}
}
