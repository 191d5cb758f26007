package asterisk

import (
	"encoding/json"
	"maps"
	"slices"

	"callvault/internal/call/phone"
	"callvault/internal/provider"
	"callvault/internal/provider/asterisk/batch"
	"callvault/internal/provider/harmless"
	"callvault/internal/vault"
)

// harmlessFields are those that the relay sends, but for a name in place of a caller's number.
var harmlessFields = harmless.Keep(slices.Concat(slices.Collect(maps.Values(keptFields))...)...).And("Event", "simulated").
	With("AppData", harmless.Text(queueIn)).With("CallerIDNum", harmless.Text(phone.Caller)).With("DestCallerIDNum", harmless.Text(phone.Caller))

// Harmless implements provider.Redactor.
func (Provider) Harmless(e vault.Event, theirs func(item []byte) bool) vault.Delivery {
	return provider.WithBody(e.Delivery, harmless.Each(func(raw []byte) []byte {
		if !theirs(raw) {
			return raw
		}
		var item struct{ Kind batch.Kind }
		_ = json.Unmarshal(raw, &item) // Of any other kind, no line stays.
		line := harmless.Text(func(line string) string {
			kept, _ := keepLine(item.Kind, line, func(*record) bool { return true }) // The relay knew more of the call when it kept dst.
			return kept
		})
		return harmless.Keep("kind", "at", "seen", "zone", "offset").With("fields", harmlessFields.Object).With("line", line).Object(raw)
	}).Body(e.Body))
}
