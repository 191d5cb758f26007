// Package amitest is a manager interface on loopback, which says what a test tells it to.
package amitest

import (
	"bufio"
	"maps"
	"net"
	"sync"
	"testing"

	"callvault/internal/provider/asterisk/ami"
)

// The one account.
const (
	User   = "callvault"
	Secret = "a secret for tests"
)

// Lists are the entries that answer each action. An action that is absent is refused.
type Lists map[string][]ami.Message

// Empty is a phone system with no calls and no queues.
func Empty() Lists { return Lists{"CoreShowChannels": nil, "QueueStatus": nil} }

// Server listens until the test ends.
type Server struct {
	Address string

	mu           sync.Mutex
	lists        Lists
	signedIn     map[net.Conn]bool
	down, frozen bool
}

// Start returns a server whose lists are Empty.
func Start(t testing.TB) *Server {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Address: listener.Addr().String(), lists: Empty(), signedIn: map[net.Conn]bool{}}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.serve(conn)
		}
	}()
	t.Cleanup(func() {
		_ = listener.Close()
		s.SetDown(true)
	})
	return s
}

func (s *Server) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	_, _ = conn.Write([]byte("Asterisk Call Manager/11.0.0\r\n"))
	for reader := bufio.NewReader(conn); ; {
		action, err := ami.ReadMessage(reader)
		if err != nil || !s.answer(conn, action) {
			return
		}
	}
}

func (s *Server) answer(conn net.Conn, action ami.Message) (goOn bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.down || s.frozen {
		return !s.down
	}
	entries, allowed := s.lists[action["Action"]]
	switch action["Action"] {
	case "Login":
		allowed = action["Username"] == User && action["Secret"] == Secret
		s.signedIn[conn] = allowed
	case "Ping":
		allowed = true
	}
	response := ami.Message{"Response": "Error"}
	if allowed {
		response["Response"] = "Success"
	}
	var text []byte
	for _, m := range append([]ami.Message{response}, entries...) {
		m = maps.Clone(m)
		m["ActionID"] = action["ActionID"]
		text = append(text, m.Encode()...)
	}
	_, err := conn.Write(text)
	return err == nil
}

// Say sends events to whoever is signed in, and at the same moment replaces the lists, unless they are nil.
func (s *Server) Say(lists Lists, events ...ami.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if lists != nil {
		s.lists = lists
	}
	var text []byte
	for _, event := range events {
		text = append(text, event.Encode()...)
	}
	for conn, signedIn := range s.signedIn {
		if signedIn {
			_, _ = conn.Write(text) // One who has gone misses them.
		}
	}
}

// SetDown drops every connection, and new ones too until it is called with false.
func (s *Server) SetDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.down = down; down {
		for conn := range s.signedIn {
			_ = conn.Close()
		}
		clear(s.signedIn)
	}
}

// SetFrozen keeps connections open and answers nothing.
func (s *Server) SetFrozen(frozen bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.frozen = frozen
}
