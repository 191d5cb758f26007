package server_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/access/sso"
	"callvault/internal/server"
	"callvault/internal/testkit/apptest"
)

func init() {
	leastRoles["GET /login/two-step"], leastRoles["POST /login/two-step"] = public, public
	leastRoles["GET /account/totp/move"], leastRoles["POST /account/totp/move"] = auth.Staff, auth.Staff
}

func (o *office) requireTwoStep(roles ...string) {
	o.t.Helper()
	wantStatus(o.t, "requiring it", o.it.post("/settings/access/two-step", url.Values{"required": roles}), http.StatusSeeOther)
}

func (o *office) wantLine(action, detail string) {
	o.t.Helper()
	var found bool
	err := o.Pool.QueryRow(o.t.Context(), "SELECT EXISTS (SELECT FROM audit_log WHERE action = $1 AND strpos(detail, $2) > 0 AND outcome = 'done')", action, detail).Scan(&found)
	if err != nil || !found {
		o.t.Errorf("the audit log has no %s with %q: %v", action, detail, err)
	}
}

func offeredSecret(r reply) string {
	return regexp.MustCompile(`name="secret" value="(\w+)"`).FindStringSubmatch(r.body)[1]
}

func TestRequiredTwoStepStopsEverythingUntilItIsSetUp(t *testing.T) {
	t.Parallel()
	u := &twoStep{office: newOffice(t)}
	u.AddUser(deskEmail, auth.Manager)
	u.AddUser("staff@example.org", auth.Staff)
	desk, staff := u.nobody.signedInAs(deskEmail), u.nobody.signedInAs("staff@example.org")
	board, list := desk.watch("/ws"), desk.watch("/callbacks/ws")
	wantWords(t, u.it.post("/settings/access/two-step", url.Values{"required": {"display"}}), http.StatusBadRequest, "not a person's role")

	u.requireTwoStep("manager")
	u.wantLine("totp.require", "for managers; was for nobody")
	apptest.Eventually(t, "the open sockets to close", func() bool { return board.closed() != 0 && list.closed() != 0 })
	for _, v := range []visitor{{client: desk, name: "an open session"}, {client: u.nobody.signedInAs(deskEmail), name: "a new one"}} {
		for _, pattern := range patterns(u.App) {
			if leastRole(pattern) == public {
				continue
			}
			method, path, _ := strings.Cut(strings.TrimSuffix(pattern, "{$}"), " ")
			got := v.do(method, regexp.MustCompile(`\{.*?\}`).ReplaceAllString(path, "1"), "")
			if got.status != http.StatusUnauthorized && !strings.HasPrefix(got.header.Get("Location"), server.TwoStepPath) {
				t.Errorf("%s, %s: status %d", v.name, pattern, got.status)
			}
		}
	}
	if to := desk.get("/locked?next=/calls").header.Get("Location"); to != "/login/two-step?next=%2Fcalls" || desk.watch("/locked/ws") != nil {
		t.Errorf("an open page is led to %q, or gets the locked screen's totals", to)
	}
	if !staff.isSignedIn() {
		t.Error("another role was stopped")
	}
	wantWords(t, u.it.get("/settings/people"), http.StatusOK, "Two-step to set up")

	u.secret = offeredSecret(desk.get(server.TwoStepPath))
	form := url.Values{"secret": {u.secret}, "code": {u.code()}, "current": {"not the password"}}
	wantWords(t, desk.post(server.TwoStepPath, form), http.StatusBadRequest, "not your current password")
	form.Set("current", apptest.Password)
	if u.nobody.holding(u.nobody.post(server.TwoStepPath, form)).isSignedIn() {
		t.Error("it was set up without a session")
	}
	done := desk.post(server.TwoStepPath+"?next=/calls", form)
	wantWords(t, done, http.StatusOK, `href="/calls"`)
	if len(recoveryCodesIn(done)) != 10 || !desk.holding(done).isSignedIn() || desk.isSignedIn() {
		t.Error("setting it up must give ten codes and one session, and end the others")
	}
}

func TestRequiredTwoStepCanBeMovedButNotTurnedOff(t *testing.T) {
	t.Parallel()
	u := newTwoStep(t)
	u.requireTwoStep("staff")
	wantWords(t, u.desk.post("/account/totp/off", url.Values{"current": {apptest.Password}, "code": {u.recoveryCodes[0]}}), http.StatusConflict, "required for your role")

	oldCode := u.nextCode()
	u.secret = offeredSecret(u.desk.get("/account/totp/move"))
	form := url.Values{"secret": {u.secret}, "current": {apptest.Password}, "code": {u.code()}, "old_code": {"no code"}}
	wantWords(t, u.desk.post("/account/totp/move", form), http.StatusBadRequest, "code is wrong")
	form.Set("old_code", u.recoveryCodes[0])
	u.desk = u.desk.holding(u.desk.post("/account/totp/move", form))
	halfway := u.nobody.signedInAs(deskEmail)
	wantStatus(t, "the old app", halfway.giveCode(oldCode), http.StatusUnauthorized)
	if !u.desk.isSignedIn() || !halfway.holding(halfway.giveCode(u.nextCode())).isSignedIn() {
		t.Error("the new app does not sign in")
	}

	u.it.post(u.pathOf(deskEmail)+"/totp", nil)
	desk := u.nobody.signedInAs(deskEmail)
	if desk.isSignedIn() {
		t.Error("after an admin's reset the password alone opens pages")
	}
	if u.requireTwoStep(); !desk.isSignedIn() {
		t.Error("it is still asked for when it is no longer required")
	}
}

func TestRequiredTwoStepLeavesSingleSignOnToTheProvider(t *testing.T) {
	t.Parallel()
	o := newSSOOffice(t, sso.Entra)
	connected, byPassword := o.connected("pat", auth.Staff), o.withPassword("sam", auth.Staff)
	if err := o.Accounts.RequireTwoStep(t.Context(), []auth.Role{auth.Staff}); err != nil {
		t.Fatal(err)
	}
	if !connected.isIn() || byPassword.isIn() {
		t.Errorf("in by the provider: %t; in by a password alone: %t", connected.isIn(), byPassword.isIn())
	}
}
