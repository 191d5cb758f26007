package server_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/access/sso"
	"callvault/internal/app"
	"callvault/internal/platform/backup"
	"callvault/internal/testkit/apptest"
)

func TestARestoreKeepsSSOButNoIdentityThatWasTakenAway(t *testing.T) {
	t.Parallel()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	o := newSSOOffice(t, sso.Other)
	o.connected("pat", auth.Staff)
	o.connected("sam", auth.Staff)
	o.it.post("/settings/sso/rules", "value", "Reception", "role", "staff", "all_sites", "1")
	path := filepath.Join(t.TempDir(), "backup.zip")
	out, err := os.Create(path)
	must(err)
	_, err = backup.Write(t.Context(), o.Pool, out, o.clock.Now())
	must(errors.Join(err, out.Close()))

	// Pat is removed, and Sam's account moves to another identity.
	must(o.Accounts.RemoveUser(t.Context(), "pat@example.org"))
	link, err := o.Accounts.NewLink(t.Context(), "sam@example.org")
	must(err)
	o.employ("new sam")
	d := o.newDesk()
	d.wantIn(d.signOn(link.Path()+"/sso", "new sam", nil))
	o.Stop()

	file, err := backup.Open(path)
	must(err)
	restored, _, err := app.Restore(t.Context(), o.Config, file, app.RestoreOptions{Replace: true})
	must(err)
	must(errors.Join(restored.Close(), file.Close()))
	before := o.Config
	o.App = apptest.Start(t, func(c *app.Config) { *c = before })

	d = o.newDesk()
	for _, name := range []string{"pat", "sam"} {
		o.employ(name, "Reception")
		d.wantOut(d.signOn("/login/sso", name, nil), noAccess)
	}
	d.wantIn(d.signOn("/login/sso", "it", nil))
}
