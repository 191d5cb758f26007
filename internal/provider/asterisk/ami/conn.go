package ami

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"
)

// replyLimit bounds signing in, and each write.
const replyLimit = 5 * time.Second

// ErrRefused means that Asterisk turned down the name, the secret, or the address that they came from.
var ErrRefused = errors.New("the manager account was refused")

// Conn is a connection that has signed in. One goroutine may read it while others send.
type Conn struct {
	conn   net.Conn
	reader *bufio.Reader
}

// Dial connects and signs in, with events on. The context bounds only that.
func Dial(ctx context.Context, address, user, secret string) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, replyLimit)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	c := &Conn{conn: conn, reader: bufio.NewReader(conn)}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	err = c.signIn(user, secret)
	if !stop() {
		err = fmt.Errorf("%s did not answer as a manager interface: %w", address, ctx.Err())
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return c, nil
}

func (c *Conn) signIn(user, secret string) error {
	// The secret goes only to something that greets us as Asterisk does, such as "Asterisk Call Manager/11.0.0".
	greeting, err := readLine(c.reader)
	if err != nil {
		return fmt.Errorf("read the greeting: %w", err)
	}
	if !strings.Contains(greeting, "Call Manager/") {
		return fmt.Errorf("%s is not a manager interface", c.conn.RemoteAddr())
	}
	if err := c.Send(Message{"Action": "Login", "Username": user, "Secret": secret, "Events": "on"}); err != nil {
		return err
	}
	for {
		m, err := c.Read()
		switch {
		case err != nil:
			return fmt.Errorf("sign in: %w", err)
		case m["Response"] == "Success":
			return nil
		case m["Response"] != "":
			return ErrRefused
		}
	}
}

// Read waits for the next event or response.
func (c *Conn) Read() (Message, error) { return ReadMessage(c.reader) }

// Send sends an action, whose response comes through Read.
func (c *Conn) Send(action Message) error {
	if err := c.conn.SetWriteDeadline(time.Now().Add(replyLimit)); err != nil {
		return err
	}
	_, err := c.conn.Write(action.Encode())
	return err
}

// SetReadDeadline makes Read fail from then on.
func (c *Conn) SetReadDeadline(t time.Time) error { return c.conn.SetReadDeadline(t) }

// Close ends the connection, and any Read that is waiting.
func (c *Conn) Close() error { return c.conn.Close() }
