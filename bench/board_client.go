package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/gorilla/websocket"

	"callvault/internal/practice"
)

// boardClient is an open board, without a browser.
type boardClient struct {
	scope   practice.Scope
	token   string
	stalled bool // it never reads

	conn *websocket.Conn
	seen map[int]time.Time // when each marker first arrived
}

func (w *boardClient) open(ctx context.Context, address string) error {
	dialer := websocket.Dialer{HandshakeTimeout: replyLimit}
	conn, reply, err := dialer.DialContext(ctx, "ws://"+address+"/ws", http.Header{"Authorization": {"Bearer " + w.token}})
	if err != nil {
		return fmt.Errorf("open a board: %w", err)
	}
	w.conn, w.seen = conn, map[int]time.Time{}
	return reply.Body.Close()
}

// watch notes markers until the socket closes.
func (w *boardClient) watch(m *boardTraffic) {
	var message bytes.Buffer
	for {
		_, frames, err := w.conn.NextReader()
		if err != nil {
			return // A board that is cut off early shows in the markers that it missed.
		}
		message.Reset()
		if _, err := message.ReadFrom(frames); err != nil {
			return
		}
		arrived := time.Now()
		for after := range bytes.SplitSeq(message.Bytes(), []byte(`-since="`)) {
			digits, _, _ := bytes.Cut(after, []byte(`"`))
			since, err := strconv.ParseInt(string(digits), 10, 64)
			if marker := m.markerAt(since); err == nil && marker >= 0 && w.seen[marker].IsZero() {
				w.seen[marker] = arrived
			}
		}
	}
}
