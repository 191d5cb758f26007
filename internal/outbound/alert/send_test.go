package alert_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/mail"
	"callvault/internal/testkit/alerttest"
)

func answering(status int, body, retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		http.Error(w, body, status)
	}
}

func TestNoticesAreRetriedInOrderThroughARestart(t *testing.T) {
	r := newRig(t)
	r.hook.Refuse(answering(http.StatusServiceUnavailable, "", ""))
	r.pass(time.Minute, held, outage)
	r.pass(3 * time.Minute)
	if !r.overview().Failing(alert.ByWebhook) {
		t.Error("the webhook is not shown as failing")
	}
	r.instances = nil
	r.Notifier = r.start(r.Sources.Keyring.DataDir)
	r.hook.Refuse(nil)
	r.pass(5 * time.Minute)
	r.want(outageOpened, heldOpened, outageEnded, heldEnded)
	if r.overview().Failing(alert.ByWebhook) {
		t.Error("the webhook is still shown as failing")
	}
}

func TestRetryAfterIsObeyed(t *testing.T) {
	for _, header := range []string{"180", "Tue, 03 Mar 2026 09:03:20 GMT"} {
		t.Run(header, func(t *testing.T) {
			r := newRig(t)
			r.hook.Refuse(answering(http.StatusTooManyRequests, "rate_limited", header))
			r.pass(20*time.Second, held)
			r.hook.Refuse(nil)
			r.pass(179*time.Second, held)
			if err := r.SendTest(t.Context(), alert.ByWebhook); err == nil || r.hook.Requests() != 1 {
				t.Fatalf("%d requests during the pause; the test said %v", r.hook.Requests(), err)
			}
			r.pass(time.Second, held)
			r.want(heldOpened)
		})
	}
}

func TestANoticeThatCannotBeSentHoldsUpNoLaterOne(t *testing.T) {
	r := newRig(t)
	r.hook.Refuse(answering(http.StatusBadRequest, "invalid_payload", ""))
	r.pass(time.Minute, held)
	r.hook.Refuse(answering(http.StatusBadGateway, "", ""))
	r.pass(time.Minute)
	r.now = r.now.Add(25 * time.Hour)
	r.hook.Refuse(nil)
	r.pass(time.Minute, held)
	r.want(heldOpened)
	got := r.overview().Deliveries
	wantText(t, fmt.Sprint(got[1].State, got[1].Error), "failed", "502")
	wantText(t, fmt.Sprint(got[2].State, got[2].Error), "failed", "invalid_payload")
}

func TestMailOverEachKindOfConnection(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		security  mail.Security
		mechanism string
	}{{mail.NoTLS, ""}, {mail.StartTLS, "PLAIN"}, {mail.StartTLS, "LOGIN"}, {mail.ImplicitTLS, "PLAIN"}, {mail.ImplicitTLS, "LOGIN"}} {
		box := alerttest.NewMailbox(t, c.security, c.mechanism)
		r.Mail.Roots = box.Roots
		r.useMail(box.Settings)
		err := r.SendTest(t.Context(), alert.ByMail)
		if got := box.Letters(); err != nil || len(got) != 1 || got[0].Encrypted != (c.security != mail.NoTLS) {
			t.Errorf("%v: %v, %+v", c, err, got)
		}
	}
}

func TestAFailedMailTestSaysWhy(t *testing.T) {
	r := newRig(t)
	box, bare := alerttest.NewMailbox(t, mail.StartTLS, "PLAIN"), alerttest.NewMailbox(t, mail.NoTLS, "")
	for want, spoil := range map[string]func(*alert.Mail){
		"Authentication unsuccessful with [secret]": func(m *alert.Mail) { m.Password = "mistyped" },
		"refused the sender":                        func(m *alert.Mail) { m.User, m.Password = "", "" },
		"No such mailbox":                           func(m *alert.Mail) { m.To = []string{alerttest.Closed} },
		"does not speak TLS":                        func(m *alert.Mail) { m.Security = mail.ImplicitTLS },
		"does not support STARTTLS":                 func(m *alert.Mail) { m.Port = bare.Settings.Port },
		"not trusted":                               func(*alert.Mail) { r.Mail.Roots = bare.Roots },
	} {
		m := box.Settings
		r.Mail.Roots = box.Roots
		spoil(&m)
		r.useMail(m)
		wantText(t, fmt.Sprint(r.SendTest(t.Context(), alert.ByMail)), want)
	}
	if got := len(box.Letters()) + len(bare.Letters()); got != 0 {
		t.Errorf("%d letters got through", got)
	}
	if err := r.SendTest(t.Context(), alert.ByMail); !errors.Is(err, alert.ErrTooManyTests) {
		t.Errorf("a seventh test at once: %v", err)
	}
}

