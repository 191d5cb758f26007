package server_test

import (
	"html"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"callvault/internal/access/auth"
	"callvault/internal/outbound/mail"
	"callvault/internal/testkit/alerttest"
	"callvault/internal/testkit/apptest"
)

func init() {
	for _, pattern := range []string{"GET /settings/alerts", "POST /settings/alerts"} {
		leastRoles[pattern] = auth.Admin
	}
}

func TestAlertForms(t *testing.T) {
	t.Parallel()
	a := apptest.Start(t)
	admin := stranger(t, a).bearing(a.AddToken("it", auth.Admin))
	send := func(form url.Values, status int, says ...string) string {
		t.Helper()
		r := admin.post("/settings/alerts", form)
		for _, words := range says {
			if r.status != status || !strings.Contains(html.UnescapeString(r.body), words) {
				t.Errorf("%v: status %d, want %d and %q", form, r.status, status, words)
			}
		}
		return r.body
	}
	const password = "a saved password"
	port := strconv.Itoa(alerttest.NewMailbox(t, mail.NoTLS, "").Settings.Port)
	mailWith := func(changes url.Values) url.Values {
		form := url.Values{
			"channel": {"mail"}, "action": {"save"}, "host": {"127.0.0.1"}, "port": {port}, "security": {"starttls"},
			"user": {"callvault"}, "password": {password}, "from": {"callvault@clinic.example"}, "to": {"it@clinic.example; boss@clinic.example"},
		}
		maps.Copy(form, changes)
		return form
	}

	for cure, changes := range map[string]url.Values{
		"name alone":               {"host": {"smtp://mail.clinic.example"}},
		"1 to 65535":               {"port": {"many"}},
		"never sent unencrypted":   {"security": {"none"}},
		"enter the password":       {"password": {""}},
		"is not an e-mail address": {"from": {"a@clinic.example\r\nBcc: b@clinic.example"}},
		"distribution list":        {"to": {"a@x.example b@x.example c@x.example d@x.example e@x.example f@x.example"}},
	} {
		send(mailWith(changes), http.StatusBadRequest, cure, `name="user" value="callvault"`, "Nobody is told")
	}
	if page := send(mailWith(nil), http.StatusOK, "Saved.", "boss@clinic.example, it@clinic.example"); strings.Contains(page, password) {
		t.Error("the page holds the saved password")
	}
	send(mailWith(url.Values{"password": {""}}), http.StatusOK, "One is saved")
	send(mailWith(url.Values{"password": {""}, "user": {"another"}}), http.StatusBadRequest, "enter the password")
	send(mailWith(url.Values{"password": {""}, "host": {"localhost"}}), http.StatusBadRequest, "enter the password")
	send(url.Values{"channel": {"mail"}, "action": {"remove"}}, http.StatusOK, "Removed.", "Nobody is told")

	hook := alerttest.NewReceiver(t)
	for _, channel := range []string{"webhook", "heartbeat"} {
		form := func(action, address string) url.Values {
			return url.Values{"channel": {channel}, "action": {action}, "format": {"slack"}, "url": {address}}
		}
		send(form("save", "hooks.clinic.example/typed"), http.StatusBadRequest, "whole address", `value="hooks.clinic.example/typed"`)
		hook.Refuse(nil)
		send(form("test", hook.URL), http.StatusOK, "Saved. The ")
		hook.Refuse(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "channel_is_archived <b>", http.StatusGone)
		})
		if page := send(form("test", ""), http.StatusOK, "answered 410", "channel_is_archived <b>"); strings.Contains(page, alerttest.Secret) || strings.Contains(page, "archived <b>") {
			t.Errorf("the %s's page holds its address, or markup", channel)
		}
	}
	send(url.Values{"channel": {"pager"}, "action": {"save"}}, http.StatusBadRequest, "no channel")
}
