package server_test

import (
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/outbound/mail"
	"callvault/internal/testkit/alerttest"
	"callvault/internal/testkit/apptest"
)

func TestAnAdminMovesAllMailToMicrosoft365(t *testing.T) {
	t.Parallel()
	const page, ann = "/settings/alerts/microsoft", "ann@clinic.example"
	ms := alerttest.NewMicrosoft(t)
	m := newMailRoom(t, func(c *app.Config) { c.MicrosoftMail = ms.URLs })
	admin, registered := m.nobody.bearing(m.AddToken("it", auth.Admin)), ms.Settings.Microsoft
	send := func(changes url.Values) reply {
		form := formOf("tenant", registered.Tenant, "client", registered.Client, "secret", registered.Secret, "expires", registered.Expires, "from", ms.Settings.From, "to", "it@clinic.example")
		maps.Copy(form, changes)
		return admin.post(page, form)
	}
	wantWords(t, admin.get("/settings/alerts"), http.StatusOK, page)
	wantWords(t, admin.get(page), http.StatusOK, "New-ManagementRoleAssignment")
	for cure, changes := range map[string]url.Values{
		"it has 36 characters":  formOf("tenant", "../common"),
		"that is the Secret ID": formOf("secret", registered.Client),
		"YYYY-MM-DD":            formOf("expires", "soon"),
		"secret has expired":    formOf("secret", alerttest.ExpiredSecret),
		"allow that two hours":  formOf("from", alerttest.OtherMailbox),
	} {
		wantWords(t, send(changes), http.StatusBadRequest, cure)
	}
	if s, err := m.Alerts.Settings(); err != nil || s.Mail.Security != mail.NoTLS {
		t.Fatalf("a set-up that failed replaced the mail server: %v", err)
	}

	saved := send(nil)
	wantWords(t, saved, http.StatusOK, "Microsoft 365 took the test")
	wantWords(t, send(formOf("secret", "")), http.StatusOK, "Microsoft 365 took the test")
	wantWords(t, send(formOf("secret", "", "tenant", strings.Replace(registered.Tenant, "7", "8", 1))), http.StatusBadRequest, "enter the client secret")
	changed := admin.post("/settings/alerts", formOf("channel", "mail", "action", "test", "to", "boss@clinic.example"))
	wantWords(t, changed, http.StatusOK, "Its secret expires on 1 September 2027")
	secret := regexp.MustCompile(`aB38Q`)
	if secret.MatchString(saved.body+changed.body+admin.get(page).body) || len(m.Traces(secret)) > 0 || !secret.MatchString(registered.Secret) {
		t.Error("the secret is shown, or stored in the clear")
	}

	m.letters = ms.Letters
	m.subscribe(ann, m.north)
	m.subscribe(alerttest.Unanswered, m.north)
	ms.ExpireSecret(true)
	for _, after := range []time.Duration{0, time.Minute, 3 * time.Minute} {
		m.at(firstSummaryDue.Add(after))
	}
	isFailing := func() bool {
		m.Trust.Check(t.Context())
		return strings.Contains(admin.get("/api/v1/status").body, `"mail"`)
	}
	apptest.Eventually(t, "failing mail to be a reason", isFailing)
	wantWords(t, admin.get("/status"), http.StatusOK, "the client secret has expired")
	wantWords(t, admin.get("/settings/alerts"), http.StatusOK, "Failing")
	ms.ExpireSecret(false)
	m.at(firstSummaryDue.Add(time.Hour), ann, alerttest.Unanswered)
	m.at(firstSummaryDue.Add(3 * time.Hour))
	wantStatus(t, "a test", admin.post("/settings/alerts", formOf("channel", "mail", "action", "test", "to", "boss@clinic.example")), http.StatusOK)
	if isFailing() {
		t.Error("mail that works again is still a reason")
	}
}
