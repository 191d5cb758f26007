package e2e

import (
	"net"
	"testing"

	"callvault/internal/app"
)

// onHeldPort is a tweak for a server that stops while a page still asks for it, or that starts again at its address.
// A connection that outlives its listener keeps the system from giving the port to another test meanwhile.
func onHeldPort(t *testing.T) func(*app.Config) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	keep := func(conn net.Conn, err error) {
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
	}
	keep(net.Dial("tcp", listener.Addr().String()))
	keep(listener.Accept())
	return func(config *app.Config) { config.Listen = listener.Addr().String() }
}
