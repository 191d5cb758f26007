package e2e

import (
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
)

func TestBrowserStatusUpdatesInPlaceAndStillLocks(t *testing.T) {
	t.Parallel()
	const limit = 20 * time.Minute
	c := openClinic(t, func(config *app.Config) { config.IdleLock = limit })
	page := c.signIn(auth.Admin)
	page.Go(c.Address + "/status")
	page.Eval(`window.fold = document.querySelector(".status-figures"); fold.open = true; fold.firstElementChild.focus(); scrollTo(0, 300);
		window.lede = document.querySelector(".lede").textContent; 0`)

	c.clock.Advance(limit - time.Minute)
	page.WaitFor(show + ` && document.querySelector(".lede").textContent !== lede`)
	if got := page.Eval(`[document.activeElement === fold.firstElementChild, fold.open, scrollY > 0].join()`); got != "true,true,true" {
		t.Errorf("focus, details and scroll were kept: %s", got)
	}

	c.clock.Advance(time.Minute)
	page.WaitFor(show + ` && location.pathname === "/locked"`)
}
