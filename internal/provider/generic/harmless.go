package generic

import (
	"bytes"
	"encoding/json"
	"strings"

	"callvault/internal/call/phone"
	"callvault/internal/provider"
	"callvault/internal/provider/harmless"
	"callvault/internal/vault"
)

var harmlessItem = harmless.Keep("event", "at", "simulated", "direction", "by", "state").
	With("call", asText(strings.Clone)).With("queue", asText(strings.Clone)).With("agent", asText(strings.Clone)).
	With("from", asText(address)).With("to", asText(address))

// harmlessInbound also drops a name that stands in place of the caller's number.
var harmlessInbound = harmlessItem.With("from", asText(func(from string) string { return phone.Caller(address(from)) }))

// asText puts a JSON number in quotes, since the alias that may replace it is no number.
func asText(gist func(string) string) harmless.Rule {
	return func(value []byte) []byte {
		text, _ := textOf(value)
		encoded, _ := json.Marshal(gist(text)) // A string always can be.
		return encoded
	}
}

// Harmless implements provider.Redactor.
func (Provider) Harmless(e vault.Event, theirs func(item []byte) bool) vault.Delivery {
	rule, body := harmless.Rule(stripItem), withoutMark(e.Body)
	if bytes.HasPrefix(body, []byte("[")) {
		rule = harmless.Each(func(raw []byte) []byte {
			if !theirs(raw) {
				return raw
			}
			return stripItem(raw)
		})
	}
	return provider.WithBody(e.Delivery, rule.Body(body))
}

func stripItem(raw []byte) []byte {
	var it item
	if json.Unmarshal(raw, &it.fields) == nil {
		if direction := it.word("direction"); direction == "outbound" || direction == "internal" {
			return harmlessItem.Object(raw)
		}
	}
	return harmlessInbound.Object(raw)
}
