package app_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"callvault/internal/app"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/trust"
	"callvault/internal/practice"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
	"callvault/internal/vault"
)

func finished(n int) string {
	return fmt.Sprintf("CallSid=CA%d&CallStatus=completed&CallbackSource=call-progress-events&Direction=inbound&To=%%2B12025550100", n)
}

func status(t *testing.T, method, url string, body io.Reader) int {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, body)
	if err != nil {
		t.Fatal(err)
	}
	res, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	_ = res.Body.Close()
	return res.StatusCode
}

func TestEndpointRefusesWhatItShouldAndCountsIt(t *testing.T) {
	c := newClinic(t)
	tooLarge := strings.Repeat("a", vault.MaxBody+1)
	for _, request := range []struct {
		method, path string
		body         io.Reader
		want         int
	}{
		{"POST", "/hooks/twilio/main", strings.NewReader(finished(1)), 403},
		{"POST", "/hooks/twilio/main/", strings.NewReader(finished(1)), 403},
		{"POST", "/hooks/twilio/other", nil, 404},
		{"POST", "/hooks/telnyx/main", nil, 404},
		{"POST", "/hooks//twilio/main", nil, 404},
		{"PUT", "/hooks/twilio/main", nil, 405},
		{"POST", "/hooks/twilio/main", strings.NewReader(tooLarge), 413},
		{"POST", "/hooks/twilio/main", io.MultiReader(strings.NewReader(tooLarge)), 413}, // with no stated length
	} {
		if got := status(t, request.method, c.Address+request.path, request.body); got != request.want {
			t.Errorf("%s %s: status %d, want %d", request.method, request.path, got, request.want)
		}
	}
	if events := c.events(); len(events) != 0 {
		t.Fatalf("stored %+v", events)
	}

	largest := finished(1) + "&Pad=" + tooLarge[:vault.MaxBody-len(finished(1))-5]
	if first, second := c.post(largest), c.post(largest); first != 200 || second != 200 {
		t.Fatalf("a body of exactly 1 MiB got %d and %d", first, second)
	}
	apptest.Eventually(t, "the deliveries to be counted", func() bool {
		traffic, err := vault.ReadTraffic(t.Context(), c.Pool, morning)
		c.must(err)
		main := traffic[1]
		return main.Accepted == 1 && main.Repeated == 1 && main.Rejected == 4 && main.P99 > 0 && main.LastEventAt.Equal(morning)
	})
	if !c.raised(trust.Rejected) || c.Trust.Current().AnyStale() {
		t.Errorf("rejections must inform admins and no more: %+v", c.Trust.Current())
	}
}

func TestARequestThatNeverEndsIsCutOff(t *testing.T) {
	c := newClinic(t)
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(c.Address, "http://"))
	c.must(err)
	defer func() { _ = conn.Close() }()
	c.must(conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = io.WriteString(conn, "POST /hooks/twilio/main HTTP/1.1\r\nHost: x\r\nContent-Length: 100\r\n\r\nCallSid=")
	c.must(err)
	line, err := bufio.NewReader(conn).ReadString('\n')
	if err != nil || !strings.Contains(line, "408") {
		t.Errorf("got %q, %v", line, err)
	}
}

