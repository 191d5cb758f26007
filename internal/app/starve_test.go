package app_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/https"
	"callvault/internal/testkit/apptest"
	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

// open connects, sends the start of a request and leaves it at that.
func (c *clinic) open(start string) net.Conn {
	c.t.Helper()
	conn, err := new(net.Dialer).DialContext(c.t.Context(), "tcp", strings.TrimPrefix(c.Address, "http://"))
	c.must(err)
	c.t.Cleanup(func() { _ = conn.Close() })
	_, err = io.WriteString(conn, start)
	c.must(err)
	return conn
}

// ask makes a request on an open connection, and returns its status.
func (c *clinic) ask(conn net.Conn, path string) int {
	c.t.Helper()
	_, err := fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: x\r\n\r\n", path)
	c.must(err)
	res, err := http.ReadResponse(bufio.NewReader(conn), nil)
	c.must(err)
	c.must(res.Body.Close())
	return res.StatusCode
}

func TestStalledUploadsGiveWayToAGenuineWebhook(t *testing.T) {
	for size, places := range map[int]int{vault.SmallBody: vault.SmallSlots, 2 * vault.SmallBody: vault.LargeSlots} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			c := newClinic(t)
			answers := make(chan string, places+1)
			for range places + 1 {
				conn := c.open(fmt.Sprintf("POST /hooks/twilio/main HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n", size))
				go func() {
					line, _ := bufio.NewReader(conn).ReadString('\n')
					answers <- line
				}()
			}
			// The first answer shows that every slot is taken. On a very slow machine, one may have timed out instead.
			if first := <-answers; !strings.Contains(first, "503") && !strings.Contains(first, "408") {
				t.Errorf("the one too many got %q", first)
			}
			if got := c.post(finished(1) + "&Pad=" + strings.Repeat("a", size-1000)); got != http.StatusOK {
				t.Errorf("a genuine webhook got %d", got)
			}
		})
	}
}

func TestNeitherBoardsNorIdleConnectionsCanTakeEveryFile(t *testing.T) {
	const openFiles = 64
	c := newClinic(t, func(config *app.Config) { config.OpenFiles = openFiles })
	connections, sockets := https.ShareFiles(openFiles)
	header := http.Header{"Authorization": {"Bearer " + c.AddToken("wall", auth.Display)}}
	for n := range sockets + 1 {
		socket, res, err := websocket.DefaultDialer.DialContext(t.Context(), "ws"+strings.TrimPrefix(c.Address, "http")+"/ws", header)
		if res == nil || (res.StatusCode == http.StatusServiceUnavailable) != (n == sockets) {
			t.Fatalf("socket %d of %d: %v", n+1, sockets, err)
		}
		if _ = res.Body.Close(); err == nil {
			t.Cleanup(func() { _ = socket.Close() })
		}
	}

	// Left alone, this one would stay open for a minute and a half.
	idle := c.open("")
	c.ask(idle, "/healthz")
	for range connections {
		c.open("")
		c.open("POST /login HTTP/1.1\r\nHost: x\r\nContent-Length: 100\r\n\r\n")
	}
	c.must(idle.SetReadDeadline(time.Now().Add(time.Minute)))
	if _, err := io.ReadAll(idle); err != nil {
		t.Errorf("the longest idle connection was not closed: %v", err)
	}
	if got := c.post(finished(1)); got != http.StatusOK {
		t.Errorf("a genuine webhook got %d", got)
	}
}

// It is not parallel, since the limit is the whole process's.
func TestRunningOutOfFilesRaisesTheBannerAndFailsReadiness(t *testing.T) {
	machine := &apptest.Machine{}
	c := openClinic(t, apptest.NewClock(morning), machine.Use)
	c.awaitLive()
	// A load balancer's connection, opened beforehand.
	balancer := c.open("")
	readyz := func() int { return c.ask(balancer, "/readyz") }
	if got := readyz(); got != http.StatusOK {
		t.Fatalf("/readyz is %d", got)
	}

	var usual syscall.Rlimit
	c.must(syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual))
	restore := func() { c.must(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &usual)) }
	defer restore()
	c.must(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 3, Max: usual.Max}))
	c.Prove(t.Context())
	machine.Age(instance.Lapse)
	c.stale(trust.Unproven, "too many open files")
	if got := readyz(); got != http.StatusServiceUnavailable {
		t.Errorf("/readyz is %d", got)
	}
	restore()
	c.awaitLive()
}
