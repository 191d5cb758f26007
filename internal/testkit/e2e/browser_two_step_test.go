package e2e

import (
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"callvault/internal/access/auth"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/browsertest"
)

func TestBrowserAnOpenBoardIsLedToSetUpRequiredTwoStep(t *testing.T) {
	t.Parallel()
	clock := apptest.NewClock(time.Now())
	a := apptest.Start(t, clock.Use)
	a.AddSite("north", "Northside", clinicNorthLine)
	a.AddUser("desk@clinic.example", auth.Staff)
	desk := openBoard(t, a.Address, "desk@clinic.example")

	if err := a.Accounts.RequireTwoStep(t.Context(), []auth.Role{auth.Staff}); err != nil {
		t.Fatal(err)
	}
	desk.WaitFor(`location.pathname === "/login/two-step" && document.querySelector(".qr")`)
	code, err := totp.GenerateCode(browsertest.Value[string](desk, `document.querySelector('[name="secret"]').value`), clock.Now())
	if err != nil {
		t.Fatal(err)
	}
	desk.Type(`[name="code"]`, code)
	desk.Type(`[name="current"]`, apptest.Password)
	desk.Follow(`button.primary`)
	desk.Follow(`a.primary`) // from the recovery codes
	desk.WaitFor(`document.body.dataset.connection === "live" && document.querySelector('[data-site="north"]')`)
}
