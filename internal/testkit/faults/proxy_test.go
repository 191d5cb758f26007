//go:build linux

package faults

import (
	"bytes"
	"net"
	"sync"
	"testing"
)

// proxy is the network in front of one PostgreSQL. Unlike pgtest's, it can
// single out the connections that LISTEN.
type proxy struct {
	listener net.Listener
	socket   string
	running  sync.WaitGroup

	mu      sync.Mutex
	changed *sync.Cond
	state   flow
	links   map[*link]struct{}
}

type flow int

const (
	flowing flow = iota
	stalled      // bytes are held back, and delivered afterwards
	cut          // connections are dropped, with any bytes held back
)

type link struct {
	client, server net.Conn
	listens, deaf  bool
}

func newProxy(t *testing.T, socket string) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	p := &proxy{listener: listener, socket: socket, links: map[*link]struct{}{}}
	p.changed = sync.NewCond(&p.mu)
	p.running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.running.Go(func() { p.connect(client) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		p.set(cut)
		p.running.Wait()
	})
	return p
}

func (p *proxy) address() string { return p.listener.Addr().String() }

func (p *proxy) set(state flow) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.state = state; state == cut {
		for l := range p.links {
			p.drop(l)
		}
	}
	p.changed.Broadcast()
}

// deafen makes each connection that is listening swallow all bytes from now on,
// as one does that a firewall has forgotten.
func (p *proxy) deafen() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.links {
		l.deaf = l.listens
	}
}

// hearing counts the connections that LISTEN and can hear.
func (p *proxy) hearing() (n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.links {
		if l.listens && !l.deaf {
			n++
		}
	}
	return n
}

// drop needs p.mu.
func (p *proxy) drop(l *link) {
	_, _ = l.client.Close(), l.server.Close()
	delete(p.links, l)
}

func (p *proxy) connect(client net.Conn) {
	p.admit(&link{}, nil) // In a stall not even a refusal gets through.
	server, err := net.Dial("unix", p.socket)
	if err != nil {
		_ = client.Close()
		return
	}
	l := &link{client: client, server: server}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.links[l] = struct{}{}; p.state == cut {
		p.drop(l)
		return
	}
	p.running.Go(func() { p.carry(l, server, client) })
	p.running.Go(func() { p.carry(l, client, server) })
}

func (p *proxy) carry(l *link, to, from net.Conn) {
	buffer := make([]byte, 64<<10)
	for {
		n, readErr := from.Read(buffer)
		if !p.admit(l, buffer[:n]) {
			n = 0
		}
		if _, err := to.Write(buffer[:n]); err != nil || readErr != nil {
			break
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.drop(l)
}

// admit waits out a stall, and reports whether the bytes may pass.
func (p *proxy) admit(l *link, data []byte) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	const header = 5 // a message's kind and length
	if len(data) > header && data[0] == 'Q' && bytes.HasPrefix(data[header:], []byte("LISTEN ")) {
		l.listens = true
	}
	for p.state == stalled {
		p.changed.Wait()
	}
	return !l.deaf
}
