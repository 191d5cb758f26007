package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"sync/atomic"
	"testing"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/server"
	"callvault/internal/testkit/apptest"
)

// Unlocking closes the lock screen's own socket, and on a slow link that news comes before the reply.
func TestBrowserWaitsForTheReplyThatUnlocksIt(t *testing.T) {
	t.Parallel()
	const limit = 20 * time.Minute
	c := openClinic(t, func(config *app.Config) { config.IdleLock = limit })
	c.AddUser("staff@clinic.example", auth.Staff)

	var sockets atomic.Int32
	var cutOff atomic.Bool
	proxy := httputil.NewSingleHostReverseProxy(c.Public)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {}
	proxy.ModifyResponse = func(res *http.Response) error {
		if res.Request.URL.Path != "/login/unlock" {
			return nil
		}
		browser := res.Request.Context()
		for sockets.Load() > 0 && browser.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		time.Sleep(linkLatency)
		cutOff.Store(browser.Err() != nil)
		return nil
	}
	link := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == server.LockedSocketPath {
			sockets.Add(1)
			defer sockets.Add(-1)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(link.Close)

	page := openBoard(t, link.URL, "staff@clinic.example")
	c.clock.Advance(limit)
	page.WaitFor(`location.pathname === "/locked" && document.body.dataset.connection === "live"`)
	page.Type("#password", apptest.Password)
	page.Follow(".unlock .primary")
	if path := page.Eval("location.pathname"); cutOff.Load() || path != "/" {
		t.Errorf("the page is %s; the reply was cut off: %t", path, cutOff.Load())
	}
}
