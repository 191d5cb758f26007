package standard

import (
	"callvault/internal/provider"
	"callvault/internal/provider/harmless"
	"callvault/internal/vault"
)

// harmlessEvent is only the envelope, since what it holds may be anything.
var harmlessEvent = harmless.Keep("type", "timestamp")

// Harmless implements provider.Redactor.
func (Provider) Harmless(e vault.Event, _ func(item []byte) bool) vault.Delivery {
	return provider.WithBody(e.Delivery, harmlessEvent.Body(e.Body))
}
