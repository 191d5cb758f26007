package mail

import (
	"regexp"
	"strings"
	"time"

	"callvault/internal/platform/refusal"
)

// MicrosoftApp is the app registration as which Callvault sends through Microsoft 365. The JSON names are a stored format.
type MicrosoftApp struct {
	Tenant string `json:"tenant"`
	Client string `json:"client"`
	Secret string `json:"secret"`
	// Expires is the secret's last day as the admin gave it, since Microsoft does not tell the app.
	Expires string `json:"expires"`
}

var guid = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// Expiry is the start of the secret's last day, in UTC, if that is known.
func (a MicrosoftApp) Expiry() (day time.Time, known bool) {
	day, err := time.Parse(time.DateOnly, a.Expires)
	return day, err == nil
}

func (a MicrosoftApp) check() error {
	switch _, dated := a.Expiry(); {
	case !guid.MatchString(a.Tenant):
		return refusal.Invalid("copy the Directory (tenant) ID from the app's Overview page; it has 36 characters")
	case !guid.MatchString(a.Client):
		return refusal.Invalid("copy the Application (client) ID from the app's Overview page; it has 36 characters")
	case strings.EqualFold(a.Tenant, a.Client):
		return refusal.Invalid("the same ID is in both boxes; copy each from the app's Overview page")
	case a.Secret == "":
		return refusal.Invalid("enter the client secret; a saved one is kept only while both IDs stay the same")
	case guid.MatchString(a.Secret):
		return refusal.Invalid("that is the Secret ID; enter the Value beside it, or add a new secret if that is no longer shown")
	case len(a.Secret) > maxField:
		return refusal.Invalid("the client secret may have up to %d characters", maxField)
	case !dated:
		return refusal.Invalid("enter the day on which the secret expires, as YYYY-MM-DD, so that you can be warned")
	}
	return nil
}
