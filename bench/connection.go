package main

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"strconv"
	"time"
)

// connection is just enough of HTTP/1.1 to send prepared requests. The sender
// shares its cores with what it measures, and net/http's client would take a
// large part of them.
type connection struct {
	address string
	conn    net.Conn // nil after the server closed it
	reader  *bufio.Reader
}

const replyLimit = 30 * time.Second

func dial(address string, count int) ([]*connection, error) {
	conns := make([]*connection, count)
	for i := range conns {
		conns[i] = &connection{address: address}
		if err := conns[i].open(); err != nil {
			closeAll(conns[:i])
			return nil, err
		}
	}
	return conns, nil
}

func closeAll(conns []*connection) {
	for _, c := range conns {
		c.close()
	}
}

func (c *connection) open() (err error) {
	if c.conn, err = net.DialTimeout("tcp", c.address, replyLimit); err == nil {
		c.reader = bufio.NewReaderSize(c.conn, 1024)
	}
	return err
}

func (c *connection) close() {
	if c.conn != nil {
		_ = c.conn.Close() // Nothing is left unsent.
		c.conn = nil
	}
}

// send returns the status of the reply.
func (c *connection) send(r request) (int, error) {
	if c.conn == nil {
		if err := c.open(); err != nil {
			return 0, err
		}
	}
	if err := c.conn.SetDeadline(time.Now().Add(replyLimit)); err != nil {
		return 0, err
	}
	if _, err := c.conn.Write(r); err != nil {
		return 0, err
	}
	return c.readReply()
}

// readReply relies on every contender being Go's server, which spells headers
// one way and gives a short body its length.
func (c *connection) readReply() (status int, err error) {
	text, err := c.reader.ReadSlice('\n')
	if err != nil {
		return 0, err
	}
	if len(text) < len("HTTP/1.1 200") {
		return 0, fmt.Errorf("the reply begins %q", text)
	}
	if status, err = strconv.Atoi(string(text[9:12])); err != nil {
		return 0, err
	}
	length, closing := 0, false
	for len(text) > len("\r\n") {
		if text, err = c.reader.ReadSlice('\n'); err != nil {
			return 0, err
		}
		if value, ok := bytes.CutPrefix(text, []byte("Content-Length: ")); ok {
			if length, err = strconv.Atoi(string(bytes.TrimSpace(value))); err != nil {
				return 0, err
			}
		}
		closing = closing || bytes.HasPrefix(text, []byte("Connection: close"))
	}
	_, err = c.reader.Discard(length)
	if closing {
		c.close()
	}
	return status, err
}

// expect sends a request, and fails on any other status.
func (c *connection) expect(r request, want int) error {
	status, err := c.send(r)
	if err == nil && status != want {
		err = fmt.Errorf("a request was answered %d, and not %d", status, want)
	}
	return err
}
