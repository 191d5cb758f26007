// Package ringcentralsim reports scripted calls as RingCentral's RingEX does:
// as telephony-session notifications to a subscription, and in its REST API.
package ringcentralsim

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"net/http"
	"strings"
	"time"

	"callvault/internal/sim"
)

const (
	accountID   = "7000"
	ownerID     = "7001"
	accountPath = "/restapi/v1.0/account/"
)

// Account is a RingCentral account with one subscription to all its calls. Each
// switch is a choice that RingCentral's documents leave open; off is the likelier.
type Account struct {
	URL   string // the hook's address
	Token string // the subscription's verification token
	// Sites names the people behind phones and queues. Without it, only whoever answers has a name.
	Sites []sim.Office

	// TokenAsValidation sends the token in Validation-Token, and not in Verification-Token.
	TokenAsValidation bool
	// QueueAnswers makes a queue's own party report Answered where it would report Proceeding.
	QueueAnswers bool
	// NoReasons leaves out the reason of every Disconnected.
	NoReasons bool
	// DisconnectsTwice repeats the caller's Disconnected as a new event.
	DisconnectsTwice bool
	// NamesWithheld gives a withheld caller the name "Anonymous", where there would be no from.
	NamesWithheld bool
	// RingOut places outbound calls by click-to-call, which makes a second session.
	RingOut bool

	Pause Pause
	Presence
}

// Webhooks returns the notifications about c, in order of time. Every id derives
// from the script, so rendering a call again gives repeats.
func (a Account) Webhooks(c sim.Call) []sim.Webhook {
	var hooks []sim.Webhook
	for _, s := range a.sessions(&c) {
		hooks = append(hooks, s.notifications()...)
	}
	sim.Sort(hooks)
	return hooks
}

// Request returns w as RingCentral would post it.
func (a Account) Request(ctx context.Context, w sim.Webhook) (*http.Request, error) {
	req, err := post(ctx, a.URL, w.Body())
	if err != nil {
		return nil, err
	}
	if a.TokenAsValidation {
		req.Header.Set("Validation-Token", a.Token)
	} else {
		req.Header.Set("Verification-Token", a.Token)
	}
	return req, nil
}

func post(ctx context.Context, address string, body []byte) (*http.Request, error) {
	return sim.Post(ctx, address, "application/json; charset=UTF-8", "RingCentral-WebHook", body)
}

// digest is a number that depends only on its arguments.
func digest(of ...string) uint64 {
	sum := sha256.Sum256([]byte(strings.Join(of, "\n")))
	return binary.BigEndian.Uint64(sum[:])
}

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
