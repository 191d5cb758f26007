package https

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestOnlyOurProxiesAreBelieved(t *testing.T) {
	proxies, err := ParseProxies("192.0.2.5, 198.51.100.0/24 2001:db8::1")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ peer, forwarded, want string }{
		{"203.0.113.9:1", "203.0.113.1", "203.0.113.9:0"},
		{"192.0.2.5:1", "203.0.113.1, 203.0.113.2", "203.0.113.2:0"},
		{"192.0.2.5:1", "203.0.113.1, 203.0.113.2, 198.51.100.7", "203.0.113.2:0"},
		{"127.0.0.1:1", "203.0.113.2, 192.0.2.5", "203.0.113.2:0"},
		{"[2001:db8::1]:1", "2001:db8::7", "[2001:db8::7]:0"},
		{"192.0.2.5:1", "203.0.113.1, nonsense", "192.0.2.5:0"},
		{"192.0.2.5:1", "", "192.0.2.5:0"},
	} {
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		r.RemoteAddr = c.peer
		r.Header.Set("X-Forwarded-For", c.forwarded)
		var got string
		proxies.Unwrap(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { got = r.RemoteAddr })).ServeHTTP(nil, r)
		if got != c.want {
			t.Errorf("from %s for %q: got %s, want %s", c.peer, c.forwarded, got, c.want)
		}
	}
	if _, err := ParseProxies("proxy.example.org"); err == nil {
		t.Error("a name was taken for an address")
	}
}
