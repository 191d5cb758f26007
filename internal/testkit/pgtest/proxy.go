package pgtest

import (
	"net"
	"net/url"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// Proxy stands between a test's clients and its database, to stage outages
// without disturbing the server that other tests share.
type Proxy struct {
	url              string
	network, address string // the database's
	listener         net.Listener
	running          sync.WaitGroup

	mu      sync.Mutex
	changed *sync.Cond
	state   proxyState
	links   map[*link]struct{}
}

type proxyState int

const (
	flowing proxyState = iota
	stalled
	cut
)

// link is one client's connection and its counterpart to the database.
type link struct{ client, server net.Conn }

// NewProxy listens on loopback until the test ends.
func NewProxy(t testing.TB, databaseURL string) *Proxy {
	t.Helper()
	if databaseURL == "" {
		t.Fatal("pgtest: an empty URL would mean whatever PostgreSQL this machine runs")
	}
	cfg, err := pgconn.ParseConfig(databaseURL)
	if err != nil {
		t.Fatalf("pgtest: read the address to proxy: %v", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatalf("pgtest: start the proxy: %v", err)
	}
	address := url.URL{Scheme: "postgres", User: url.User(cfg.User), Host: listener.Addr().String(), Path: "/" + cfg.Database, RawQuery: "sslmode=disable"}
	if cfg.Password != "" {
		address.User = url.UserPassword(cfg.User, cfg.Password)
	}
	p := &Proxy{url: address.String(), listener: listener, links: map[*link]struct{}{}}
	p.network, p.address = pgconn.NetworkAddress(cfg.Host, cfg.Port)
	p.changed = sync.NewCond(&p.mu)
	p.running.Go(p.accept)
	t.Cleanup(func() {
		_ = listener.Close()
		p.Cut()
		p.running.Wait()
	})
	return p
}

// URL is the database's address by way of the proxy.
func (p *Proxy) URL() string { return p.url }

// Cut drops every connection and turns new ones away, as a dead server does.
// The port stays bound, so that no other test can take it before Restore.
func (p *Proxy) Cut() { p.set(cut) }

// Stall holds all traffic, on old and new connections, as a frozen server does.
func (p *Proxy) Stall() { p.set(stalled) }

// Restore lets traffic flow again, beginning with whatever Stall held back.
func (p *Proxy) Restore() { p.set(flowing) }

func (p *Proxy) set(state proxyState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state = state
	if state == cut {
		for l := range p.links {
			p.drop(l)
		}
	}
	p.changed.Broadcast()
}

// drop needs p.mu.
func (p *Proxy) drop(l *link) {
	_ = l.client.Close()
	_ = l.server.Close()
	delete(p.links, l)
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		p.connect(client)
	}
}

func (p *Proxy) connect(client net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.state == cut {
		_ = client.Close()
		return
	}
	server, err := net.Dial(p.network, p.address)
	if err != nil {
		_ = client.Close()
		return
	}
	l := &link{client: client, server: server}
	p.links[l] = struct{}{}
	p.running.Go(func() { p.carry(l, server, client) })
	p.running.Go(func() { p.carry(l, client, server) })
}

// carry copies one direction. A hang-up waits out a stall like any other traffic.
func (p *Proxy) carry(l *link, to, from net.Conn) {
	buf := make([]byte, 32<<10)
	for {
		n, readErr := from.Read(buf)
		p.waitWhileStalled(l)
		if _, err := to.Write(buf[:n]); err != nil || readErr != nil {
			break
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.drop(l)
}

func (p *Proxy) waitWhileStalled(l *link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		if _, open := p.links[l]; !open || p.state != stalled {
			return
		}
		p.changed.Wait()
	}
}
