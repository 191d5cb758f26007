// Package ringcentral verifies and translates RingCentral's telephony
// notifications, keeps their subscription alive, and reads its call log and directory.
package ringcentral

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/vault"
)

const (
	verificationHeader = "Verification-Token"
	validationHeader   = "Validation-Token"
	// RingCentral allows a reply of 1,024 bytes with its headers, and a proxy may add some.
	maxValidationToken = 256
)

// Provider is RingCentral's RingEX.
type Provider struct{}

// CheckSecret implements provider.Provider.
func (Provider) CheckSecret(secret string) error {
	if secret == "" || strings.ContainsFunc(secret, func(r rune) bool { return r < ' ' || r > '~' }) {
		return errors.New(`the secret must be a token of plain ASCII that you make up; "openssl rand -hex 24" gives a good one`)
	}
	return nil
}

// Admit implements vault.Verifier. There is no signature, only a shared token.
func (Provider) Admit(d vault.Delivery, secrets []string, _ time.Time) (vault.Admission, error) {
	if d.Method != http.MethodPost {
		return vault.Admission{}, vault.Reject(vault.WrongFormat, "it is not a POST")
	}
	admission := vault.Admission{Keep: []string{"Content-Type"}, Reply: vault.Reply{Status: http.StatusOK, ContentType: "application/json"}}
	validation := d.Header.Get(validationHeader)
	if len(bytes.TrimSpace(d.Body)) == 0 {
		if validation == "" || len(validation) > maxValidationToken {
			return vault.Admission{}, vault.Reject(vault.Unsigned, "it is empty, and has no Validation-Token that could be echoed")
		}
		// The handshake may not carry the secret. It is answered for anyone, and only ever with the sender's own words.
		admission.Handshake, admission.Reply.Header = true, http.Header{validationHeader: {validation}}
		return admission, nil
	}
	// RingCentral's documents disagree on the header's name.
	verification := d.Header.Get(verificationHeader)
	if verification == "" && validation == "" {
		return vault.Admission{}, vault.Reject(vault.Unsigned, "it has no Verification-Token")
	}
	if !isAny(verification, secrets) && !isAny(validation, secrets) {
		return vault.Admission{}, vault.Reject(vault.WrongSecret, "its Verification-Token is none of the source's secrets")
	}
	var envelope struct {
		UUID id `json:"uuid"`
	}
	if json.Unmarshal(d.Body, &envelope) == nil {
		admission.Key = string(envelope.UUID)
	}
	return admission, nil
}

// isAny compares hashes, so that not even a secret's length shows in the time taken.
func isAny(token string, secrets []string) bool {
	given, matches := sha256.Sum256([]byte(token)), 0
	for _, secret := range secrets {
		want := sha256.Sum256([]byte(secret))
		matches |= subtle.ConstantTimeCompare(given[:], want[:])
	}
	return token != "" && matches == 1
}

// The kinds of record. Their values are stored.
const (
	logKind      = "call-log"  // an item of the call log or of active-calls
	ringBackKind = "ring-back" // such an item that is only the second half of a RingOut
	sessionKind  = "session"   // the parties of a live call
)

var readers = map[string]func(body []byte) ([]call.Fact, error){
	"": notificationFacts, logKind: logFacts, ringBackKind: ringBackFacts, sessionKind: sessionFacts,
}

// Parse implements provider.Provider.
func (Provider) Parse(e vault.Event) (provider.Parsed, error) {
	read, known := readers[provider.RecordKind(e)]
	if !known {
		return provider.Parsed{}, errors.New("it is a kind of record that this release does not know")
	}
	facts, err := read(e.Body)
	if err == nil && len(facts) == 0 && provider.RecordKind(e) == "" {
		people, err := presenceFacts(e.Body)
		return provider.Parsed{Staff: people}, err
	}
	return provider.Parsed{Facts: facts}, err
}

// id is an identifier, which RingCentral writes as a string in some places and a number in others.
type id string

func (i *id) UnmarshalJSON(raw []byte) error {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		var number json.Number
		if err := json.Unmarshal(raw, &number); err != nil {
			return err
		}
		text = number.String()
	}
	*i = id(text)
	return nil
}

// NamedAccount implements vault.AccountNamer. A notification names the extension that owns its subscription.
func (Provider) NamedAccount(d vault.Delivery) string {
	var envelope struct {
		Owner id `json:"ownerId"`
	}
	_ = json.Unmarshal(d.Body, &envelope) // What can be read of it will do.
	return string(envelope.Owner)
}
