package mail

import (
	"net"
	"net/netip"
	"net/url"
	"strings"
)

// greetingName is what to call this machine in EHLO. Many servers refuse a bare host name,
// so without a full one it is the connection's own address, as RFC 5321 asks.
func greetingName(publicURL, hostname string, local net.Addr) string {
	names := []string{hostname}
	if u, err := url.Parse(publicURL); err == nil {
		names = []string{u.Hostname(), hostname}
	}
	for _, name := range names {
		name = strings.TrimSuffix(name, ".")
		if _, err := netip.ParseAddr(name); err != nil && strings.Contains(name, ".") && !strings.HasPrefix(name, "localhost.") {
			return name
		}
	}
	at, _ := netip.ParseAddrPort(local.String()) // It is a TCP address.
	ip := at.Addr().Unmap().WithZone("")
	if ip.Is6() {
		return "[IPv6:" + ip.String() + "]"
	}
	return "[" + ip.String() + "]"
}
