package e2e

import (
	"bytes"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/twilio"
	"callvault/internal/sim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/browsertest"
	"callvault/internal/vault"
)

// olderTwilio misreads queues and fails on busy calls, until it is upgraded.
type olderTwilio struct {
	twilio.Provider
	upgraded *atomic.Bool
}

func (o olderTwilio) Parse(e vault.Event) (provider.Parsed, error) {
	parsed, err := o.Provider.Parse(e)
	if o.upgraded.Load() {
		return parsed, err
	}
	if bytes.Contains(e.Body, []byte("CallStatus=busy")) {
		return provider.Parsed{}, errors.New("unknown call status")
	}
	for i, f := range parsed.Facts {
		parsed.Facts[i].QueueName = strings.ToUpper(f.QueueName)
	}
	return parsed, err
}

func TestBrowserAdminInspectsRetriesAndReplays(t *testing.T) {
	t.Parallel()
	var upgraded atomic.Bool
	c := openClinic(t, func(c *app.Config) { c.Providers = provider.NewSet(olderTwilio{upgraded: &upgraded}) })
	script := c.script(clinicNorthLine, "+13125550142")
	c.ring(script)()
	c.send(sim.Webhook{Body: func() []byte {
		return []byte("CallSid=CAbusy&CallStatus=busy&CallbackSource=call-progress-events&Direction=inbound&To=%2B12025550100")
	}})
	apptest.Eventually(t, "the busy call's event to be parked", func() bool {
		// The backoffs are skipped in the queue, since a clock that raced ahead would run leases out.
		_, err := c.Pool.Exec(t.Context(), "UPDATE pending SET ready_at = 'epoch' WHERE NOT leased")
		backlog := c.Backlog()
		return err == nil && backlog.Depth == 0 && backlog.Dead == 1
	})
	page := c.signIn(auth.Admin)
	see := func(selector, want string) {
		t.Helper()
		if text := strings.Join(strings.Fields(page.Text(selector)), " "); !strings.Contains(text, want) {
			t.Fatalf("%s reads %q, want %q", selector, text, want)
		}
		if address := page.Eval(`location.href`); strings.Contains(address, "5550142") {
			t.Errorf("a caller's number is in %s", address)
		}
		if !browsertest.Value[bool](page, `document.documentElement.scrollWidth <= document.documentElement.clientWidth`) {
			t.Errorf("the page with %q scrolls sideways on a phone", want)
		}
	}
	page.Size(390, 800)

	page.Go(c.Address + "/calls/" + call.ID("twilio", script.ID).String())
	page.Follow(".timeline .evidence")
	see(".vault-raw", script.ID)
	page.Follow("#facts .actions a")
	see("h1", "Call from")
	page.Follow("#call-events")
	see("#events", "Open the call")

	upgraded.Store(true)
	page.Follow("#retry-all a")
	see("#events", "unknown call status")
	page.Follow("#events tbody th a")
	see("#custody", "Attempts 5")
	page.Follow("#retry button")
	c.Settle()
	page.Go(page.Eval(`location.href`))
	see("#facts", "CAbusy")

	page.Go(c.Address + "/vault")
	page.Type("[name=call]", script.ID)
	page.Follow(".vault-form button")
	see("#events", "Open the call")
	page.Follow("#open-replay")
	see("main", "No recent replays")
	page.Follow("[value=dry-run]")
	page.WaitFor(`document.querySelector("#findings")`)
	see("#findings", "Queue APPOINTMENTS Appointments")
	queueOfCall := func() string {
		for _, record := range c.Calls() {
			if record.ProviderCallID == script.ID {
				return record.Queue
			}
		}
		return ""
	}
	if queue := queueOfCall(); queue != "APPOINTMENTS" {
		t.Fatalf("the dry run left the queue as %q", queue)
	}
	page.Follow("[value=replay]")
	page.WaitFor(`document.querySelector("#replay .notice.good")`)
	see("#replay", "Failed 0")
	if queue := queueOfCall(); queue != "Appointments" || len(c.Calls()) != 2 {
		t.Errorf("the replay left %d calls, and the queue as %q", len(c.Calls()), queue)
	}
	page.Follow(".back")
	see("main", "Dry run 1")
}
