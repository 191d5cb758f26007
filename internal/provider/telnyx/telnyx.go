// Package telnyx verifies and translates Telnyx's voice events and TeXML status
// callbacks, and reads its record of calls.
package telnyx

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"callvault/internal/provider"
	"callvault/internal/vault"
)

const (
	signatureHeader = "Telnyx-Signature-Ed25519"
	timestampHeader = "Telnyx-Timestamp"
	// Telnyx's own libraries allow five minutes. But a repeat does no harm here and
	// a refusal is never retried, so a wrong clock must not cost calls.
	tolerance = 24 * time.Hour
)

// Provider is Telnyx.
type Provider struct{}

// CheckSecret implements provider.Provider.
func (Provider) CheckSecret(secret string) error {
	if publicKey(secret) == nil {
		return errors.New("the secret is not a Telnyx public key; copy its 44 characters from Keys & Credentials in the portal")
	}
	return nil
}

func publicKey(secret string) ed25519.PublicKey {
	key, err := base64.StdEncoding.DecodeString(secret)
	if err != nil || len(key) != ed25519.PublicKeySize {
		return nil
	}
	return key
}

// Admit implements vault.Verifier.
func (Provider) Admit(d vault.Delivery, secrets []string, now time.Time) (vault.Admission, error) {
	if err := verify(d, secrets, now); err != nil {
		if isV1(d.Body) {
			return vault.Admission{}, errV1
		}
		return vault.Admission{}, err
	}
	admission := vault.Admission{
		Keep:  []string{"Content-Type", signatureHeader, timestampHeader},
		Reply: vault.Reply{Status: http.StatusOK, ContentType: "application/json", Body: "{}"},
	}
	if !isJSON(d.Body) {
		admission.Key = texmlKey(d.Body)
		admission.Reply.ContentType, admission.Reply.Body = "text/xml", "<Response/>"
		return admission, nil
	}
	// A retry has other bytes, since its attempt is in the body, so only the id names the event.
	var envelope struct {
		Data struct {
			ID string `json:"id"`
		} `json:"data"`
	}
	if json.Unmarshal(d.Body, &envelope) == nil {
		admission.Key = envelope.Data.ID
	}
	return admission, nil
}

func verify(d vault.Delivery, secrets []string, now time.Time) error {
	if d.Method != http.MethodPost {
		return vault.Reject(vault.WrongFormat, "it is a GET, and Telnyx signs only a body; set the callback's method to POST")
	}
	signature, err := base64.StdEncoding.DecodeString(d.Header.Get(signatureHeader))
	if err != nil || len(signature) != ed25519.SignatureSize {
		return vault.Reject(vault.Unsigned, "the telnyx-signature-ed25519 header is missing or malformed")
	}
	stamp := d.Header.Get(timestampHeader)
	seconds, err := strconv.ParseUint(stamp, 10, 40)
	if err != nil {
		return vault.Reject(vault.Unsigned, "the telnyx-timestamp header is missing or malformed")
	}
	message := append([]byte(stamp+"|"), d.Body...)
	for _, secret := range secrets {
		if key := publicKey(secret); key == nil || !ed25519.Verify(key, message, signature) {
			continue
		}
		if now.Sub(time.Unix(int64(seconds), 0)).Abs() > tolerance {
			return vault.Reject(vault.WrongTime, "its timestamp is more than a day from this machine's clock, although it is genuine")
		}
		return nil
	}
	return vault.Reject(vault.WrongSecret, "the signature matches none of the source's public keys")
}

func isJSON(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) }

var errV1 = vault.Reject(vault.WrongFormat, "it is in Telnyx's v1 webhook format; set the connection's webhook API version to 2")

func isV1(body []byte) bool {
	var v1 struct {
		EventType string          `json:"event_type"`
		Data      json.RawMessage `json:"data"`
	}
	return json.Unmarshal(body, &v1) == nil && v1.EventType != "" && v1.Data == nil
}

// Parse implements provider.Provider.
func (Provider) Parse(e vault.Event) (provider.Parsed, error) {
	if kind := provider.RecordKind(e); kind != "" {
		facts, err := recordFacts(kind, e.Body)
		return provider.Parsed{Facts: facts}, err
	}
	if !isJSON(e.Body) {
		return parseTeXML(e)
	}
	var envelope struct {
		Data json.RawMessage `json:"data"`
	}
	if json.Unmarshal(e.Body, &envelope) != nil || envelope.Data == nil {
		if isV1(e.Body) {
			return provider.Parsed{Notices: []provider.Notice{provider.OldFormat}}, errV1
		}
		return provider.Parsed{}, errors.New("it is not a Telnyx v2 event")
	}
	facts, err := eventFacts(envelope.Data)
	return provider.Parsed{Facts: facts}, err
}
