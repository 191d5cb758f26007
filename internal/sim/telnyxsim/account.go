// Package telnyxsim reports scripted calls as Telnyx does: Account renders and
// signs the webhooks, and Carrier adds the delivery rules and the REST record.
// Where Telnyx's behaviour is not documented, a switch chooses it.
package telnyxsim

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"callvault/internal/sim"
)

// ConnectionID is the connection of an Account that names none.
const ConnectionID = "2900000000000000101"

// Account is one Telnyx connection with its webhook URL. With no switch set it
// is a Call Control application that sends v2 events.
type Account struct {
	URL        string
	PrivateKey ed25519.PrivateKey
	// NextKey, if set, signs about half of the requests, as during a rotation.
	NextKey    ed25519.PrivateKey
	Connection string

	// Trunk makes it a SIP connection: the practice's own phone system takes every call.
	Trunk bool
	// TrunkTwoLegs also reports the leg from Telnyx to that system.
	TrunkTwoLegs bool
	// Storage is the address at which the carrier is served, for the links of the built-in voicemail. Without it they lead nowhere.
	Storage string
	// BuiltInLinkLife is how long those links work: 10 minutes.
	BuiltInLinkLife time.Duration
	// Unlinked gives each phone that the application dials a call session of its own.
	Unlinked bool
	// Conference makes a caller who is not queued wait in a conference, into which the phones are dialled.
	Conference bool
	// DequeueTwice reports "bridging-in-process" before "bridged".
	DequeueTwice bool
	// Sparse leaves out the fields that captures have been seen to lack.
	Sparse bool
	// Novel adds a field, an event type and a hang-up cause that no reference lists.
	Novel bool
	// NoPlus writes numbers without their plus sign.
	NoPlus bool
	// Withheld stands for a withheld number; "anonymous" if empty.
	Withheld string
}

// Key makes a repeatable signing key from any text.
func Key(seed string) ed25519.PrivateKey {
	sum := sha256.Sum256([]byte(seed))
	return ed25519.NewKeyFromSeed(sum[:])
}

// PublicKey returns a key's public half as Telnyx's portal shows it.
func PublicKey(key ed25519.PrivateKey) string {
	return base64.StdEncoding.EncodeToString(key[ed25519.SeedSize:])
}

// Sign returns the telnyx-signature-ed25519 header for a timestamp header and a body.
func Sign(key ed25519.PrivateKey, timestamp string, body []byte) string {
	return base64.StdEncoding.EncodeToString(ed25519.Sign(key, append([]byte(timestamp+"|"), body...)))
}

// Webhooks returns what Telnyx sends about c, in order of time, named like
// "caller call.enqueued" or "phone call.hangup". Every id derives from c.ID, so
// rendering a call again gives repeats.
func (a Account) Webhooks(c sim.Call) []sim.Webhook {
	s := a.play(c)
	hooks := make([]sim.Webhook, len(s.events))
	for i := range s.events {
		e := &s.events[i]
		hooks[i] = sim.Webhook{At: e.at, Name: e.leg.part + " " + e.kind, Body: func() []byte { return e.body(1, a.URL) }}
	}
	return hooks
}

// Request returns w as Telnyx would post it now.
func (a Account) Request(ctx context.Context, w sim.Webhook) (*http.Request, error) {
	return a.request(ctx, a.URL, w.Body(), time.Now())
}

func (a Account) request(ctx context.Context, url string, body []byte, at time.Time) (*http.Request, error) {
	key := a.PrivateKey
	if a.NextKey != nil && sha256.Sum256(body)[0]%2 == 1 {
		key = a.NextKey
	}
	if len(key) != ed25519.PrivateKeySize {
		return nil, errors.New("sign the webhook: that is not an Ed25519 private key")
	}
	req, err := sim.Post(ctx, url, "application/json", "telnyx-webhooks", body)
	if err != nil {
		return nil, err
	}
	timestamp := strconv.FormatInt(at.Unix(), 10)
	req.Header.Set("Telnyx-Timestamp", timestamp)
	req.Header.Set("Telnyx-Signature-Ed25519", Sign(key, timestamp, body))
	return req, nil
}

// uuid makes an id that depends only on its arguments.
func uuid(of ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(of, "\n")))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}
