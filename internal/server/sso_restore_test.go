package server_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/access/sso"
	"callvault/internal/app"
	"callvault/internal/platform/backup"
	"callvault/internal/practice"
	"callvault/internal/testkit/apptest"
)

func (o *ssoOffice) must(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

func (o *ssoOffice) backUp() (path string) {
	o.t.Helper()
	path = filepath.Join(o.t.TempDir(), "backup.zip")
	out, err := os.Create(path)
	o.must(err)
	_, err = backup.Write(o.t.Context(), o.Pool, out, o.clock.Now())
	o.must(errors.Join(err, out.Close()))
	return path
}

// restore returns what the command says of the removals that it applied again.
func (o *ssoOffice) restore(path string) (said string) {
	o.t.Helper()
	o.Stop()
	file, err := backup.Open(path)
	o.must(err)
	restored, _, err := app.Restore(o.t.Context(), o.Config, file, app.RestoreOptions{Replace: true})
	o.must(err)
	done, err := restored.Reapply(o.t.Context())
	o.must(errors.Join(err, restored.Close(), file.Close()))
	before := o.Config
	o.App = apptest.Start(o.t, func(c *app.Config) { *c = before })
	return strings.Join(done.Applied(), "\n")
}

func TestARestoreKeepsSSOButNoIdentityThatWasTakenAway(t *testing.T) {
	t.Parallel()
	o := newSSOOffice(t, sso.Other)
	o.connected("pat", auth.Staff)
	o.connected("sam", auth.Staff)
	o.it.post("/settings/sso/rules", "value", "Reception", "role", "staff", "all_sites", "1")
	path := o.backUp()

	// Pat is removed, Sam's account moves to another identity, and the admin enters the secret again.
	o.must(o.Accounts.RemoveUser(t.Context(), "pat@example.org"))
	link, err := o.Accounts.NewLink(t.Context(), "sam@example.org")
	o.must(err)
	o.employ("new sam")
	d := o.newDesk()
	d.wantIn(d.signOn(link.Path()+"/sso", "new sam", nil))
	o.enterDetails(o.it, idpSecret)
	o.it.wantIn(o.it.signOn("/settings/sso/try", "it", nil))
	if said := o.restore(path); strings.Contains(said, "no admin") {
		t.Error(said)
	}

	d = o.newDesk()
	for _, name := range []string{"pat", "sam"} {
		o.employ(name, "Reception")
		d.wantOut(d.signOn("/login/sso", name, nil), noAccess)
	}
	d.wantIn(d.signOn("/login/sso", "it", nil))
}

func TestARestoreFromBeforeSSOSaysThatNoAdminCanSignIn(t *testing.T) {
	t.Parallel()
	o := newSSODraft(t, sso.Other)
	path := o.backUp()
	o.it.wantIn(o.it.signOn("/settings/sso/try", "it", nil))
	if said := o.restore(path); !strings.Contains(said, "no admin who can sign in") {
		t.Errorf("the admin has neither a password nor an identity, and it said %q", said)
	}
}

func (o *ssoOffice) saveRule(value string, role auth.Role, scope practice.Scope) {
	o.t.Helper()
	o.must(o.SSO.SaveRule(o.t.Context(), sso.Rule{Value: value, Role: role, Scope: scope}))
}

// rules words each rule by its value, and gives their ids too.
func (o *ssoOffice) rules() (words map[string]string, ids map[string]int32) {
	o.t.Helper()
	d, err := o.Directory(o.t.Context())
	o.must(err)
	rules, err := o.SSO.Rules(o.t.Context(), d)
	o.must(err)
	words, ids = map[string]string{}, map[string]int32{}
	for _, r := range rules {
		words[r.Value], ids[r.Value] = fmt.Sprint(r.Role, " ", r.Scope.All, " ", r.Scope.Sites), r.ID
	}
	return words, ids
}

func (o *ssoOffice) removeRule(value string) {
	o.t.Helper()
	_, ids := o.rules()
	_, err := o.SSO.RemoveRule(o.t.Context(), ids[value])
	o.must(err)
}

func TestWhatWasMadeStricterOutlastsARestore(t *testing.T) {
	t.Parallel()
	o := newSSOOffice(t, sso.Other)
	ctx, all, north := t.Context(), practice.Scope{All: true}, practice.Scope{Sites: []int32{o.north.ID}}
	readdress := func(from, to string) {
		o.must(o.Accounts.ChangeUser(ctx, from+"@example.org", "", auth.Grant{Email: new(to + "@example.org")}))
	}
	o.AddUser("pat@example.org", auth.Staff)
	o.AddUser("sam@example.org", auth.Manager)
	o.SetRegion(o.north, "Coast")
	o.SetRegion(o.south, "Coast")
	o.saveRule("Temps", auth.Admin, all)
	o.saveRule("Leads", auth.Manager, all)
	o.saveRule("Coast", auth.Staff, o.RegionScope("Coast"))
	o.saveRule("Desk", auth.Staff, north)
	token := o.AddToken("reports", auth.Manager)
	o.must(o.Accounts.RequireTwoStep(ctx, []auth.Role{auth.Staff}))
	path := o.backUp()

	readdress("sam", "samuel")
	readdress("pat", "sam")
	o.removeRule("Temps")
	o.saveRule("Leads", auth.Staff, north)
	o.saveRule("Desk", auth.Manager, all)
	o.SetRegion(o.south, "")
	o.must(o.Accounts.ChangeToken(ctx, "reports", auth.Grant{Term: "1d"}))
	o.must(o.Accounts.RequireTwoStep(ctx, []auth.Role{auth.Manager}))
	o.must(audit.SetRetention(ctx, o.Pool, 10))
	o.require("true")
	o.enterDetails(o.it, idpSecret)
	o.it.wantIn(o.it.signOn("/settings/sso/try", "it", nil))
	var newerSecret []byte
	o.must(o.Pool.QueryRow(ctx, "SELECT secret_sealed FROM sso_providers").Scan(&newerSecret))
	said := o.restore(path)

	if !strings.Contains(said, "Single sign-on is required again") || o.count("sso_providers WHERE required AND secret_sealed = $1", newerSecret) != 1 {
		t.Errorf("single sign-on is not required with the newer secret: %s", said)
	}
	d := o.newDesk()
	d.wantOut(d.givePassword("/login", "sam"), "turned off")
	d.wantIn(d.signOn("/login/sso", "it", nil))
	if o.count("users WHERE (email, role) IN (('sam@example.org', 'staff'), ('samuel@example.org', 'manager'))") != 2 {
		t.Errorf("an old address is back: %s", said)
	}
	onlyNorth := fmt.Sprint("staff false ", north.Sites)
	if got, _ := o.rules(); !maps.Equal(got, map[string]string{"Leads": onlyNorth, "Coast": onlyNorth, "Desk": onlyNorth}) {
		t.Errorf("rules: %v", got)
	}
	if o.count("access_policy WHERE two_step_roles = '{manager,staff}' AND audit_years = 10") != 1 {
		t.Errorf("a role needs no second step, or the audit log is cut short: %s", said)
	}
	o.clock.Advance(24 * time.Hour)
	if _, err := o.Accounts.TokenViewer(ctx, token); !errors.Is(err, auth.ErrTokenExpired) {
		t.Errorf("the token has its longer term back: %v", err)
	}
}

func TestARestoreLeavesAnAdminAWayInAndSaysWhatThatGaveBack(t *testing.T) {
	t.Parallel()
	o := newSSOOffice(t, sso.Other)
	ctx := t.Context()
	o.saveRule("Old IT", auth.Admin, practice.Scope{All: true})
	o.employ("kim", "Old IT", "New IT")
	kim := o.newDesk()
	kim.wantIn(kim.signOn("/login/sso", "kim", nil))
	onlyByRule := o.backUp()
	o.AddUser("lee@example.org", auth.Admin)
	o.removeRule("Old IT")
	onlyByPassword := o.backUp()
	o.saveRule("New IT", auth.Admin, practice.Scope{All: true})
	o.require("true")
	o.must(o.Accounts.RemoveUser(ctx, "it@example.org"))

	if said := o.restore(onlyByPassword); !strings.Contains(said, "Passwords work again") {
		t.Errorf("it said %q", said)
	}
	d := o.newDesk()
	d.wantIn(d.givePassword("/login", "lee"))

	if said := o.restore(onlyByRule); !strings.Contains(said, `"Old IT" makes admins again`) || !strings.Contains(said, "is required again") {
		t.Errorf("it said %q", said)
	}
	d = o.newDesk()
	d.wantIn(d.signOn("/login/sso", "kim", nil))
	d.wantStatus(d.get("/settings/sso"), http.StatusOK)
}