func TestAClosedMailboxKeepsNothingFromTheOthers(t *testing.T) {
	r := newRig(t)
	box := alerttest.NewMailbox(t, mail.NoTLS, "")
	box.Settings.To = append(box.Settings.To, alerttest.Closed)
	r.useMail(box.Settings)
	r.pass(time.Minute, held)
	r.pass(2 * time.Minute)
	r.want(heldOpened, heldEnded)
	if got := box.Letters(); len(got) != 2 {
		t.Errorf("letters: %+v", got)
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	r := newRig(t)
	elsewhere := alerttest.NewReceiver(t)
	r.hook.Refuse(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP)
	wantText(t, fmt.Sprint(r.SendTest(t.Context(), alert.ByWebhook)), "307", "final address")
	if elsewhere.Requests() != 0 {
		t.Error("it was followed")
	}
}

func TestSecretsAreNowhereInTheClear(t *testing.T) {
	r := newRig(t)
	box := alerttest.NewMailbox(t, mail.StartTLS, "PLAIN")
	r.useMail(box.Settings)
	r.hook.Refuse(answering(http.StatusNotFound, "no_service at "+r.hook.URL, ""))
	r.pass(time.Minute, held, outage)
	var stored []byte
	r.must(r.pool.QueryRow(t.Context(), `SELECT sealed || (SELECT convert_to(string_agg(body::text, ''), 'UTF8') FROM alert_ledgers) FROM alert_settings`).Scan(&stored))
	files, _ := filepath.Glob(filepath.Join(r.Sources.Keyring.DataDir, "*"))
	for _, path := range files {
		content, err := os.ReadFile(path)
		r.must(err)
		stored = append(stored, content...)
	}
	if len(files) != 2 || !bytes.Contains(stored, []byte("no_service")) {
		t.Fatalf("looked in the wrong places: %v", files)
	}
	for _, secret := range []string{alerttest.Secret, box.Settings.Password} {
		if bytes.Contains(stored, []byte(secret)) {
			t.Errorf("%q is stored in the clear", secret)
		}
	}

	r.Sources.Keyring.Given = strings.Repeat("B", 43) + "="
	if !r.overview().Locked {
		t.Error("another key opens the settings")
	}
}

func TestTextStaysTextAndNumbersStayOut(t *testing.T) {
	const name = "<!channel> *N* & [x](y) {{DATE(z)}} é"
	r := newRig(t)
	reason := r.silenceAt("north", name, "always")
	reason.Source, reason.Remedy = "main", "The provider refused +12025550143, (202) 555-0143\r\nBcc: x@clinic.example and 020 7946 0143."
	second := trust.Reason{Code: trust.Reconcile, SourceID: 1, Source: "main\r\nBcc: x@clinic.example"}
	box := alerttest.NewMailbox(t, mail.NoTLS, "")
	r.useMail(box.Settings)
	r.useFormat(alert.Slack)
	r.pass(20*time.Second, reason)
	r.useFormat(alert.Teams)
	r.pass(time.Minute)
	r.pass(5*time.Minute, second)
	bodies, letters := r.hook.Bodies(), box.Letters()

	var slack struct {
		Text   string
		Mrkdwn *bool
	}
	r.must(json.Unmarshal([]byte(bodies[0]), &slack))
	if wantText(t, slack.Text, "&lt;!channel&gt; *N* &amp; [x](y)"); slack.Mrkdwn == nil || *slack.Mrkdwn || strings.Contains(slack.Text, "<") {
		t.Errorf("Slack would read markup in %s", bodies[0])
	}
	wantText(t, bodies[1], `{"type":"message","attachments":[{"contentType":"application/vnd.microsoft.card.adaptive"`, `"TextRun"`, "*N* & [x](y) {{ DATE(z)}}")
	if strings.Contains(bodies[1], `"TextBlock"`) {
		t.Errorf("Teams would read markup in %s", bodies[1])
	}
	wantText(t, letters[0].Subject+letters[0].Header.Get("Content-Type"), name, "text/plain")
	if wantText(t, letters[2].Subject, "main Bcc: x@"); letters[2].Header.Get("Bcc") != "" {
		t.Error("a name added a header")
	}
	wantText(t, letters[0].Body, "refused [number], [number] Bcc: x@clinic.example and [number].")
	if strings.Contains(bodies[0], "0143") {
		t.Errorf("a caller's number is in %s", bodies[0])
	}
}

func TestTheLargestNoticeFitsTeams(t *testing.T) {
	r := newRig(t)
	r.useFormat(alert.Teams)
	var reasons []trust.Reason
	for _, code := range []trust.Code{trust.Silence, trust.BacklogAge, trust.Unreadable, trust.Database, trust.FeedGap, trust.Subscription, trust.Steering} {
		for id := range int32(50) {
			text := fmt.Sprint(id) + strings.Repeat(`"`, 2000)
			reasons = append(reasons, trust.Reason{Code: code, SourceID: id + 1, Message: text, Remedy: text})
		}
	}
	r.pass(20*time.Second, reasons...)
	if bodies := r.hook.Bodies(); len(bodies) != 1 || len(bodies[0]) > 28_000 {
		t.Errorf("%d notices, %d bytes", len(bodies), len(strings.Join(bodies, "")))
	}
}
