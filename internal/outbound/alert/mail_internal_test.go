package alert

import (
	"fmt"
	"net"
	"net/textproto"
	"strings"
	"testing"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/practice"
)

func TestTheGreetingIsAFullNameOrAnAddress(t *testing.T) {
	for _, c := range []struct{ public, hostname, local, want string }{
		{"https://calls.example.org:8443/status", "box", "192.0.2.7", "calls.example.org"},
		{"http://127.0.0.1:8080/status", "box.example.org", "192.0.2.7", "box.example.org"},
		{"http://localhost/status", "box", "192.0.2.7", "[192.0.2.7]"},
		{"http://[::1]/status", "localhost.localdomain", "2001:db8::7", "[IPv6:2001:db8::7]"},
	} {
		if got := greetingName(c.public, c.hostname, &net.TCPAddr{IP: net.ParseIP(c.local), Port: 4000}); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestMicrosoftsRefusalOfPasswordsGetsItsOwnCure(t *testing.T) {
	refusal := &textproto.Error{Code: 550, Msg: "5.7.30 Basic authentication is not supported for Client Submission"}
	got := mailFault(t.Context(), fmt.Errorf("dial failed: SMTP AUTH failed: %w", refusal), Mail{}).Error()
	if !strings.Contains(got, "another password will not help") || !strings.Contains(got, "connector") || !strings.Contains(got, "5.7.30") {
		t.Error(got)
	}
}

func TestANoticeAboutASiteKeepsThatSitesClock(t *testing.T) {
	now := time.Date(2026, time.March, 3, 15, 12, 0, 0, time.UTC)
	w := writer{now: now, sites: []practice.Site{{Name: "Head office", Zone: time.UTC}, {Name: "Northside", Zone: time.FixedZone("EST", -5*3600)}}}
	text := w.notice(Opened, []Episode{{Code: trust.Silence, Site: "Northside", Since: now, Message: "No call data for Northside since 10:12."}}).Text()
	if !strings.Contains(text, "It began at 10:12 EST") {
		t.Error(text)
	}
}
