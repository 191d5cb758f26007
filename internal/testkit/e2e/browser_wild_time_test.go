package e2e

import (
	"bytes"
	"net/url"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
)

func TestACallsPageSaysThatAWildTimeWasNotUsed(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	script := c.script(clinicNorthLine, "+13125550143")
	script.Queue, script.Phones = "", []string{"+12025550111"}
	stamp := func(at time.Time) []byte { return []byte(url.QueryEscape(at.Format(time.RFC1123Z))) }
	for i, hook := range c.twilio.Webhooks(script) {
		if body := hook.Body(); i == 0 {
			hook.Body = func() []byte { return bytes.ReplaceAll(body, stamp(hook.At), stamp(time.Unix(0, 0).UTC())) }
		}
		c.clock.Set(hook.At)
		c.send(hook)
	}
	c.Settle()

	got := c.Calls()[0]
	if !got.StartedAt.Equal(script.Start) || got.WaitS == nil || *got.WaitS != 19 { // The wait is counted from the next report.
		t.Errorf("got %+v", got.Call)
	}
	page := c.signIn(auth.Manager)
	page.Go(c.Address + "/calls/" + got.ID.String())
	if note := page.Text("p.notice"); !strings.Contains(note, "That time was not used") {
		t.Errorf("the page says %q", note)
	}
}
