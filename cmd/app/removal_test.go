package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
)

func (i install) wantSaid(phrase string, args ...string) {
	i.t.Helper()
	if said, _ := i.command(args...).CombinedOutput(); !strings.Contains(string(said), phrase) {
		i.t.Errorf("callvault %v said %q, without %q", args, said, phrase)
	}
}

func TestSitesAreClosedAndReopenedByCommand(t *testing.T) {
	i := newInstall(t)
	i.open()
	i.run("site", "add", "north", "--name", "Northside", "--tz", "America/New_York", "--hours", "mon-fri 08:00-18:00", "--target", "45", "--number", "+12025550100")
	i.run("site", "add", "south")
	log := filepath.Join(t.TempDir(), "calls.csv")
	if err := os.WriteFile(log, []byte("started_at,outcome,site\n2026-03-02T14:00:00Z,answered,north\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	i.run("import", log)

	i.wantSaid("Removed site south", "site", "remove", "south")
	i.wantSaid("Closed site north", "site", "remove", "north")
	i.wantSaid("ahead of time", "site", "close", "north", "--since", "2099-01-01")
	i.run("site", "close", "north", "--since", "2026-03-03")
	i.run("site", "close", "north")
	i.wantSaid("closed since 2026-03-03", "site", "list")
	i.wantSaid(",north,", "export")

	i.wantSaid("Reopened site north (America/New_York, open mon-fri 08:00-18:00)", "site", "add", "north")
	if list := strings.Join(strings.Fields(i.run("site", "list")), " "); !strings.HasSuffix(list, "north Northside America/New_York mon-fri 08:00-18:00 45s 45s +12025550100 - -") {
		t.Errorf("the list reads %q", list)
	}
	i.wantSaid("exists already", "site", "add", "north")
}

func TestCommandsSayWhichTokensStopAndWhichInviteesStay(t *testing.T) {
	i := newInstall(t)
	accounts, all := i.open().Accounts, practice.Scope{All: true}
	for id, name := range []string{"removed", "demoted", "stays"} {
		err := accounts.AddUser(t.Context(), name+"@example.org", "a long password", auth.Admin, all)
		if err == nil {
			_, err = accounts.AddTokenAs(t.Context(), auth.Viewer{UserID: int32(id + 1)}, name+" script", auth.Manager, all, "")
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if _, err := accounts.As(auth.Viewer{UserID: 1, Role: auth.Admin}).Invite(t.Context(), "second@example.org", "", auth.Staff, all); err != nil {
		t.Fatal(err)
	}
	if said := i.run("user", "remove", "removed@example.org"); !strings.Contains(said, `Token "removed script", which they made, has stopped`) ||
		!strings.Contains(said, "cannot vouch for:\n  second@example.org") {
		t.Errorf("the removal said %q", said)
	}
	i.wantSaid(`Token "demoted script", which they made, has stopped`, "user", "change", "demoted@example.org", "--role", "staff")
	if list := i.run("token", "list"); strings.Count(list, " script") != 1 || !strings.Contains(list, "stays script") {
		t.Errorf("the tokens left are:\n%s", list)
	}
}

func TestMetricsRoleByCommand(t *testing.T) {
	i := newInstall(t)
	accounts := i.open().Accounts
	i.run("site", "add", "north")
	if v, err := accounts.TokenViewer(t.Context(), i.run("token", "add", "prometheus", "--role", "metrics")); err != nil || v.Role != auth.Metrics {
		t.Errorf("the token is %+v, with error %v", v, err)
	}
	i.wantSaid("every site", "token", "add", "narrow", "--role", "metrics", "--site", "north")
	i.wantSaid("is for tokens", "user", "add", "it@example.org", "--role", "metrics", "--password", "a long password")
}
