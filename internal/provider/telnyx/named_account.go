package telnyx

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strings"

	"callvault/internal/vault"
)

// NamedAccount implements vault.AccountNamer. Telnyx's events name their connection, as a source's credentials do.
func (Provider) NamedAccount(d vault.Delivery) string {
	if !isJSON(d.Body) {
		form, _ := url.ParseQuery(string(d.Body)) // What can be read of it will do.
		return cmp.Or(form.Get("ConnectionId"), form.Get("AccountSid"))
	}
	var envelope struct {
		Data eventLabel `json:"data"`
	}
	_ = json.Unmarshal(d.Body, &envelope) // What can be read of it will do.
	return string(envelope.Data.Payload.Connection)
}

// Covers implements provider.Scoped. A TeXML callback may name only its account, which the credentials do not.
func (a *account) Covers(named string) bool {
	return strings.Trim(named, "0123456789") != "" || a.ours(loose(named))
}
