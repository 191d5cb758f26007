package setup

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"callvault/internal/provider"
)

// sharedSpace is what carriers and private VPNs number their own networks from.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

var privateEndings = []string{"localhost", "local", "localdomain", "internal", "lan", "home", "corp", "arpa", "test", "invalid"}

// AddressFault says why a provider cannot use a public URL, or returns "". It judges
// the URL alone: whether a firewall lets the provider in shows only by trying.
func AddressFault(public *url.URL) string {
	switch {
	case isPrivate(public.Hostname()):
		return "A provider cannot reach " + public.String() + ", which is not on the internet."
	case public.Scheme != "https":
		return public.String() + " is not encrypted, so some providers refuse it and the rest would send callers’ numbers in the clear."
	default:
		return ""
	}
}

// AddressFaultFor is AddressFault for one provider. A sender that the practice runs can reach a private address.
func AddressFaultFor(info provider.Info, public *url.URL) string {
	if info.SelfHosted && isPrivate(public.Hostname()) {
		return ""
	}
	return AddressFault(public)
}

func isPrivate(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		ip = ip.Unmap()
		return !ip.IsGlobalUnicast() || ip.IsPrivate() || sharedSpace.Contains(ip)
	}
	labels := strings.Split(strings.ToLower(strings.TrimSuffix(host, ".")), ".")
	return len(labels) == 1 || slices.Contains(privateEndings, labels[len(labels)-1])
}
