package apptest

import (
	"net"
	"testing"
)

// ReserveAddress returns a loopback address at which nothing listens, for a program that is to be told its port.
// A connection holds the port until the test ends, so the system gives it to nobody who asks for any free one.
func ReserveAddress(t testing.TB) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	hold := func(conn net.Conn, err error) {
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
	}
	hold(new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String()))
	hold(listener.Accept())
	return listener.Addr().String()
}
