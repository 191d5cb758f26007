package https

import (
	"container/list"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"syscall"
)

const (
	// filesReserved are kept for the database, the spool and the providers' APIs.
	filesReserved = 512
	// mostConnections bounds memory where files are all but unlimited.
	mostConnections = 10_000
)

// OpenFiles is how many files this process may have open.
func OpenFiles() int {
	limit := syscall.Rlimit{Cur: 1024}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // The usual limit stands in.
	return int(min(limit.Cur, 1<<20))
}

// ShareFiles divides a limit on open files between ordinary connections and
// boards' sockets, so that neither can take what the other, or the spool, needs.
func ShareFiles(openFiles int) (connections, sockets int) {
	spare := max(openFiles-min(filesReserved, openFiles/2), 2)
	connections = min(spare/2, mostConnections)
	return connections, spare - connections
}

// Connections bounds a server's open connections. At the limit it closes the one
// that has been idle, or on one request, for longest. A webhook takes milliseconds,
// so idle and slow connections can only ever displace each other.
type Connections struct {
	limit int

	mu     sync.Mutex
	order  list.List // of net.Conn, longest unchanged first
	places map[net.Conn]*list.Element
}

// NewConnections returns a bound of that many.
func NewConnections(limit int) *Connections {
	return &Connections{limit: limit, places: map[net.Conn]*list.Element{}}
}

// Track is an http.Server's ConnState. The server calls it for a new connection before it accepts the next.
func (c *Connections) Track(conn net.Conn, state http.ConnState) {
	displaced := c.move(conn, state)
	if secured, ok := displaced.(*tls.Conn); ok {
		displaced = secured.NetConn() // Saying goodbye would wait for a peer that does not read.
	}
	if displaced != nil {
		_ = displaced.Close()
	}
}

func (c *Connections) move(conn net.Conn, state http.ConnState) (displaced net.Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	place, known := c.places[conn]
	switch {
	case state == http.StateNew:
		if c.order.Len() >= c.limit {
			displaced = c.order.Remove(c.order.Front()).(net.Conn)
			delete(c.places, displaced)
		}
		c.places[conn] = c.order.PushBack(conn)
	case !known:
	case state == http.StateClosed || state == http.StateHijacked:
		c.order.Remove(place)
		delete(c.places, conn)
	default:
		c.order.MoveToBack(place)
	}
	return displaced
}
