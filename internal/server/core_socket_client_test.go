package server_test

import (
	"errors"
	"strings"
	"sync"

	"github.com/gorilla/websocket"
)

// screen is an open socket, and all that it has been sent but heartbeats.
type screen struct {
	mu        sync.Mutex
	messages  []string
	closeCode int
}

// watch opens a socket until the test ends. It returns nil if the server refuses.
func (c client) watch(path string) *screen {
	c.t.Helper()
	conn, resp, err := websocket.DefaultDialer.DialContext(c.t.Context(), "ws"+strings.TrimPrefix(c.base, "http")+path, c.header)
	if resp == nil {
		c.t.Fatalf("open %s: %v", path, err)
	}
	_ = resp.Body.Close()
	if err != nil {
		return nil
	}
	c.t.Cleanup(func() { _ = conn.Close() })
	s := &screen{}
	go func() {
		for s.note(conn.ReadMessage()) {
		}
	}()
	return s
}

func (s *screen) note(_ int, message []byte, err error) (open bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch closed, isClose := errors.AsType[*websocket.CloseError](err); {
	case isClose:
		s.closeCode = closed.Code
	case err != nil:
		s.closeCode = websocket.CloseAbnormalClosure
	case !strings.HasPrefix(string(message), `<span id="heartbeat"`):
		s.messages = append(s.messages, string(message))
	}
	return err == nil
}

func (s *screen) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.messages, "\n")
}

// closed is the code that the socket ended with, or 0 while it is open.
func (s *screen) closed() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closeCode
}
