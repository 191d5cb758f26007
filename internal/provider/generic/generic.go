// Package generic reads Callvault's own small format, in which any phone system
// that can run a script tells each step of a call.
package generic

import (
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/standard"
	"callvault/internal/vault"
)

// A repeat is harmless, and a script seldom tries again after a refusal.
const tolerance = 24 * time.Hour

// Provider is any phone system that sends the format.
type Provider struct{}

// Info implements provider.System.
func (Provider) Info() provider.Info {
	return provider.Info{
		Name: "generic", Title: "Generic phone system", SelfHosted: true, ReportsArrival: true, ReplyLimit: 15 * time.Second,
		Secret: provider.Field{
			Flag: "secret", Secret: true, Label: "Signing secret",
			Hint: "Leave it empty, and Callvault makes one up. Your own must be whsec_ followed by base64.",
		},
		TellsStaff: "To show who is free, have the script send a “staff” event whenever someone’s state changes.",
		NewSecret:  standard.NewSecret,
		Guide:      guide,
		Simulated:  provider.Simulated{Mark: []byte(`"simulated":"callvault simulate"`)},
	}
}

// CheckSecret implements provider.Provider.
func (Provider) CheckSecret(secret string) error { return standard.Provider{}.CheckSecret(secret) }

// Admit implements vault.Verifier.
func (Provider) Admit(d vault.Delivery, secrets []string, now time.Time) (vault.Admission, error) {
	admission, err := standard.Verify(d, secrets, now, tolerance)
	if err != nil {
		return vault.Admission{}, err
	}
	// A script may use one id for all that it sends, or count from one again. Only the same body makes a repeat.
	admission.Key += " " + vault.HashKey(d.Body)
	return admission, nil
}
