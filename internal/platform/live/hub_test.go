package live_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"

	"callvault/internal/platform/live"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience only ends a test that would otherwise hang.
const patience = 2 * time.Minute

type rig struct {
	hub  *live.Hub
	feed *live.Feed
	url  string
}

func allow(context.Context) error { return nil }

func newRig(t *testing.T, opts live.Options, recheck live.Recheck) rig {
	t.Helper()
	r := rig{hub: live.NewHub(opts), feed: &live.Feed{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.hub.Serve(w, req, r.feed, recheck)
	}))
	t.Cleanup(server.Close)
	t.Cleanup(r.hub.Close)
	r.url = server.URL
	return r
}

// publish gives each text the id of its position.
func (r rig) publish(texts ...string) {
	fragments := make([]live.Fragment, len(texts))
	for i, text := range texts {
		fragments[i] = live.Fragment{ID: fmt.Sprint("f", i), HTML: []byte(text)}
	}
	r.feed.Publish(fragments)
}

func (r rig) dial(t *testing.T, header http.Header) (*websocket.Conn, int) {
	t.Helper()
	conn, reply, err := websocket.DefaultDialer.DialContext(t.Context(), "ws"+strings.TrimPrefix(r.url, "http"), header)
	if reply == nil {
		t.Fatal(err)
	}
	_ = reply.Body.Close()
	if conn != nil {
		t.Cleanup(func() { _ = conn.Close() })
		_ = conn.SetReadDeadline(time.Now().Add(patience))
	}
	return conn, reply.StatusCode
}

func expect(t *testing.T, conn *websocket.Conn, want string) {
	t.Helper()
	_, got, err := conn.ReadMessage()
	if err != nil || string(got) != want {
		t.Fatalf("got %.80q, %v; want %.80q", got, err, want)
	}
}

func expectClose(t *testing.T, conn *websocket.Conn, code int) {
	t.Helper()
	if _, _, err := conn.ReadMessage(); !websocket.IsCloseError(err, code) {
		t.Fatalf("got %v, want close code %d", err, code)
	}
}

func TestWholePageFirstThenOnlyChanges(t *testing.T) {
	t.Parallel()
	r := newRig(t, live.Options{}, allow)
	r.publish("a", "b", "c")
	first, _ := r.dial(t, nil)
	expect(t, first, "abc")

	r.publish("a", "b", "c")
	r.publish("a", "B", "c")
	expect(t, first, "B")

	second, _ := r.dial(t, nil)
	expect(t, second, "aBc")
	r.publish("a", "B", "c", "d")
	expect(t, first, "d")
	expect(t, second, "d")
}

func TestHeartbeatFollowsThePageAndIsNeverOld(t *testing.T) {
	t.Parallel()
	var clock atomic.Int64
	clock.Store(1000)
	r := newRig(t, live.Options{Now: func() time.Time { return time.UnixMilli(clock.Load()) }}, allow)
	r.publish("a")
	r.hub.Beat()

	clock.Store(1500)
	prompt, _ := r.dial(t, nil)
	expect(t, prompt, "a")
	expect(t, prompt, `<span id="heartbeat" data-now="1500" hidden></span>`)

	clock.Store(60000)
	late, _ := r.dial(t, nil)
	expect(t, late, "a")
	r.publish("b")
	expect(t, late, "b")
	r.hub.Beat()
	expect(t, late, `<span id="heartbeat" data-now="60000" hidden></span>`)
}

func TestLaggardIsDroppedWhileOthersKeepUp(t *testing.T) {
	t.Parallel()
	r := newRig(t, live.Options{WriteTimeout: 8 * time.Second}, allow) // longer than a stall of the reader that keeps up
	r.dial(t, nil)                                                     // This one never reads.
	reader, _ := r.dial(t, nil)

	padding := string(bytes.Repeat([]byte("x"), 4<<20))
	for i := 0; r.hub.Sockets() == 2; i++ {
		page := fmt.Sprint(i, padding)
		r.publish(page)
		expect(t, reader, page)
		time.Sleep(500 * time.Millisecond) // A few pages fill the laggard's buffers, and the rest is waiting.
	}
	r.publish("still here")
	expect(t, reader, "still here")
}

func TestOrigin(t *testing.T) {
	t.Parallel()
	r := newRig(t, live.Options{PublicURL: "https://Phones.example:443/"}, allow)
	for origin, want := range map[string]int{
		"":                            http.StatusSwitchingProtocols,
		r.url:                         http.StatusSwitchingProtocols,
		"https://phones.example":      http.StatusSwitchingProtocols,
		"http://phones.example":       http.StatusForbidden,
		"https://phones.example:8443": http.StatusForbidden,
		"https://other.example":       http.StatusForbidden,
		"null":                        http.StatusForbidden,
	} {
		if _, got := r.dial(t, http.Header{"Origin": {origin}}); got != want {
			t.Errorf("origin %q: got %d, want %d", origin, got, want)
		}
	}
}

func TestLostAccessClosesTheSocketButAFailedCheckDoesNot(t *testing.T) {
	t.Parallel()
	for code, lost := range map[int]error{live.CloseSignedOut: live.ErrSignedOut, live.CloseAccessChanged: live.ErrAccessChanged} {
		answers := make(chan error)
		r := newRig(t, live.Options{RecheckEvery: time.Millisecond}, func(ctx context.Context) error {
			select {
			case err := <-answers:
				return err
			case <-ctx.Done():
				return ctx.Err()
			}
		})
		conn, _ := r.dial(t, nil)
		answers <- errors.New("database is away")
		answers <- nil
		r.publish("a")
		expect(t, conn, "a")
		answers <- fmt.Errorf("recheck: %w", lost)
		expectClose(t, conn, code)
	}
}

func TestOversizedMessageEndsTheSocket(t *testing.T) {
	t.Parallel()
	conn, _ := newRig(t, live.Options{}, allow).dial(t, nil)
	if err := conn.WriteMessage(websocket.TextMessage, make([]byte, 600)); err != nil {
		t.Fatal(err)
	}
	expectClose(t, conn, websocket.CloseMessageTooBig)
}

func TestCloseEndsSocketsAndRefusesNewOnes(t *testing.T) {
	t.Parallel()
	r := newRig(t, live.Options{}, allow)
	conn, _ := r.dial(t, nil)
	r.hub.Close()
	expectClose(t, conn, websocket.CloseGoingAway)
	if _, status := r.dial(t, nil); status != http.StatusServiceUnavailable {
		t.Errorf("got %d after Close, want 503", status)
	}
}
