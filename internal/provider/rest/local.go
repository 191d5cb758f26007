package rest

import "net/url"

// OnThisMachine reports whether an API's address is a loopback one, as a simulator's is.
func OnThisMachine(address string) bool {
	u, err := url.Parse(address)
	return err == nil && isLoopback(u.Hostname())
}
