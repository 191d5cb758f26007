package ringcentral

import (
	"encoding/json"

	"callvault/internal/vault"
)

// NamedAccount implements vault.AccountNamer. A notification names the extension that owns its subscription.
func (Provider) NamedAccount(d vault.Delivery) string {
	var envelope struct {
		Owner id `json:"ownerId"`
	}
	_ = json.Unmarshal(d.Body, &envelope) // What can be read of it will do.
	return string(envelope.Owner)
}
