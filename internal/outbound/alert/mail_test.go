package alert_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/mail"
	"callvault/internal/testkit/alerttest"
	"callvault/internal/testkit/pgtest"
)

const (
	mailOpened = "alert: E-mail keeps failing"
	mailEnded  = "alert ended: E-mail keeps failing"
)

func (r *rig) useMicrosoft() *alerttest.Microsoft {
	ms := alerttest.NewMicrosoft(r.t)
	r.microsoft, r.Mail.Microsoft = ms.URLs, ms.URLs
	r.useMail(ms.Settings)
	return ms
}

// passWatchingMail is pass with the reasons about mail, as the monitor adds them.
func (r *rig) passWatchingMail(d time.Duration, reasons ...trust.Reason) {
	r.t.Helper()
	for range d / time.Minute {
		r.pass(time.Minute, append(r.MailReasons(r.t.Context(), r.now), reasons...)...)
	}
}

func TestAlertsGoThroughMicrosoftAfterAStartWithNoDatabase(t *testing.T) {
	r := newRig(t)
	ms := r.useMicrosoft()
	r.pass(time.Second)
	r.pool = pgtest.Pool(t)
	r.pool.Close()
	r.instances, r.verdict.CannotRead = nil, true
	r.start(r.Sources.Keyring.DataDir)
	r.pass(time.Minute, outage)
	if got := ms.Letters(); len(got) != 1 || got[0].Subject != "Callvault "+outageOpened || got[0].To != "it@clinic.example" {
		t.Errorf("letters: %+v", got)
	}
}

func TestAnExpiredSecretIsToldOnTheOtherChannelAndLosesNoAlert(t *testing.T) {
	r := newRig(t)
	ms := r.useMicrosoft()
	ms.ExpireSecret(true)
	r.passWatchingMail(2*time.Minute, held)
	if got := r.MailReasons(t.Context(), r.now); len(got) != 0 {
		t.Errorf("a short failure is already a reason: %+v", got)
	}
	r.passWatchingMail(10*time.Minute, held)
	wantText(t, r.want(heldOpened, mailOpened), "the client secret has expired", "Certificates & secrets")
	if another := r.start(r.Sources.Keyring.DataDir); len(another.MailReasons(t.Context(), r.now)) != 1 {
		t.Error("a restart forgets it")
	}
	r.instances = r.instances[:1]
	ms.ExpireSecret(false)
	r.passWatchingMail(8*time.Minute, held)
	r.want(mailEnded)
	if got := ms.Letters(); len(got) != 3 || got[0].Subject != "Callvault "+heldOpened {
		t.Errorf("letters: %+v", got)
	}
}

func TestOneClosedMailboxIsToldOnceUntilItIsRemoved(t *testing.T) {
	r := newRig(t)
	box := alerttest.NewMailbox(t, mail.NoTLS, "")
	r.useMail(alert.Mail{Server: box.Settings.Server, To: []string{"it@clinic.example", alerttest.Closed}})
	r.passWatchingMail(20*time.Minute, held)
	wantText(t, r.want(heldOpened, mailOpened), "a recipient of alerts", "check the address")
	r.useMail(box.Settings)
	r.passWatchingMail(2*time.Minute, held)
	r.want(mailEnded)
}

func TestOneAlertThatMailRefusesForGoodIsToldAtOnce(t *testing.T) {
	r := newRig(t)
	box := alerttest.NewMailbox(t, mail.NoTLS, "")
	r.useMail(box.Settings)
	box.Refuse("DATA", 554, "Rejected as spam")
	r.pass(time.Minute, held)
	box.Refuse("", 0, "")
	r.pass(time.Second, append(r.MailReasons(t.Context(), r.now), held)...)
	wantText(t, r.want(heldOpened, "alert: An alert was refused"), "the mail server refused the message")
	if got := r.MailReasons(t.Context(), r.now); len(box.Letters()) != 1 || len(got) != 1 {
		t.Errorf("a later e-mail ended it, or none went: %+v", got)
	}
	r.must(r.SendTest(t.Context(), alert.ByMail))
	if got := r.MailReasons(t.Context(), r.now); len(got) != 0 {
		t.Errorf("after a test: %+v", got)
	}
}

func TestAnAlertThatAWebhookRefusesForGoodShowsForADay(t *testing.T) {
	r := newRig(t)
	r.hook.Refuse(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadRequest) })
	r.pass(time.Minute, held)
	if got := r.MailReasons(t.Context(), r.now); len(got) != 1 || got[0].Code != trust.AlertRefused {
		t.Errorf("reasons: %+v", got)
	}
	if got := r.MailReasons(t.Context(), r.now.Add(24*time.Hour)); len(got) != 0 {
		t.Errorf("a day later: %+v", got)
	}
}

func TestASecretIsWarnedOfByMailWhileItStillWorks(t *testing.T) {
	r := newRig(t)
	ms := r.useMicrosoft()
	expiring := ms.Settings
	for _, day := range []string{"2026-04-03", "2026-04-02"} {
		r.want()
		expiring.Microsoft.Expires = day
		r.useMail(expiring)
		r.passWatchingMail(6 * time.Minute)
	}
	r.want("alert: The secret for e-mail needs replacing")
	wantText(t, ms.Letters()[0].Body, "2 April 2026", "Certificates & secrets")
}

func TestEachChannelGetsOneCheckAMonthInOfficeHours(t *testing.T) {
	r := newRig(t)
	ms := r.useMicrosoft()
	r.start(t.TempDir())
	at := func(month time.Month, day, hour int, reasons ...trust.Reason) {
		r.now = time.Date(2026, month, day, hour, 0, 0, 0, time.UTC)
		r.pass(time.Second, reasons...)
	}
	at(time.March, 3, 11)
	at(time.April, 1, 11)
	at(time.April, 3, 3)
	at(time.April, 4, 11) // a Saturday
	r.want()
	at(time.April, 6, 11)
	r.instances = nil
	r.start(r.Sources.Keyring.DataDir)
	at(time.April, 7, 11)
	wantText(t, r.want("monthly check: all clear"), "No incident is open")
	if got := ms.Letters(); len(got) != 1 || !strings.HasSuffix(got[0].Subject, "all clear") {
		t.Errorf("letters: %+v", got)
	}
	at(time.May, 7, 11, held)
	wantText(t, r.want("monthly check: something needs attention"), "Call updates are held up")
}

func TestASitesOwnChannelGetsAMonthlyCheck(t *testing.T) {
	r := newWorkRig(t, alert.WorkRules{})
	r.watch(1)
	r.now = r.now.AddDate(0, 0, 30).Add(time.Hour)
	r.watch(3)
	r.want("monthly check: alerts reach you here (Northside)")
}
