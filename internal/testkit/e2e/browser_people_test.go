package e2e

import (
	"strings"
	"testing"

	"github.com/pquerna/otp/totp"

	"callvault/internal/access/auth"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/browsertest"
)

func TestBrowserPersonFromInvitationToRemoval(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	admin := c.signIn(auth.Admin)
	admin.Go(c.Address + "/settings/people")
	admin.Type(`[name="email"]`, "desk@clinic.example")
	admin.Click(`[name="site"][value="north"]`)
	admin.Click(`[name="site"][value="south"]`)
	admin.Follow(`.form-card [type="submit"]`)

	desk := browsertest.New(t)
	desk.Go(admin.Text("#handover"))
	desk.Type(`[name="password"]`, apptest.Password)
	desk.Type(`[name="again"]`, apptest.Password)
	desk.Follow(`[type="submit"]`)
	desk.Follow(`a.account-email`)
	desk.Follow(`a[href="/account/totp"]`)
	code, err := totp.GenerateCode(strings.ReplaceAll(desk.Text("code.command"), " ", ""), c.clock.Now())
	if err != nil {
		t.Fatal(err)
	}
	desk.Type(`[name="code"]`, code)
	desk.Type(`[name="current"]`, apptest.Password)
	desk.Follow(`main [type="submit"]`)
	recoveryCode := desk.Text(".recovery-codes li")

	desk.Follow(`.account [type="submit"]`)
	desk.Type(`[name="email"]`, "desk@clinic.example")
	desk.Type(`[name="password"]`, apptest.Password)
	desk.Follow(`[type="submit"]`)
	desk.Type(`[name="code"]`, recoveryCode)
	desk.Follow(`[type="submit"]`)
	desk.WaitFor(`document.body.dataset.connection === "live" && document.querySelector('[data-site="south"]')`)

	// Nobody touches the desk's browser from here on.
	admin.Follow(`tbody tr:last-child a`)
	admin.Click(`[name="site"][value="south"]`)
	admin.Follow(`main [type="submit"]`)
	desk.WaitFor(`document.querySelector('[data-site="north"]') && !document.body.innerText.includes("Southgate")`)

	admin.Follow(`tbody tr:last-child a`)
	admin.Follow(`a[href$="/remove"]`)
	admin.Follow(`main [type="submit"]`)
	desk.WaitFor(`location.pathname === "/login"`)

	admin.Follow(`a[href="/settings/audit"]`)
	admin.Type(`[name="text"]`, "desk@")
	admin.Follow(`main [type="submit"]`)
	if got := admin.Text("tbody tr"); !strings.Contains(got, "Remove a person") || !strings.Contains(got, "admin@clinic.example") {
		t.Errorf("the newest line about the desk is %q", got)
	}
}
