package stripe

import (
	"callvault/internal/ingest/privacy/redact"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

// harmless is only the envelope, since what it holds may be anything.
var harmless = redact.Keep("id", "object", "type", "created", "api_version", "livemode")

// Harmless implements provider.Redactor.
func (Provider) Harmless(e vault.Event, _ func(item []byte) bool) vault.Delivery {
	return provider.WithBody(e.Delivery, harmless.Body(e.Body))
}
