package auth

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/practice"
)

func TestAForgottenRoleOpensNothing(t *testing.T) {
	if Admin.AtLeast("") || Role("").AtLeast(Display) || Role("").AtLeast("") || Role("root").AtLeast(Display) {
		t.Error("something that is not a role passed the check")
	}
	if !Manager.AtLeast(Staff) || !Staff.AtLeast(Staff) || Staff.AtLeast(Manager) || Display.AtLeast(Staff) {
		t.Error("the roles are out of order")
	}
}

func TestAddUserNamesWhatIsWrong(t *testing.T) {
	f := newFixture(t)
	north := practice.Scope{Sites: []int32{f.addSite("north")}}
	for name, c := range map[string]struct {
		email, password string
		role            Role
		scope           practice.Scope
		want            string
	}{
		"same address in capitals": {"ANN@Example.org", password, Staff, allSites, "already exists"},
		"no at sign":               {"bob", password, Staff, allSites, "not an e-mail address"},
		"NUL in the address":       {"bob\x00@example.org", password, Staff, allSites, "not an e-mail address"},
		"address not UTF-8":        {"bob\xff@example.org", password, Staff, allSites, "not an e-mail address"},
		"short password":           {"bob@example.org", "ééééééé", Staff, allSites, "8 to 256"},
		"long password":            {"bob@example.org", strings.Repeat("x", PasswordMax+1), Staff, allSites, "8 to 256"},
		"password of two lines":    {"bob@example.org", "first\nsecond", Staff, allSites, "one line"},
		"display user":             {"bob@example.org", password, Display, allSites, "for tokens"},
		"unknown role":             {"bob@example.org", password, "root", allSites, "not a role"},
		"admin of one site":        {"bob@example.org", password, Admin, north, "every site"},
	} {
		err := f.AddUser(t.Context(), c.email, c.password, c.role, c.scope)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want a message with %q", name, err, c.want)
		}
	}
	if n := f.count(`SELECT count(*) FROM users`); n != 1 {
		t.Errorf("%d users, want only the first", n)
	}
}

func TestGrantsChangeOnlyWhatTheyName(t *testing.T) {
	f := newFixture(t)
	f.must(f.AddUser(t.Context(), "it@example.org", password, Admin, allSites)) // so that ann is never the last admin
	north := practice.Scope{Sites: []int32{f.addSite("north")}}
	_, err := f.AddToken(t.Context(), "crm", Manager, allSites)
	f.must(err)
	for i, step := range []struct {
		grant Grant
		role  Role
		scope practice.Scope
	}{
		{Grant{Scope: &north}, Manager, north},
		{Grant{Role: Staff}, Staff, north},
		{Grant{Role: Admin}, Admin, allSites},
		{Grant{Role: Manager}, Manager, allSites},
		{Grant{Role: Staff, Scope: &north}, Staff, north},
		{Grant{Scope: &allSites}, Staff, allSites},
	} {
		f.must(f.ChangeUser(t.Context(), ann, "", step.grant))
		f.must(f.ChangeToken(t.Context(), "crm", step.grant))
		users, err := f.Users(t.Context())
		f.must(err)
		tokens, err := f.Tokens(t.Context())
		f.must(err)
		want := []Viewer{{Name: ann, Role: step.role, Scope: step.scope}, {Name: "crm", Role: step.role, Scope: step.scope, Figures: Figures}}
		if diff := cmp.Diff(want, []Viewer{users[0].Viewer, tokens[0].Viewer}); diff != "" {
			t.Fatalf("step %d (-want +got):\n%s", i, diff)
		}
	}
}

func TestLosingTheLastSiteLeavesNone(t *testing.T) {
	f := newFixture(t)
	north, south := f.addSite("north"), f.addSite("south")
	scope := practice.Scope{Sites: []int32{north, north}}
	f.must(f.ChangeUser(t.Context(), ann, "", Grant{Scope: &scope}))
	secret, err := f.AddToken(t.Context(), "crm", Staff, scope)
	f.must(err)
	b := f.signedIn()

	_, err = f.pool.Exec(t.Context(), `DELETE FROM sites WHERE id = $1`, north)
	f.must(err)

	user, err := b.viewer()
	f.must(err)
	token, err := f.TokenViewer(t.Context(), secret)
	f.must(err)
	for _, v := range []Viewer{user, token} {
		if v.Scope.Allows(north) || v.Scope.Allows(south) {
			t.Errorf("%s has scope %+v, want none", v.Name, v.Scope)
		}
	}
}

func TestATokenIsStoredHashedAndWorksUntilRemoved(t *testing.T) {
	f := newFixture(t)
	secret, err := f.AddToken(t.Context(), "lobby", Display, allSites)
	f.must(err)
	if n := f.count(`SELECT count(*) FROM tokens WHERE position($1::bytea IN secret_hash) > 0`, []byte(secret)); n != 0 {
		t.Error("the secret is in the database")
	}
	v, err := f.TokenViewer(t.Context(), secret)
	f.must(err)
	if diff := cmp.Diff(Viewer{Name: "lobby", Role: Display, Scope: allSites, Figures: Figures}, v); diff != "" {
		t.Error(diff)
	}
	for _, wrong := range []string{"", secret + "A", "\x00\xff"} {
		_, err := f.TokenViewer(t.Context(), wrong)
		f.want(err, ErrAnonymous)
	}
	f.must(f.RemoveToken(t.Context(), "lobby"))
	_, err = f.TokenViewer(t.Context(), secret)
	f.want(err, ErrAnonymous)
}

func TestChangingWhatIsNotThereFails(t *testing.T) {
	f := newFixture(t)
	for _, err := range []error{
		f.ChangeUser(t.Context(), "bob@example.org", "", Grant{Role: Staff}),
		f.RemoveUser(t.Context(), "bob@example.org"),
		f.ChangeToken(t.Context(), "crm", Grant{Role: Staff}),
		f.RemoveToken(t.Context(), "crm"),
	} {
		if err == nil || !strings.Contains(err.Error(), "there is no") {
			t.Errorf("got %v, want it to say that there is none", err)
		}
	}
}
