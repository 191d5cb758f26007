package server_test

import (
	"bytes"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/testkit/apptest"
)

// twoStep is the desk's user, with two-step sign-in turned on.
type twoStep struct {
	*office
	desk          client
	secret        string
	recoveryCodes []string
}

func newTwoStep(t *testing.T, tweaks ...func(*app.Config)) *twoStep {
	t.Helper()
	u := &twoStep{office: newOffice(t, tweaks...)}
	u.AddUser(deskEmail, auth.Staff)
	desk := u.nobody.signedInAs(deskEmail)
	u.secret = regexp.MustCompile(`name="secret" value="(\w+)"`).FindStringSubmatch(desk.get("/account/totp").body)[1]

	form := url.Values{"secret": {u.secret}, "current": {apptest.Password}, "code": {"12345"}}
	wantWords(t, desk.post("/account/totp", form), http.StatusBadRequest, u.secret) // The app has scanned it already.
	form.Set("code", u.code())
	r := desk.post("/account/totp", form)
	u.desk, u.recoveryCodes = desk.holding(r), recoveryCodesIn(r)
	if len(u.recoveryCodes) != 10 || !u.desk.isSignedIn() {
		t.Fatalf("turning it on: %d: %s", r.status, visibleWords(r.body))
	}
	return u
}

func recoveryCodesIn(r reply) []string {
	return regexp.MustCompile(`\b[A-Z2-7]{4}(-[A-Z2-7]{4}){3}\b`).FindAllString(r.body, -1)
}

func (u *twoStep) code() string {
	u.t.Helper()
	code, err := totp.GenerateCode(u.secret, u.clock.Now())
	if err != nil {
		u.t.Fatal(err)
	}
	return code
}

func (u *twoStep) nextCode() string {
	u.clock.Advance(30 * time.Second)
	return u.code()
}

func (c client) giveCode(code string) reply {
	c.t.Helper()
	return c.post("/login/code", url.Values{"code": {code}})
}

func TestACodeIsNeededAndWorksOnce(t *testing.T) {
	t.Parallel()
	u := newTwoStep(t)
	var row []byte
	if err := u.Pool.QueryRow(t.Context(), "SELECT totp_sealed FROM users WHERE email = $1", deskEmail).Scan(&row); err != nil || bytes.Contains(row, []byte(u.secret)) {
		t.Errorf("the secret is stored as %q, %v", row, err)
	}

	halfway := u.nobody.signedInAs(deskEmail)
	if halfway.isSignedIn() || halfway.watch("/ws") != nil || halfway.get("/locked").status == http.StatusOK {
		t.Error("the password alone opened something")
	}
	wantStatus(t, "a code with no password", u.nobody.giveCode(u.code()), http.StatusBadRequest)
	wantStatus(t, "the code that turned it on", halfway.giveCode(u.code()), http.StatusUnauthorized)
	for _, code := range []string{u.nextCode(), u.recoveryCodes[0]} {
		if !halfway.holding(halfway.giveCode(code)).isSignedIn() {
			t.Errorf("%s did not sign in", code)
		}
		halfway = u.nobody.signedInAs(deskEmail)
		wantStatus(t, code+" again", halfway.giveCode(code), http.StatusUnauthorized)
	}

	r := u.nobody.post(u.handedOver(u.it.post(u.pathOf(deskEmail)+"/link", nil)), twice(apptest.Password))
	if r.header.Get("Location") != "/login/code" || u.nobody.holding(r).isSignedIn() {
		t.Errorf("a password link led to %q", r.header.Get("Location"))
	}
	wantStatus(t, "a sign-in begun with the old password", halfway.giveCode(u.nextCode()), http.StatusBadRequest)
}

func TestWrongCodesAreLimitedAcrossInstances(t *testing.T) {
	t.Parallel()
	u := newTwoStep(t)
	halfway := u.nobody.signedInAs(deskEmail)
	for range 5 {
		wantStatus(t, "a wrong code", halfway.giveCode("no code"), http.StatusUnauthorized)
	}
	halfway = stranger(t, apptest.Start(t, u.clock.Use, u.Beside)).signedInAs(deskEmail)
	if r := halfway.giveCode(u.nextCode()); r.status != http.StatusTooManyRequests || r.header.Get("Retry-After") != "270" {
		t.Errorf("the right code after five wrong ones got %d, to retry after %q", r.status, r.header.Get("Retry-After"))
	}
	u.clock.Advance(270 * time.Second)
	if !halfway.holding(halfway.giveCode(u.code())).isSignedIn() {
		t.Error("the right code did not work after the wait")
	}
}

func TestTwoStepIsChangedWithACodeOrByAnAdmin(t *testing.T) {
	t.Parallel()
	u := newTwoStep(t)
	proof := func(code string) url.Values { return url.Values{"current": {apptest.Password}, "code": {code}} }
	renewed := recoveryCodesIn(u.desk.post("/account/totp/codes", proof(u.nextCode())))
	wantWords(t, u.desk.post("/account/totp/off", proof(u.recoveryCodes[0])), http.StatusBadRequest, "code is wrong")
	u.desk.post("/account/totp/off", proof(renewed[0]))
	if !u.nobody.signedInAs(deskEmail).isSignedIn() {
		t.Error("it is still on after its owner turned it off")
	}

	u = newTwoStep(t)
	wantWords(t, u.it.post(u.pathOf(itEmail)+"/totp", nil), http.StatusBadRequest, "from your account")
	u.it.post(u.pathOf(deskEmail)+"/totp", nil)
	if u.desk.isSignedIn() || !u.nobody.signedInAs(deskEmail).isSignedIn() {
		t.Error("a reset must end their sessions, and let the password alone sign in")
	}
}

func TestUnlockingTakesNoCodeButNeverLengthensASession(t *testing.T) {
	t.Parallel()
	u := newTwoStep(t, func(c *app.Config) { c.IdleLock = time.Hour })
	u.clock.Advance(auth.SessionLifetime - time.Minute)
	desk := u.desk.holding(u.desk.post("/login/unlock", url.Values{"password": {apptest.Password}}))
	if !desk.isSignedIn() {
		t.Error("the password did not unlock")
	}
	if u.clock.Advance(2 * time.Minute); desk.isSignedIn() {
		t.Error("the session outlived its code's day")
	}
}

func TestALostKeyLeavesRecoveryCodesAndIsNotReplaced(t *testing.T) {
	t.Parallel()
	u := newTwoStep(t, func(c *app.Config) { c.Key = "" })
	if err := os.Remove(u.Sources.Keyring.Path()); err != nil {
		t.Fatal(err)
	}
	halfway := u.nobody.signedInAs(deskEmail)
	wantWords(t, halfway.giveCode(u.nextCode()), http.StatusConflict, "lost its encryption key")
	wantStatus(t, "a recovery code", halfway.giveCode(u.recoveryCodes[0]), http.StatusSeeOther)
	wantWords(t, u.it.get("/settings/people"), http.StatusOK, "key lost")
	form := url.Values{"secret": {u.secret}, "current": {apptest.Password}, "code": {u.code()}}
	wantWords(t, u.it.post("/account/totp", form), http.StatusBadRequest, "key is missing")
}
