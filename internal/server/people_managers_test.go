package server_test

import (
	"net/http"
	"net/url"
	"path"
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

func TestRemovingSomeoneOffersToRemoveWhomTheyInvited(t *testing.T) {
	t.Parallel()
	const second, relinked, deputy, third, unrelated = "second@example.org", "relinked@example.org", "deputy@example.org", "third@example.org", "unrelated@example.org"
	o := newOffice(t)
	o.AddUser(bossEmail, auth.Manager, o.north)
	boss := o.nobody.signedInAs(bossEmail)
	accept := func(made reply) client { return o.nobody.holding(o.nobody.post(o.handedOver(made), chosenPassword)) }
	invite := func(by client, email string) reply {
		return by.post("/settings/people", invitation(email, "staff", "north"))
	}
	idOf := func(email string) string { return path.Base(o.pathOf(email)) }

	accept(invite(boss, second))
	secondSelf := accept(o.it.post(o.pathOf(second)+"/link", nil)) // An admin's reset does not hide who invited it.
	invite(o.it, relinked)
	colleague := accept(boss.post(o.pathOf(relinked)+"/link", nil))
	accept(invite(boss, deputy))
	wantStatus(t, "a promotion", o.it.post(o.pathOf(deputy), invitation(deputy, "manager", "north")), http.StatusSeeOther)
	thirdSelf := accept(invite(o.nobody.signedInAs(deputy), third))
	invite(o.it, unrelated)

	remove := o.pathOf(bossEmail) + "/remove"
	o.it.wantPage(remove, true, second, relinked, third, "Invited in turn by "+deputy)
	o.it.wantPage(remove, false, unrelated, " checked")
	wantWords(t, o.it.post(remove, url.Values{"also": {idOf(second), idOf(unrelated)}}), http.StatusBadRequest, "no longer on the list")
	if !boss.isSignedIn() || !secondSelf.isSignedIn() || !thirdSelf.isSignedIn() {
		t.Fatal("a refused removal signed someone out")
	}

	wantStatus(t, "the removal", o.it.post(remove, url.Values{"also": {idOf(second), idOf(third)}}), http.StatusSeeOther)
	if boss.isSignedIn() || secondSelf.isSignedIn() || thirdSelf.isSignedIn() || !colleague.isSignedIn() {
		t.Error("she and those who were ticked should be signed out, and nobody else")
	}
	o.it.wantPage("/settings/audit", true, "with 2 whom they invited", second+", together with "+bossEmail, third+", together with "+bossEmail)
}

func TestANewAddressKeepsThePasswordAndTheSecondStep(t *testing.T) {
	t.Parallel()
	u := newTwoStep(t)
	person := u.pathOf(deskEmail)
	link := u.handedOver(u.it.post(person+"/link", nil))
	readdress := func(email string) reply {
		return u.it.post(person, url.Values{"email": {email}, "role": {"staff"}, "all_sites": {"1"}})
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
