package alert_test

import (
	"strings"
	"testing"

	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/mail"
	"callvault/internal/testkit/alerttest"
)

func TestMailIsSentUnderThePublicName(t *testing.T) {
	r := newRig(t)
	box := alerttest.NewMailbox(t, mail.NoTLS, "")
	r.useMail(box.Settings)
	r.must(r.SendTest(t.Context(), alert.ByMail))
	if got := box.Letters()[0].Greeting; got != strings.TrimPrefix(r.PublicURL, "https://") {
		t.Errorf("greeted as %q, at %s", got, r.PublicURL)
	}
}
