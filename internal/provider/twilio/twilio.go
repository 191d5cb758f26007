// Package twilio verifies and translates Twilio's voice callbacks, TaskRouter
// events and Event Streams batches, and reads its REST record.
package twilio

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"callvault/internal/provider"
	"callvault/internal/vault"
)

// Provider is Twilio.
type Provider struct{}

// CheckSecret implements provider.Provider.
func (Provider) CheckSecret(secret string) error {
	if strings.TrimSpace(secret) == "" {
		return errors.New("the secret is empty; give the account's auth token from the Twilio console")
	}
	return nil
}

var keptHeaders = []string{"Content-Type", signatureHeader, settingsHeader, "I-Twilio-Idempotency-Token"}

// Admit implements vault.Verifier.
func (Provider) Admit(d vault.Delivery, secrets []string, _ time.Time) (vault.Admission, error) {
	fields, err := verify(d, secrets)
	if err != nil {
		return vault.Admission{}, err
	}
	admission := vault.Admission{Keep: keptHeaders, Reply: vault.Reply{Status: http.StatusNoContent, ContentType: "application/json"}}
	if fields == nil {
		// A batch is one row. Its URL adds nothing, being only the body's hash again.
		admission.Key = vault.HashKey(d.Body)
		return admission, nil
	}
	admission.Key = eventKey(fields)
	if !fields.Has("EventType") {
		// Harmless in a passive slot. In any other, plain text would be read aloud to the patient.
		admission.Reply = vault.Reply{Status: http.StatusOK, ContentType: "text/xml", Body: "<Response/>"}
	}
	return admission, nil
}

// eventKey names an event by its signed content, since Twilio's idempotency header is not signed.
func eventKey(fields url.Values) string {
	join := func(kind string, names ...string) string {
		for _, name := range append([]string{"AccountSid"}, names...) {
			kind += ":" + fields.Get(name)
		}
		return kind
	}
	switch {
	case fields.Get("EventType") != "" && fields.Get("Sid") != "":
		return join("task", "Sid")
	case fields.Get("RecordingStatus") != "" && fields.Get("RecordingSid") != "":
		return join("recording", "RecordingSid", "RecordingStatus")
	case fields.Get("CallbackSource") != "" && fields.Get("CallSid") != "" && fields.Get("CallStatus") != "":
		return join("status", "CallSid", "SequenceNumber", "CallStatus")
	}
	return vault.HashKey([]byte(fields.Encode()))
}

// Parse implements provider.Provider.
func (Provider) Parse(e vault.Event) (provider.Parsed, error) {
	if kind := provider.RecordKind(e); kind != "" {
		facts, err := recordFacts(kind, e.Body)
		return provider.Parsed{Facts: facts}, err
	}
	if hashedBody(e.Delivery) != "" {
		return parseStream(e.Body, e.ReceivedAt)
	}
	fields, err := formOf(e.Delivery)
	if err != nil {
		return provider.Parsed{}, errors.New("the request is not a readable form")
	}
	facts, steers, err := FormFacts(fields, e.ReceivedAt)
	parsed := provider.Parsed{Facts: facts, Staff: callback{fields: fields, sentAt: e.ReceivedAt, guessed: true}.staffFacts()}
	if steers {
		parsed.Notices = []provider.Notice{provider.Steering}
	}
	return parsed, err
}

// formOf returns a callback's fields, which a GET carries in its query.
func formOf(d vault.Delivery) (url.Values, error) {
	if d.Method == http.MethodGet {
		_, query, _ := strings.Cut(d.URL, "?")
		return url.ParseQuery(query)
	}
	return url.ParseQuery(string(d.Body))
}
