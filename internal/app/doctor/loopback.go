package doctor

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"callvault/internal/ingest/source"
	"callvault/internal/platform/postgres"
	"callvault/internal/vault"
)

// issuedSecretLeast is the length of the shortest secret that a hosted provider issues.
const issuedSecretLeast = 32

// checkLoopback replaces the finding about a public URL that only this machine can reach, if a provider has to.
func checkLoopback(ctx context.Context, reached Finding, public *url.URL, q postgres.Querier, sources []source.Source) Finding {
	if reached.Result == Failed || q == nil || !isLoopback(public.String()) {
		return reached
	}
	for _, s := range sources {
		if s.HasWebhooks() && !s.Provider.Info().SelfHosted && isReal(ctx, q, s) {
			return found(reached.Check, Failed, fmt.Sprintf("%s leads only to this machine, so %s cannot deliver the webhooks of source %s.", public, s.Provider.Info().Title, s.Name),
				"Set CALLVAULT_PUBLIC_URL to the https address that reaches Callvault from the internet, restart, and give the provider the source's new URL.")
		}
	}
	return reached
}

// isReal tells an account at a provider from a source that was made for the simulator.
func isReal(ctx context.Context, q postgres.Querier, s source.Source) bool {
	if s.Reconciled() {
		return !isLoopback(s.Credentials.API.URL)
	}
	// A webhook is stored under the public URL of its time. One that cannot be read is no evidence.
	if newest, err := vault.NewestWebhook(ctx, q, s.ID); err == nil && newest.URL != "" {
		return !isLoopback(newest.URL)
	}
	return slices.ContainsFunc(s.Credentials.Secrets, func(secret string) bool { return len(secret) >= issuedSecretLeast })
}

func isLoopback(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	host := strings.ToLower(strings.TrimSuffix(u.Hostname(), "."))
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
