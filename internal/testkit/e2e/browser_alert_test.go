package e2e

import (
	"strconv"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/outbound/mail"
	"callvault/internal/testkit/alerttest"
)

func TestAnAdminSetsUpAlertsInTheBrowser(t *testing.T) {
	t.Parallel()
	c := openClinic(t)
	mailbox, chat, monitor := alerttest.NewMailbox(t, mail.NoTLS, ""), alerttest.NewReceiver(t), alerttest.NewReceiver(t)
	page := c.signIn(auth.Admin)
	page.Go(c.Address + "/settings/alerts")
	test := func(card, want string) {
		t.Helper()
		page.Follow(card + ` [value="test"]`)
		if got := page.Text(card + " .form-result"); !strings.Contains(got, want) {
			t.Errorf("%s says %q, want %q", card, got, want)
		}
	}

	page.Type(`[name="to"]`, alerttest.Closed)
	page.Type(`[name="from"]`, mailbox.Settings.From)
	page.Type(`[name="host"]`, mailbox.Settings.Host)
	page.Type(`[name="port"]`, strconv.Itoa(mailbox.Settings.Port))
	page.Eval(`document.querySelector('[name="security"]').value = "none"`)
	test("#mail", "No such mailbox")
	page.Type(`[name="to"]`, "it@clinic.example")
	test("#mail", "took the test")
	page.Type(`#webhook [name="url"]`, chat.URL)
	test("#webhook", "took the test")
	page.Type(`#heartbeat [name="url"]`, monitor.URL)
	test("#heartbeat", "answered")

	if len(mailbox.Letters()) != 1 || len(chat.Bodies()) != 1 || monitor.Requests() == 0 {
		t.Errorf("%d letters, %d posts, %d beats", len(mailbox.Letters()), len(chat.Bodies()), monitor.Requests())
	}
	if notices := page.Text("#notices tbody"); strings.Count(notices, "Sent") != 2 || !strings.Contains(notices, "Not sent") {
		t.Errorf("the recent notices read:\n%s", notices)
	}
}
