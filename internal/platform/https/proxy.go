package https

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Proxies are the networks that are believed about where a request came from.
type Proxies []netip.Prefix

// ParseProxies reads addresses and networks, with commas or spaces between them.
func ParseProxies(list string) (Proxies, error) {
	var proxies Proxies
	for _, text := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		network, err := netip.ParsePrefix(text)
		if address, notAddress := netip.ParseAddr(text); notAddress == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("CALLVAULT_TRUSTED_PROXIES has %q; write addresses or networks, such as 10.0.0.5, 10.1.0.0/24", text)
		}
		proxies = append(proxies, network)
	}
	return proxies, nil
}

func (p Proxies) has(address netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(address) })
}

// Unwrap gives next each request with its client's address in RemoteAddr.
func (p Proxies) Unwrap(next http.Handler) http.Handler {
	if len(p) == 0 {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		unwrapped := *r
		unwrapped.RemoteAddr = netip.AddrPortFrom(p.client(r), 0).String()
		next.ServeHTTP(w, &unwrapped)
	})
}

// client reads X-Forwarded-For from its end, for as long as whoever wrote the
// entry is a proxy of ours. Anything before that is the client's own claim.
func (p Proxies) client(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	client := peer.Addr().Unmap()
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		before, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !client.IsLoopback() && !p.has(client) {
			break
		}
		client = before.Unmap()
	}
	return client
}
