// Package stripe takes custody of Stripe's events. They say nothing of calls.
package stripe

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/provider"
	"callvault/internal/vault"
)

const (
	signatureHeader = "Stripe-Signature"
	// Stripe signs each retry afresh, so a refusal here loses nothing.
	tolerance = 5 * time.Minute
)

// Provider is Stripe.
type Provider struct{}

// Info implements provider.System.
func (Provider) Info() provider.Info {
	return provider.Info{
		Name: "stripe", Title: "Stripe", CustodyOnly: true,
		ReplyLimit: 10 * time.Second, // a cautious guess, since Stripe publishes none
		Secret:     provider.Field{Flag: "secret", Secret: true, Label: "Signing secret", Hint: "The endpoint’s, which begins whsec_. Create the endpoint first, with the address below."},
		Guide: provider.Guide{
			Summary:  "Events are verified and kept. They are not calls.",
			Rotation: "Roll the endpoint’s secret at Stripe with a delay, add the new one here, and retire the old one when it has expired.",
			Paste:    "Use it as the URL of a webhook endpoint.",
		},
	}
}

// CheckSecret implements provider.Provider.
func (Provider) CheckSecret(secret string) error {
	if rest, ok := strings.CutPrefix(secret, "whsec_"); !ok || rest == "" {
		return errors.New("the secret is not a Stripe signing secret; give the endpoint's, which begins whsec_")
	}
	return nil
}

// Admit implements vault.Verifier.
func (Provider) Admit(d vault.Delivery, secrets []string, now time.Time) (vault.Admission, error) {
	if err := verify(d, secrets, now); err != nil {
		return vault.Admission{}, err
	}
	var event struct {
		ID string `json:"id"`
	}
	_ = json.Unmarshal(d.Body, &event) // Without an id, it is keyed by its content.
	return vault.Admission{
		Key:   event.ID,
		Keep:  []string{"Content-Type", signatureHeader},
		Reply: vault.Reply{Status: http.StatusOK, ContentType: "application/json", Body: "{}"},
	}, nil
}

// Parse implements provider.Provider.
func (Provider) Parse(vault.Event) (provider.Parsed, error) { return provider.Parsed{}, nil }

func verify(d vault.Delivery, secrets []string, now time.Time) error {
	stamp, signatures := readHeader(d.Header.Get(signatureHeader))
	sent, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil || len(signatures) == 0 {
		return vault.Reject(vault.Unsigned, "the Stripe-Signature header is missing, or lacks a time or a v1 signature")
	}
	signedWith := func(secret string) bool {
		mac := hmac.New(sha256.New, []byte(secret)) // the text as it stands, prefix and all
		mac.Write([]byte(stamp + "."))
		mac.Write(d.Body)
		want := mac.Sum(nil)
		return secret != "" && slices.ContainsFunc(signatures, func(got []byte) bool { return hmac.Equal(got, want) })
	}
	if !slices.ContainsFunc(secrets, signedWith) {
		return vault.Reject(vault.WrongSecret, "the signature matches none of the source's signing secrets")
	}
	// Age comes second, so that this reason is given only for a genuine request.
	if now.Sub(time.Unix(sent, 0)).Abs() > tolerance {
		return vault.Reject(vault.WrongTime, "it was signed more than 5 minutes from now; check this machine's clock")
	}
	return nil
}

func readHeader(header string) (stamp string, signatures [][]byte) {
	for part := range strings.SplitSeq(header, ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(part), "="); name {
		case "t":
			stamp = value
		case "v1":
			if signature, err := hex.DecodeString(value); err == nil {
				signatures = append(signatures, signature)
			}
		}
	}
	return stamp, signatures
}
