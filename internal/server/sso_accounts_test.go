package server_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"callvault/internal/access/auth"
	"callvault/internal/access/sso"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/testkit/apptest"
)

const noAccess = "has no access to Callvault"

func (o *ssoOffice) account(name string) auth.Account {
	o.t.Helper()
	users, err := o.Accounts.Users(o.t.Context())
	i := slices.IndexFunc(users, func(a auth.Account) bool { return a.Name == name+"@example.org" })
	if err != nil || i < 0 {
		o.t.Fatalf("no user %s: %v", name, err)
	}
	return users[i]
}

func TestSSONeverConnectsAnAccountByItsAddress(t *testing.T) {
	t.Parallel()
	o := newSSOOffice(t, sso.Other)
	link, d := o.invite("pat", auth.Manager), o.newDesk()
	o.employ("pat", "Reception")
	d.wantOut(d.signOn("/login/sso", "pat", idClaims{"email_verified": true}), noAccess)
	o.it.post("/settings/sso/rules", "value", "Reception", "role", "staff", "all_sites", "1")
	d.wantOut(d.signOn("/login/sso", "pat", idClaims{"email_verified": true}), "already has an account with your address")

	// A failed trip does not spend the invitation, and it works once.
	d.wantOut(d.signOn(link+"/sso", "it", nil), "already opens another")
	second := o.newDesk()
	begun := second.get(link + "/sso")
	d.wantIn(d.signOn(link+"/sso", "pat", idClaims{"name": "Front desk"}))
	o.employ("sam")
	second.wantOut(second.goOn(begun, "sam", nil), "has been used")
	if pat := o.account("pat"); pat.Role != auth.Manager || pat.FullName != "Front desk" || pat.Invited || pat.Identity == nil || pat.Identity.ByRule {
		t.Errorf("pat is %+v", pat)
	}

	// A manager could otherwise connect a colleague's account to one of their own.
	o.connected("lee", auth.Staff)
	if _, err := o.Accounts.As(o.account("pat").Viewer).NewLink(t.Context(), "lee@example.org"); !refusal.Is(err, refusal.KindForbidden) {
		t.Errorf("a manager's link for someone who is connected: %v", err)
	}

	// An admin's new link moves the account, and the former identity does not come back by a rule.
	moved, err := o.Accounts.NewLink(t.Context(), "pat@example.org")
	if err != nil {
		t.Fatal(err)
	}
	second.wantIn(second.signOn(moved.Path()+"/sso", "sam", nil))
	d.wantOut(d.signOn("/login/sso", "pat", idClaims{"email": "new@example.org"}), noAccess)
}

func TestRequiringSSOEndsPasswordsButNotWallboardsOrInvitations(t *testing.T) {
	t.Parallel()
	const off = "turned off"
	o := newSSOOffice(t, sso.Entra)
	pat, sam := o.withPassword("pat", auth.Staff), o.withPassword("sam", auth.Staff)
	invitation, wall := o.invite("lee", auth.Staff), o.AddToken("lobby", auth.Display)
	reset, err := o.Accounts.NewLink(t.Context(), "sam@example.org")
	if err != nil {
		t.Fatal(err)
	}
	o.require("true")
	if pat.isIn() || !o.it.isIn() || stranger(t, o.App).get("/wall/"+wall).status != http.StatusOK {
		t.Fatal("only sessions that began with a password should end")
	}
	d := o.newDesk()
	d.wantOut(d.givePassword("/login", "pat"), off)
	for _, link := range []string{invitation, reset.Path()} {
		d.wantOut(d.post(link, "password", apptest.Password, "again", apptest.Password), off)
	}
	o.employ("lee")
	d.wantIn(d.signOn(invitation+"/sso", "lee", nil))

	// A password now only proves whose account is to be connected.
	o.employ("pat")
	pat.wantOut(pat.post("/login/connect", "email", "pat@example.org", "password", "a wrong one"), "do not match")
	proved := pat.givePassword("/login/connect", "pat")
	if pat.isIn() {
		t.Fatal("the password alone signed them in")
	}
	pat.wantIn(pat.goOn(proved, "pat", nil))
	sam.wantOut(sam.goOn(sam.givePassword("/login/connect", "sam"), "left last week", nil), "account is disabled")

	// A token could otherwise invite an admin with a password, who can read the recovery sheet.
	got := stranger(t, o.App).bearing(o.AddToken("script", auth.Admin)).do(http.MethodPost, "/settings/sso/require", "required=false")
	if got.status != http.StatusBadRequest || o.count("sso_providers WHERE required") != 1 {
		t.Errorf("a token's request to allow passwords again: status %d", got.status)
	}
	o.require("false")
	if sam.isIn() {
		t.Error("a session came back with passwords")
	}
	sam.wantIn(sam.givePassword("/login", "sam"))
	d = o.newDesk()
	d.wantOut(d.givePassword("/login", "pat"), "do not match")
}

