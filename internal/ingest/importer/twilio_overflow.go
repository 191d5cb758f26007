package importer

import (
	"slices"

	"callvault/internal/call"
	"callvault/internal/provider/twilio"
)

// joinOverflows moves the facts of a call that came in from another of our lines to the call that it continues.
func joinOverflows(facts map[string][]call.Fact, sites call.Mapping) {
	lines := map[string]bool{}
	for _, own := range facts {
		for _, line := range call.OverflowLines(own, sites) {
			lines[line] = true
		}
	}
	parts := call.Parts{}
	for sid, own := range facts {
		if slices.ContainsFunc(own, func(f call.Fact) bool { return lines[f.To] }) && call.WithinLimits(own) {
			parts[call.ID(twilio.Provider{}.Info().Name, sid)] = own
		}
	}
	for id, joined := range call.Join(parts, sites).Facts {
		facts[parts[id][0].Call] = joined
	}
}