func TestWebhooksAreSpooledThroughAnOutageAndARestart(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*pgtest.Proxy){"cut": (*pgtest.Proxy).Cut, "frozen": (*pgtest.Proxy).Stall} {
		t.Run(name, func(t *testing.T) {
			proxy := pgtest.NewProxy(t, pgtest.URL(t))
			c := newClinic(t, func(config *app.Config) { config.DatabaseURL = proxy.URL() })
			fault(proxy)
			if first, repeat := c.post(finished(1)), c.post(finished(1)); first != 200 || repeat != 200 {
				t.Errorf("statuses %d and %d", first, repeat)
			}
			c.await(trust.Database, true)
			if got := status(t, "GET", c.Address+"/readyz", nil); got != 200 {
				t.Errorf("/readyz: status %d", got)
			}

			proxy.Cut() // so that the old process need not wait out its frozen connections
			c.Stop()
			fault(proxy)
			c.clock.Advance(time.Minute)
			c.App = apptest.Start(t, c.clock.Use, func(config *app.Config) { config.DatabaseURL, config.DataDir = proxy.URL(), c.Config.DataDir })
			c.twilio.URL = c.Address + "/hooks/twilio/main"
			if got, unknown := c.post(finished(2)), status(t, "POST", c.Address+"/hooks/twilio/newer", nil); got != 200 || unknown != 503 {
				t.Errorf("after the restart: status %d, and %d for a source that only the database could know", got, unknown)
			}
			if spooled := c.Trust.Check(t.Context()).Custody.Spool.Events; spooled != 3 {
				t.Errorf("%d events spooled", spooled)
			}

			proxy.Restore()
			c.await(trust.Database, false)
			c.Settle()
			events := c.events()
			if len(events) != 2 || events[1].Deliveries != 2 || !events[1].ReceivedAt.Equal(morning) || len(c.Calls()) != 2 {
				t.Errorf("got %+v", events)
			}
		})
	}
}

func TestWithNowhereToWriteTheAnswerIs503(t *testing.T) {
	t.Parallel()
	for name, breakSpool := range map[string]func(*app.Config){
		"full":       func(config *app.Config) { config.SpoolLimit = 10 },
		"unwritable": func(config *app.Config) { _ = os.WriteFile(filepath.Join(config.DataDir, "spool"), nil, 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			proxy := pgtest.NewProxy(t, pgtest.URL(t))
			c := newClinic(t, breakSpool, apptest.Through(proxy))
			proxy.Cut()
			apptest.Eventually(t, "/readyz to fail", func() bool { return status(t, "GET", c.Address+"/readyz", nil) == 503 })
			if got := c.post(finished(1)); got != 503 {
				t.Errorf("status %d", got)
			}
			proxy.Restore()
			apptest.Eventually(t, "/readyz to pass", func() bool { return status(t, "GET", c.Address+"/readyz", nil) == 200 })
		})
	}
}

func TestSlowLargeRequestsAreLimitedAndLeaveRoomForWebhooks(t *testing.T) {
	c := newClinic(t)
	answers := make(chan string, vault.LargeSlots+1)
	for range vault.LargeSlots + 1 {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(c.Address, "http://"))
		c.must(err)
		defer func() { _ = conn.Close() }()
		_, err = io.WriteString(conn, "POST /hooks/twilio/main HTTP/1.1\r\nHost: x\r\nContent-Length: 100000\r\n\r\n")
		c.must(err)
		go func() {
			line, _ := bufio.NewReader(conn).ReadString('\n')
			answers <- line
		}()
	}
	if first := <-answers; !strings.Contains(first, "503") {
		t.Errorf("the one too many got %q", first)
	}
	if got := c.post(finished(1)); got != 200 {
		t.Errorf("an ordinary webhook got %d", got)
	}
}

func TestALostKeyIsOurFaultAndIsNeverReplacedUnasked(t *testing.T) {
	c := newClinic(t)
	path := c.Sources.Keyring.Path()
	c.must(os.Remove(path))
	c.Change(func(*practice.Editor) error { return nil })
	if got := c.post(finished(1)); got != 503 || !c.raised(trust.Database) {
		t.Errorf("status %d, verdict %+v", got, c.Trust.Current())
	}

	reenter := func(e *practice.Editor) error {
		main, err := c.Sources.Find(t.Context(), e.Tx(), "main")
		c.must(err)
		main.Credentials = source.Credentials{Secrets: []string{"token"}}
		return c.Sources.Change(t.Context(), e, main)
	}
	if err := c.Edit(t.Context(), reenter); err == nil || !strings.Contains(err.Error(), "--key-lost") {
		t.Errorf("error %v", err)
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("a new key was made")
	}

	c.Change(func(e *practice.Editor) error {
		c.must(c.Sources.Keyring.ForgetLocked(t.Context(), e.Tx()))
		return reenter(e)
	})
	if got := c.post(finished(1)); got != 200 {
		t.Errorf("status %d after entering the secret again", got)
	}
}
