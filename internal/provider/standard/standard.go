// Package standard takes custody of events signed by the Standard Webhooks
// scheme, which Svix uses too. They say nothing of calls.
package standard

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"callvault/internal/provider"
	"callvault/internal/vault"
)

// Senders sign each retry afresh, so a refusal here loses nothing.
const tolerance = 5 * time.Minute

// Provider is any sender of Standard Webhooks.
type Provider struct{}

// Info implements provider.System.
func (Provider) Info() provider.Info {
	return provider.Info{
		Name: "standard", Title: "Standard Webhooks", CustodyOnly: true, SelfHosted: true, ReplyLimit: 15 * time.Second,
		Secret: provider.Field{Flag: "secret", Secret: true, Label: "Signing secret", Hint: "It begins whsec_, or whpk_ for a public key. Create the endpoint first, with the address below."},
		Guide: provider.Guide{
			Summary:  "Any sender that follows it. Verified and kept.",
			Rotation: "Add the sender’s new secret here, and retire the old one once the new one signs.",
			Paste:    "Use it as the URL of a webhook endpoint.",
		},
	}
}

// CheckSecret implements provider.Provider.
func (Provider) CheckSecret(secret string) error {
	_, err := readKey(secret)
	return err
}

// Admit implements vault.Verifier.
func (Provider) Admit(d vault.Delivery, secrets []string, now time.Time) (vault.Admission, error) {
	return Verify(d, secrets, now, tolerance)
}

// NewSecret makes up a signing secret.
func NewSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// Verify admits a delivery that was signed within some time of now. Other providers that sign in this way use it too.
func Verify(d vault.Delivery, secrets []string, now time.Time, within time.Duration) (vault.Admission, error) {
	names, ok := headerNames(d.Header)
	if !ok {
		return vault.Admission{}, vault.Reject(vault.Unsigned, "it lacks webhook-id, webhook-timestamp or webhook-signature, and their svix- twins")
	}
	id, stamp := d.Header.Get(names.id), d.Header.Get(names.timestamp)
	sent, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil {
		return vault.Admission{}, vault.Reject(vault.WrongFormat, "its timestamp is not in Unix seconds")
	}
	if !signedByAny(secrets, append([]byte(id+"."+stamp+"."), d.Body...), d.Header.Get(names.signature)) {
		return vault.Admission{}, vault.Reject(vault.WrongSecret, "the signature matches none of the source's secrets")
	}
	// Age comes second, so that this reason is given only for a genuine request.
	if now.Sub(time.Unix(sent, 0)).Abs() > within {
		return vault.Admission{}, vault.Reject(vault.WrongTime, fmt.Sprintf("it was signed more than %s from now; check this machine's clock and the sender's", inWords(within)))
	}
	return vault.Admission{
		Key:   id,
		Keep:  []string{"Content-Type", names.id, names.timestamp, names.signature},
		Reply: vault.Reply{Status: http.StatusOK, ContentType: "application/json", Body: "{}"},
	}, nil
}

// Parse implements provider.Provider.
func (Provider) Parse(vault.Event) (provider.Parsed, error) { return provider.Parsed{}, nil }

func inWords(d time.Duration) string {
	if d > time.Hour {
		return fmt.Sprintf("%.0f hours", d.Hours())
	}
	return fmt.Sprintf("%.0f minutes", d.Minutes())
}

type headers struct{ id, timestamp, signature string }

// headerNames picks the set of three headers that is complete. Sets are never mixed.
func headerNames(h http.Header) (headers, bool) {
	for _, prefix := range []string{"Webhook-", "Svix-"} {
		names := headers{prefix + "Id", prefix + "Timestamp", prefix + "Signature"}
		if h.Get(names.id) != "" && h.Get(names.timestamp) != "" && h.Get(names.signature) != "" {
			return names, true
		}
	}
	return headers{}, false
}
