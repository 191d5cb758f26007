package trust

import (
	"strings"

	"callvault/internal/provider"
	"callvault/internal/vault"
)

// Explanation is a cause of rejection in an admin's words.
type Explanation struct{ Title, Remedy string }

var explanations = map[vault.Cause]Explanation{
	vault.WrongAddress: {"Wrong address",
		"The secret is right. Set CALLVAULT_PUBLIC_URL to the address that the provider calls, or give the provider the address that Callvault expects, and have any proxy pass the path on unchanged."},
	vault.WrongTime: {"Clocks disagree",
		`The secret is right. Turn on time synchronisation on this server ("timedatectl set-ntp true"). If its clock is right, someone sent an old delivery again.`},
	vault.WrongSecret: {"Wrong secret",
		"If they were the provider's, copy its current secret into the source."},
	vault.Mismatch: {"Secret or address",
		"These were too many or too large to examine. If they were the provider's, check the source's secret, and that CALLVAULT_PUBLIC_URL is the address that it calls."},
	vault.WrongFormat: {"Wrong format",
		"If they were the provider's, correct the webhook's method or format there, and check that no proxy rewrites the body."},
	vault.Unsigned: {"No signature",
		"Usually a scanner, or someone opening the address in a browser, which is harmless. If calls are missing too, check that no proxy or firewall removes the provider's headers."},
	vault.TooLarge: {"Too large",
		"Callvault takes up to 1 MiB. If they were the provider's, have it send smaller batches."},
	vault.CutShort: {"Cut short",
		"The sender stopped partway. If this goes on, check the network and the proxy in front of Callvault."},
	vault.NoSource: {"No such source",
		"If calls are missing, compare the address at the provider with the one in the source's settings. A removed source's provider may also still be sending."},
}

// Explain names a cause and says what to do about it, with whatever the source's provider adds.
func Explain(cause vault.Cause, cures provider.Cures) Explanation {
	if e, ok := explanations[cause]; ok {
		e.Remedy = strings.TrimSpace(e.Remedy + " " + cures.Rejected[cause])
		return e
	}
	return Explanation{string(cause), "A newer release of Callvault recorded this."}
}
