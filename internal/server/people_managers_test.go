package server_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
	"callvault/internal/testkit/apptest"
)

const bossEmail = "boss@example.org"

func invitation(email, role string, sites ...string) url.Values {
	return url.Values{"email": {email}, "role": {role}, "site": sites}
}

var chosenPassword = url.Values{"password": {apptest.Password}, "again": {apptest.Password}}

func TestAManagerGrantsNoMoreThanSheHasAndReachesOnlyHerStaff(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.Change(func(e *practice.Editor) error {
		_, err := e.SetRegion(t.Context(), o.north.ID, "Upland")
		return err
	})
	o.AddUser(bossEmail, auth.Manager, o.north)
	o.AddUser("peer@example.org", auth.Manager, o.north)
	o.AddUser("both@example.org", auth.Staff, o.north, o.south)
	o.AddUser("everywhere@example.org", auth.Staff)
	o.AddUser(deskEmail, auth.Staff, o.north)
	if _, err := o.Accounts.Invite(t.Context(), "nowhere@example.org", "", auth.Staff, practice.Scope{}); err != nil {
		t.Fatal(err)
	}
	boss := o.nobody.signedInAs(bossEmail)

	for what, form := range map[string]url.Values{
		"a manager": {"role": {"manager"}, "site": {"north"}}, "an admin": {"role": {"admin"}},
		"another site": {"role": {"staff"}, "site": {"north", "south"}}, "all sites": {"role": {"staff"}, "all_sites": {"1"}},
		"a region, which may grow": {"role": {"staff"}, "group": {"Upland"}},
	} {
		wantStatus(t, "change to "+what, boss.post(o.pathOf(deskEmail), form), http.StatusForbidden)
		form.Set("email", "new@example.org")
		wantStatus(t, "invite "+what, boss.post("/settings/people", form), http.StatusForbidden)
	}

	list := boss.get("/settings/people").body
	for _, email := range []string{itEmail, "peer@example.org", "both@example.org", "everywhere@example.org", "nowhere@example.org"} {
		if strings.Contains(list, email) {
			t.Errorf("her list shows %s", email)
		}
		for _, page := range []string{"", "/link", "/remove"} {
			wantStatus(t, email+page, boss.post(o.pathOf(email)+page, url.Values{"role": {"staff"}, "site": {"north"}}), http.StatusNotFound)
		}
		wantWords(t, boss.post("/settings/people", invitation(email, "staff", "north")), http.StatusBadRequest, "cannot be invited from here")
	}

	wantStatus(t, "a reset", boss.post(o.pathOf(deskEmail)+"/link", nil), http.StatusForbidden)
	wantStatus(t, "a new address", boss.post(o.pathOf(deskEmail), invitation("mine@example.org", "staff", "north")), http.StatusForbidden)
	desk := o.nobody.signedInAs(deskEmail)
	wantStatus(t, "a removal", boss.post(o.pathOf(deskEmail)+"/remove", nil), http.StatusSeeOther)
	if desk.isSignedIn() {
		t.Error("someone whom she removed is still signed in")
	}
}

func TestAnInvitationWorksOnlyWhileItsMakerCouldMakeIt(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	ctx := t.Context()
	change := func(email string, grant auth.Grant) error { return o.Accounts.ChangeUser(ctx, email, "", grant) }
	southOnly := auth.Grant{Scope: &practice.Scope{Sites: []int32{o.south.ID}}}
	for name, meanwhile := range map[string]func(boss, invited string) error{
		"nothing":  func(_, _ string) error { return nil },
		"moved":    func(boss, _ string) error { return change(boss, southOnly) },
		"demoted":  func(boss, _ string) error { return change(boss, auth.Grant{Role: auth.Staff}) },
		"removed":  func(boss, _ string) error { return o.Accounts.RemoveUser(ctx, boss) },
		"promoted": func(_, invited string) error { return change(invited, auth.Grant{Role: auth.Admin}) },
	} {
		boss, invited := name+".boss@example.org", name+"@example.org"
		o.AddUser(boss, auth.Manager, o.north)
		link := o.handedOver(o.nobody.signedInAs(boss).post("/settings/people", invitation(invited, "staff", "north")))
		if err := meanwhile(boss, invited); err != nil {
			t.Fatal(err)
		}
		if name != "nothing" {
			wantStatus(t, name, o.nobody.post(link, chosenPassword), http.StatusNotFound)
			wantWords(t, o.it.get(o.pathOf(invited)), http.StatusOK, "Invitation expired")
			link = o.handedOver(o.it.post(o.pathOf(invited)+"/link", nil))
		}
		wantStatus(t, name, o.nobody.post(link, chosenPassword), http.StatusSeeOther)
	}
}

func TestANewAddressKeepsThePasswordAndTheSecondStep(t *testing.T) {
	t.Parallel()
	u := newTwoStep(t)
	path := u.pathOf(deskEmail)
	link := u.handedOver(u.it.post(path+"/link", nil))
	readdress := func(email string) reply {
		return u.it.post(path, url.Values{"email": {email}, "role": {"staff"}, "all_sites": {"1"}})
	}
	wantWords(t, readdress(itEmail), http.StatusBadRequest, "someone else signs in with")
	wantWords(t, readdress("nonsense"), http.StatusBadRequest, "is not an e-mail address")
	wantStatus(t, "a new address", readdress("Married@example.org"), http.StatusSeeOther)

	if u.desk.isSignedIn() {
		t.Error("the session outlasts the address")
	}
	wantStatus(t, "the earlier link", u.nobody.get(link), http.StatusNotFound)
	wantStatus(t, "the old address", u.nobody.post("/login", url.Values{"email": {deskEmail}, "password": {apptest.Password}}), http.StatusUnauthorized)
	u.clock.Advance(auth.ResetLifetime)
	halfway := u.nobody.signedInAs("married@example.org")
	if !halfway.holding(halfway.post("/login/code", url.Values{"code": {u.code()}})).isSignedIn() {
		t.Error("the app's code does not work at the new address")
	}
	if err := u.Sources.Keyring.Check(t.Context(), u.Pool); err != nil {
		t.Error(err)
	}
}
