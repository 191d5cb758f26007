package server_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/access/sso"
	"callvault/internal/app"
	"callvault/internal/platform/backup"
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
