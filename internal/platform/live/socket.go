package live

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// The close codes of our own, which the page's script acts on.
const (
	CloseSignedOut     = 4401
	CloseAccessChanged = 4409
)

const (
	readLimit = 512 // Pages send nothing but pongs.
	pingEvery = 20 * time.Second
	pongWait  = 3 * pingEvery
	closeWait = time.Second

	// After a write a socket rests in proportion to its size, about a second per
	// megabyte, so a very large board gets fewer updates instead of all the CPU.
	restPerByte = time.Microsecond
	restMin     = 10 * time.Millisecond
	restMax     = 100 * time.Millisecond
)

// socket is one viewer's connection. Only write sends messages on it.
type socket struct {
	hub     *Hub
	conn    *websocket.Conn
	feed    *Feed
	recheck Recheck
}

func (s *socket) run(ctx context.Context) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)

	var loops sync.WaitGroup
	loops.Go(func() { end(s.read()) })
	loops.Go(func() { end(s.write(ctx)) })
	end(s.watch(ctx))

	goodbye := websocket.FormatCloseMessage(closeCode(context.Cause(ctx)), "")
	_ = s.conn.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(closeWait)) // The peer may be gone.
	_ = s.conn.Close()                                                                  // This also frees a blocked read or write.
	loops.Wait()
}

func closeCode(cause error) int {
	switch {
	case errors.Is(cause, ErrSignedOut):
		return CloseSignedOut
	case errors.Is(cause, ErrAccessChanged):
		return CloseAccessChanged
	default:
		return websocket.CloseGoingAway
	}
}

// read discards what arrives. Pongs and closes are noticed only while reading.
func (s *socket) read() error {
	s.conn.SetReadLimit(readLimit)
	extend := func(string) error { return s.conn.SetReadDeadline(time.Now().Add(pongWait)) }
	s.conn.SetPongHandler(extend)
	if err := extend(""); err != nil {
		return fmt.Errorf("set read deadline: %w", err)
	}
	for {
		if _, _, err := s.conn.ReadMessage(); err != nil {
			return fmt.Errorf("read socket: %w", err)
		}
	}
}

func (s *socket) write(ctx context.Context) error {
	var version, passedOn uint64
	for ctx.Err() == nil {
		// The beat is read before the page and sent after it, so that a heartbeat
		// never vouches for changes that the viewer has yet to receive.
		latest, nextBeat := s.hub.lastBeat()
		u := s.feed.since(version)
		version = u.version
		if err := s.send(u.message); err != nil {
			return err
		}
		if now := s.hub.opts.Now(); latest.serial != passedOn && now.Sub(latest.at) < beatLife {
			passedOn = latest.serial
			if err := s.send(heartbeat(now)); err != nil {
				return err
			}
		}
		if rest := time.Duration(len(u.message)) * restPerByte; rest >= restMin {
			select {
			case <-time.After(min(rest, restMax)):
			case <-ctx.Done():
			}
		}
		select {
		case <-u.stale:
		case <-nextBeat:
		case <-ctx.Done():
		}
	}
	return nil
}

// heartbeat is a real message because scripts cannot see pings.
func heartbeat(now time.Time) []byte {
	return fmt.Appendf(nil, `<span id="heartbeat" data-now="%d" hidden></span>`, now.UnixMilli())
}

func (s *socket) send(message []byte) error {
	if len(message) == 0 {
		return nil
	}
	if err := s.conn.SetWriteDeadline(time.Now().Add(s.hub.opts.WriteTimeout)); err != nil {
		return fmt.Errorf("set write deadline: %w", err)
	}
	if err := s.conn.WriteMessage(websocket.TextMessage, message); err != nil {
		return fmt.Errorf("write socket: %w", err)
	}
	return nil
}

// watch returns when the viewer has lost access or the socket is ending.
func (s *socket) watch(ctx context.Context) error {
	rechecks := time.NewTicker(s.hub.opts.RecheckEvery)
	defer rechecks.Stop()
	pings := time.NewTicker(pingEvery)
	defer pings.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-pings.C:
			if err := s.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(s.hub.opts.WriteTimeout)); err != nil {
				return fmt.Errorf("ping socket: %w", err)
			}
		case <-rechecks.C:
			if err := s.checkAccess(ctx); errors.Is(err, ErrSignedOut) || errors.Is(err, ErrAccessChanged) {
				return err
			}
		}
	}
}

func (s *socket) checkAccess(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, recheckEveryDefault)
	defer cancel()
	return s.recheck(ctx)
}