func TestSSORulesGiveAndTakeRoles(t *testing.T) {
	t.Parallel()
	o := newSSOOffice(t, sso.Entra)
	o.SetRegion(o.south, "Coast")
	for _, rule := range [][]string{{"North", "staff", "site", "north"}, {"Coast", "staff", "group", "Coast"}, {"Lead", "manager", "site", "south"}} {
		o.it.wantStatus(o.it.post("/settings/sso/rules", "value", rule[0], "role", rule[1], rule[2], rule[3]), http.StatusSeeOther)
	}
	o.it.wantStatus(o.it.post("/settings/sso/rules", "value", "", "role", "staff", "all_sites", "1"), http.StatusBadRequest)
	want := func(role auth.Role, regions int, sites ...practice.Site) {
		t.Helper()
		if got := o.account("pat"); got.Role != role || got.Scope.All || len(got.Scope.Regions) != regions || !slices.Equal(got.Scope.Sites, practice.IDs(sites)) {
			t.Fatalf("pat is %s at %+v", got.Role, got.Scope)
		}
	}
	d := o.newDesk()
	o.employ("pat", "north", "Other")
	d.wantOut(d.signOn("/login/sso", "pat", nil), noAccess)
	o.employ("pat", "Coast")
	d.wantIn(d.signOn("/login/sso", "pat", nil))
	want(auth.Staff, 1, o.south)
	o.wantAudited("pat@example.org", "session.sso", "done", "added by rule as staff (Coast)")
	if o.pass(sso.CheckEvery); o.count("audit_log WHERE action = 'user.change'") > 0 {
		t.Error("a check with nothing new changed the account")
	}
	if err := o.Accounts.ChangeUser(t.Context(), "pat@example.org", "", auth.Grant{Role: auth.Manager}); !refusal.Is(err, refusal.KindConflict) {
		t.Errorf("a change that the rule would undo: %v", err)
	}

	o.employ("pat", "North", "Coast")
	o.pass(sso.CheckEvery)
	want(auth.Staff, 0, o.north, o.south)
	o.employ("pat", "North", "Lead")
	o.pass(sso.CheckEvery)
	want(auth.Manager, 0, o.south) // They do not become a manager where they are only staff.
	o.wantAudited("pat@example.org", "user.change", "done", "changed by rule to manager")

	o.employ("pat", "North")
	d.wantIn(d.signOn("/login/sso", "pat", nil))
	want(auth.Staff, 0, o.north)
	o.it.wantStatus(o.it.post("/settings/sso/rules/1/remove"), http.StatusSeeOther)
	o.pass(0)
	d.wantOut(d.signOn("/login/sso", "pat", nil), noAccess)

	o.employ("pat", "Lead")
	d.wantIn(d.signOn("/login/sso", "pat", nil))
	if err := o.Accounts.RemoveUser(t.Context(), "pat@example.org"); err != nil {
		t.Fatal(err)
	}
	d.wantOut(d.signOn("/login/sso", "pat", nil), noAccess)
	d.wantIn(d.signOn(o.invite("pat", auth.Staff)+"/sso", "pat", nil))
}

func TestSSOUnlockTakesAFreshSignInByTheSamePerson(t *testing.T) {
	t.Parallel()
	const unlock = "/login/sso/unlock?next=/callbacks"
	o := newSSOOffice(t, sso.Entra, withIdleLock)
	d, remembered := o.connected("pat", auth.Staff), idClaims{"auth_time": o.clock.Now().Unix()}
	o.pass(auth.IdleLockDefault)
	if page := d.get("/locked").body; d.isIn() || !strings.Contains(page, "Unlock with Microsoft") || strings.Contains(page, `type="password"`) {
		t.Fatalf("the locked screen: %s", page)
	}
	d.wantOut(d.signOn(unlock, "pat", remembered), "afresh")
	d.wantOut(d.signOn("/login/sso", "pat", remembered), "afresh")
	d.wantOut(d.signOn(unlock, "it", nil), "whose screen this is")
	o.wantAudited("pat@example.org", "session.sso", "refused", "it@example.org")
	got := d.signOn(unlock, "pat", nil)
	if d.wantIn(got); got.header.Get("Location") != "/callbacks" {
		t.Errorf("it led on to %q", got.header.Get("Location"))
	}
}

func TestSSOWithGoogleChecksTheDomainAndTakesACode(t *testing.T) {
	t.Parallel()
	o := newSSODraft(t, sso.Google, withIdleLock)
	o.idp.set(func() { o.idp.needsConsent = true })
	d := o.it
	if got := d.signOn("/settings/sso/try", "it", nil); !strings.HasPrefix(got.header.Get("Location"), "/login/app") || d.isIn() {
		t.Fatalf("without an authenticator: status %d to %q: %s", got.status, got.header.Get("Location"), got.body)
	}
	secret := regexp.MustCompile(`name="secret" value="(\w+)"`).FindStringSubmatch(d.get("/login/app").body)[1]
	code := func() string {
		o.clock.Advance(30 * time.Second)
		code, err := totp.GenerateCode(secret, o.clock.Now())
		if err != nil {
			t.Fatal(err)
		}
		return code
	}
	d.wantOut(d.post("/login/app", "secret", secret, "code", "wrong"), "code is wrong")
	d.wantIn(d.post("/login/app", "secret", secret, "code", code()))

	other := o.newDesk()
	for _, domain := range []any{nil, "elsewhere.example"} {
		other.wantOut(other.signOn("/login/sso", "it", idClaims{"hd": domain}), "does not belong to your organisation")
	}
	// Whoever has the browser's Google session can neither skip the code nor bring an app of their own.
	other.signOn("/login/sso", "it", nil)
	other.wantOut(other.post("/login/app", "secret", secret, "code", code()), "Start again")
	other.wantIn(other.post("/login/code", "code", code()))

	// Someone new gets no refresh token until they are sent back to consent.
	d.wantStatus(d.post("/settings/sso/rules", "role", "manager", "all_sites", "1"), http.StatusBadRequest)
	d.wantStatus(d.post("/settings/sso/rules", "role", "staff", "site", "north"), http.StatusSeeOther)
	o.employ("pat")
	pat := o.newDesk()
	if got := pat.goOn(pat.signOn("/login/sso", "pat", nil), "pat", nil); got.header.Get("Location") != "/login/app" {
		t.Errorf("after consent: status %d to %q", got.status, got.header.Get("Location"))
	}

	o.pass(auth.IdleLockDefault)
	d.wantOut(d.post("/login/unlock", "code", "000000"), "code is wrong")
	d.wantIn(d.post("/login/unlock", "code", code()))
}
