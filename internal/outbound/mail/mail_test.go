package mail

import (
	"net"
	"testing"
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
