package mail_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"callvault/internal/outbound/mail"
	"callvault/internal/testkit/alerttest"
)

var message = mail.Message{ID: "one", To: "it@clinic.example", Subject: "Café\r\nBcc: x@clinic.example", Text: "plain é", HTML: "<p>rich</p>", Date: time.Now()}

func failureOf(t *testing.T, err error, cure string) mail.SendError {
	t.Helper()
	failed, ok := errors.AsType[*mail.SendError](err)
	if !ok || !strings.Contains(failed.Cure, cure) {
		t.Fatalf("want the cure %q, got %v", cure, err)
	}
	return *failed
}

func TestGraphTakesBothPartsOnOneToken(t *testing.T) {
	ms := alerttest.NewMicrosoft(t)
	sender := &mail.Sender{Microsoft: ms.URLs, Now: time.Now}
	if err := errors.Join(sender.Send(t.Context(), ms.Settings.Server, message), sender.Send(t.Context(), ms.Settings.Server, message)); err != nil {
		t.Fatal(err)
	}
	l := ms.Letters()[1]
	if l.To != message.To || !strings.HasPrefix(l.Subject, "Café") || l.Header.Get("Bcc") != "" || !strings.HasPrefix(l.Body, message.Text) ||
		l.HTML != message.HTML || l.Header.Get("Message-ID") != "<one@clinic.example>" {
		t.Errorf("%+v", l)
	}
	if tokens, _ := ms.Counts(); tokens != 1 {
		t.Errorf("%d tokens were fetched", tokens)
	}
	wrong := ms.Settings.Server
	wrong.Microsoft.Secret = "mistyped"
	failureOf(t, sender.Send(t.Context(), wrong, message), "secret is wrong")
}

func TestEachRefusalByMicrosoftHasItsOwnCure(t *testing.T) {
	const otherID = "00000000-0000-4000-8000-000000000000"
	ms, elsewhere := alerttest.NewMicrosoft(t), alerttest.NewReceiver(t)
	quoteToken := func(w http.ResponseWriter, r *http.Request) {
		alerttest.GraphError(http.StatusUnauthorized, r.Header.Get("Authorization"))(w, r)
	}
	for _, c := range []struct {
		cure, said        string
		spoil             func(*mail.Server)
		answer            http.HandlerFunc
		final, unanswered bool
	}{
		{cure: "secret has expired", said: "AADSTS7000222", spoil: func(s *mail.Server) { s.Microsoft.Secret = alerttest.ExpiredSecret }},
		{cure: "secret is wrong", said: "AADSTS7000215", spoil: func(s *mail.Server) { s.Microsoft.Secret = "mistyped" }},
		{cure: "no such app", said: "AADSTS700016", spoil: func(s *mail.Server) { s.Microsoft.Client = otherID }},
		{cure: "no such organisation", said: "AADSTS90002", spoil: func(s *mail.Server) { s.Microsoft.Tenant = otherID }},
		{cure: "Application Mail.Send", said: "ErrorAccessDenied", spoil: func(s *mail.Server) { s.From = alerttest.OtherMailbox }},
		{cure: "no such mailbox", said: "404", spoil: func(s *mail.Server) { s.From = "no/body?#@clinic.example" }},
		{cure: "damaged", answer: alerttest.GraphError(http.StatusBadRequest, "ErrorMimeContentInvalidBase64String")},
		{cure: "recipient's address", answer: alerttest.GraphError(http.StatusBadRequest, "ErrorInvalidRecipients"), final: true},
		{cure: "the app's token", said: "Bearer [secret]", answer: quoteToken},
		{cure: "asked for a pause", answer: alerttest.GraphError(http.StatusTooManyRequests, "ApplicationThrottled")},
		{cure: "Service health", answer: alerttest.GraphError(http.StatusServiceUnavailable, "ServiceUnavailable")},
		{cure: "Service health", answer: alerttest.GraphError(http.StatusGatewayTimeout, "UnknownError"), unanswered: true},
		{cure: "did not answer", answer: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, unanswered: true},
		{cure: "any proxy", said: "200", answer: func(http.ResponseWriter, *http.Request) {}},
		{cure: "any proxy", said: "307", answer: http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP},
	} {
		server := ms.Settings.Server
		if ms.Refuse(c.answer); c.spoil != nil {
			c.spoil(&server)
		}
		got := failureOf(t, (&mail.Sender{Microsoft: ms.URLs, Now: time.Now}).Send(t.Context(), server, message), c.cure)
		if !strings.Contains(got.Message, c.said) || got.Final != c.final || got.Unanswered != c.unanswered || strings.Contains(got.Message, server.Microsoft.Secret) {
			t.Errorf("%s: %+v", c.cure, got)
		}
	}
	if len(ms.Letters()) != 0 || elsewhere.Requests() != 0 {
		t.Error("a letter got through, or a redirect was followed")
	}
}

func TestGraphsRetryAfterHoldsForEveryMessage(t *testing.T) {
	ms, now := alerttest.NewMicrosoft(t), time.Now()
	sender := &mail.Sender{Microsoft: ms.URLs, Now: func() time.Time { return now }}
	ms.Refuse(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", "90")
		alerttest.GraphError(http.StatusTooManyRequests, "ApplicationThrottled")(w, r)
	})
	for _, left := range []time.Duration{90 * time.Second, 45 * time.Second} {
		if got := failureOf(t, sender.Send(t.Context(), ms.Settings.Server, message), "pause"); got.Wait != left {
			t.Errorf("it would wait %s, want %s", got.Wait, left)
		}
		ms.Refuse(nil)
		now = now.Add(45 * time.Second)
	}
	err := sender.Send(t.Context(), ms.Settings.Server, message)
	if _, requests := ms.Counts(); err != nil || requests != 2 {
		t.Errorf("%d requests, and after the pause: %v", requests, err)
	}
}

func TestEachRefusalOfTheSenderBySMTPHasItsOwnCure(t *testing.T) {
	box := alerttest.NewMailbox(t, mail.StartTLS, "LOGIN")
	sender := &mail.Sender{Roots: box.Roots}
	for _, c := range []struct {
		command    string
		status     int
		code, cure string
	}{
		{"AUTH", 550, "5.7.30", "another password will not help; choose Set up Microsoft 365"},
		{"DATA", 550, "5.7.30", "another password will not help"},
		{"AUTH", 535, "5.7.3", "refused the sign-in"},
		{"AUTH", 535, "5.7.139", "SMTP is turned off"},
		{"DATA", 550, "5.7.60", "Send As"},
		{"DATA", 550, "5.1.8", "Restricted entities"},
	} {
		box.Refuse(c.command, c.status, c.code+" Refused")
		if got := failureOf(t, sender.Send(t.Context(), box.Settings.Server, message), c.cure); got.Final || got.OfMessage || !strings.Contains(got.Message, c.code) {
			t.Errorf("%s: %+v", c.code, got)
		}
	}
}
