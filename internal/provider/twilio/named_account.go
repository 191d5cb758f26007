package twilio

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"callvault/internal/vault"
)

var accountInBody = regexp.MustCompile(`\bAC[0-9a-fA-F]{32}\b`)

// NamedAccount implements vault.AccountNamer. A form has a field for it; a batch of events has it within.
func (Provider) NamedAccount(d vault.Delivery) string {
	form, _ := url.ParseQuery(string(d.Body)) // What can be read of it will do.
	var inQuery string
	if u, err := url.Parse(d.URL); err == nil {
		inQuery = u.Query().Get("AccountSid")
	}
	return cmp.Or(form.Get("AccountSid"), inQuery, string(accountInBody.Find(d.Body)))
}

// Covers implements provider.Scoped.
func (a *Account) Covers(named string) bool {
	return !accountSIDForm.MatchString(named) || strings.HasSuffix(strings.ToLower(a.path), strings.ToLower(named))
}
