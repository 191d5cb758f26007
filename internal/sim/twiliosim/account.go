// Package twiliosim reports scripted calls as Twilio Programmable Voice does to
// passive slots: status callbacks, recording callbacks and TaskRouter events.
// Its Carrier adds Twilio's delivery rules and its REST record.
package twiliosim

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"callvault/internal/call"
	"callvault/internal/sim"
)

// Account is a Twilio account whose passive slots all point at one URL.
type Account struct {
	URL   string // the hook's address, without credentials or fragment
	Token string // the auth token that signs

	// CutOffIsCanceled makes a phone that Twilio stops ringing report "canceled"
	// and not "no-answer". Twilio's documentation allows either.
	CutOffIsCanceled bool
	// Plain is a number with nothing set but its own status callback, so a call is
	// reported only at hang-up. Its queues are <Enqueue>'s and not TaskRouter's.
	Plain bool
	Shapes
	Workforce

	forwardedFrom string
}

// Webhooks returns what Twilio sends about c, in order of time. A call with a
// queue goes through TaskRouter, and one without rings its phones by <Dial>.
// Every id derives from c.ID, so rendering a call again gives repeats.
func (a Account) Webhooks(c sim.Call) []sim.Webhook {
	if there, first := a.overflowed(&c); there != nil {
		hooks := append(callbacksOf(first), a.behind(c.Line).Webhooks(*there)...)
		sim.Sort(hooks)
		return hooks
	}
	switch {
	case c.Outbound && a.DeskPhone != "":
		hooks := callbacksOf(rowsOf(a, &c))
		sim.Sort(hooks)
		return hooks
	case c.Outbound:
		return a.outbound(&c)
	case a.Plain:
		return []sim.Webhook{a.hangUp(&c)}
	}
	var hooks []sim.Webhook
	switch {
	case c.Outcome == call.Menu || c.Outcome == call.Unknown:
	case c.Queue != "":
		hooks = task(&c)
	case a.Conference:
		hooks = a.conference(&c)
	default:
		hooks = a.dial(&c)
	}
	hooks = append(hooks, a.hangUp(&c))
	if c.Outcome == call.Voicemail {
		hooks = append(hooks, recording(&c))
	}
	sim.Sort(hooks)
	return hooks
}

// Request returns w as Twilio would post it.
func (a Account) Request(ctx context.Context, w sim.Webhook) (*http.Request, error) {
	body := w.Body()
	signature, err := Sign(a.Token, a.URL, body)
	if err != nil {
		return nil, err
	}
	req, err := sim.Post(ctx, a.URL, "application/x-www-form-urlencoded; charset=UTF-8", "TwilioProxy/1.1", body)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(body)
	req.Header.Set("I-Twilio-Idempotency-Token", fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16]))
	req.Header.Set("X-Twilio-Signature", signature)
	return req, nil
}

var (
	accountSID   = sid("AC")
	keySID       = sid("SK")
	workspaceSID = sid("WS")
)

// AccountSID returns the id of the simulated account.
func AccountSID() string { return accountSID }

// KeySID returns the id of the account's one API key.
func KeySID() string { return keySID }

// sid makes a Twilio id, two letters and 32 hex digits, that depends only on its arguments.
func sid(prefix string, of ...string) string {
	sum := sha256.Sum256([]byte(prefix + "\n" + strings.Join(of, "\n")))
	return fmt.Sprintf("%s%x", prefix, sum[:16])
}
