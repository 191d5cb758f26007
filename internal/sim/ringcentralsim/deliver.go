package ringcentralsim

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"callvault/internal/sim"
)

const (
	senders       = 16
	maxReplyBytes = 1024 // with the status line and headers
	// fewestFailures keeps two stray failures on a quiet line from counting as an outage.
	fewestFailures = 5

	timedOut = "I/O operation is failed. Details: [Read timed out]"
)

var client = &http.Client{
	Transport:     &http.Transport{MaxIdleConnsPerHost: senders, IdleConnTimeout: 10 * time.Second},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// delivery is one notification on its way to one subscription.
type delivery struct {
	hook    sim.Outgoing
	to      *subscription
	serial  int
	failure string
}

// Deliver implements sim.Carrier. What falls due while no subscription is live is lost.
func (c *Carrier) Deliver(ctx context.Context) {
	c.delivering.Lock()
	defer c.delivering.Unlock()
	due := c.outbox.Due(c.opt.Now())

	// A minute at a time, so that a blacklisting stops what follows it.
	for len(due) > 0 && ctx.Err() == nil {
		n := 1
		for n < len(due) && due[n].At.Sub(due[0].At) < time.Minute {
			n++
		}
		c.send(ctx, c.address(due[:n]))
		due = due[n:]
	}
}

func (c *Carrier) address(due []sim.Outgoing) []*delivery {
	c.mu.Lock()
	defer c.mu.Unlock()
	var deliveries []*delivery
	for _, p := range due {
		for _, s := range c.subscriptions {
			if c.hears(s, p.At) && s.wants(p.Webhook) {
				deliveries = append(deliveries, &delivery{hook: p, to: s, serial: c.next()})
			}
		}
	}
	return deliveries
}

func (c *Carrier) send(ctx context.Context, deliveries []*delivery) {
	sim.SendEach(deliveries, senders, func(d *delivery) {
		d.failure = timedOut
		for try := 0; try <= c.opt.Retries && !d.hook.Lost && d.failure != ""; try++ {
			d.failure = c.attempt(ctx, d)
		}
	})

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, d := range deliveries {
		c.count(d.to, d.hook.At, d.failure)
	}
}

const untrusted = "HTTPS certificate is not valid"

// attempt returns why the delivery failed, or "".
func (c *Carrier) attempt(ctx context.Context, d *delivery) string {
	var n struct {
		notification
		Body json.RawMessage `json:"body"` // a call's or a presence's
	}
	if err := json.Unmarshal(d.hook.Body(), &n); err != nil {
		return err.Error()
	}
	if n.Subscription = d.to.id; c.opt.FreshUUIDs {
		n.UUID = uuidOf(n.UUID, strconv.Itoa(d.serial))
	}
	account := Account{URL: d.to.address, Token: d.to.token, TokenAsValidation: c.opt.TokenAsValidation}
	body, err := json.Marshal(n)
	if err != nil {
		return err.Error()
	}
	req, err := account.Request(ctx, sim.Webhook{Body: func() []byte { return body }})
	if err != nil {
		return err.Error()
	}
	_, failure := c.exchange(req)
	return failure
}

// exchange makes a request and judges the reply by RingCentral's limits.
func (c *Carrier) exchange(req *http.Request) (reply http.Header, failure string) {
	ctx, cancel := context.WithTimeout(req.Context(), c.opt.ReplyLimit)
	defer cancel()
	res, err := client.Do(req.WithContext(ctx))
	if _, bad := errors.AsType[*tls.CertificateVerificationError](err); bad {
		return nil, untrusted
	}
	if err != nil {
		return nil, timedOut
	}
	defer func() { _ = res.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(res.Body, maxReplyBytes+1))
	size := len(res.Proto+" "+res.Status+"\r\n\r\n") + len(body)
	for name, values := range res.Header {
		for _, value := range values {
			size += len(name + ": " + value + "\r\n")
		}
	}
	switch {
	case err != nil:
		return nil, timedOut
	case res.StatusCode != http.StatusOK:
		return res.Header, fmt.Sprintf("Webhook responses with code: [%d], reason: [%s]", res.StatusCode, http.StatusText(res.StatusCode))
	case size > maxReplyBytes:
		return res.Header, "Webhook response is too large"
	}
	return res.Header, ""
}

// handshake returns the error code with which the address fails RingCentral's check, or "".
func (c *Carrier) handshake(ctx context.Context, address, token string) string {
	req, err := post(ctx, address, nil)
	if err != nil {
		return "SUB-521"
	}
	challenge := uuidOf("handshake", address, stamp(c.opt.Now()))
	req.Header.Set("Validation-Token", challenge)
	if c.opt.HandshakeHasToken {
		req.Header.Set("Verification-Token", token)
	}
	switch reply, failure := c.exchange(req); {
	case failure == timedOut:
		return "SUB-521"
	case failure == untrusted:
		return "SUB-524"
	case failure != "", reply.Get("Content-Type") == "":
		return "SUB-525"
	case reply.Get("Validation-Token") != challenge:
		return "SUB-520"
	}
	return ""
}
