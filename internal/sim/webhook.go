package sim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"
)

// Webhook is one report that a provider makes about a call.
type Webhook struct {
	At   time.Time // when the provider sends it
	Name string    // the kind of event, for messages and for tests to stop at

	// Body renders the payload, the same each time. It is a function so that a
	// month of calls can be scheduled without holding every body in memory.
	Body func() []byte
}

// Provider reports calls as one telephone company does.
type Provider interface {
	// Webhooks returns what the provider sends about c, in order of time.
	Webhooks(c Call) []Webhook
	// Request returns w as a signed request.
	Request(ctx context.Context, w Webhook) (*http.Request, error)
}

// Timeline returns the webhooks of all the calls, in order of time.
func Timeline(p Provider, calls []Call) []Webhook {
	var hooks []Webhook
	for _, c := range calls {
		hooks = append(hooks, p.Webhooks(c)...)
	}
	Sort(hooks)
	return hooks
}

// Sort puts webhooks in order of time, keeping the order of ties.
func Sort(hooks []Webhook) {
	slices.SortStableFunc(hooks, func(a, b Webhook) int { return a.At.Compare(b.At) })
}

// RefusedError is a reply other than 2xx.
type RefusedError struct {
	URL    string
	Status int
}

func (e *RefusedError) Error() string {
	cure := "see the server's log"
	switch e.Status {
	case http.StatusForbidden:
		cure = "the signature covers the secret and the URL, so use the same CALLVAULT_PUBLIC_URL and database as the server"
	case http.StatusNotFound:
		cure = "the server does not know this source, so check that it uses the same database"
	case http.StatusServiceUnavailable:
		cure = "the server cannot store events, so check its database"
	}
	return fmt.Sprintf("%s answered %d %s: %s", e.URL, e.Status, http.StatusText(e.Status), cure)
}

// senders is how many requests a Player has in flight unless told otherwise.
const senders = 32

var client = &http.Client{
	Transport: &http.Transport{MaxIdleConnsPerHost: senders, IdleConnTimeout: 10 * time.Second},
	Timeout:   15 * time.Second, // the longest that any provider waits
	// A redirect changes the URL that was signed, so it is reported, not followed.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Send delivers one webhook now. A reply other than 2xx is a *RefusedError.
func Send(ctx context.Context, p Provider, w Webhook) error {
	req, err := p.Request(ctx, w)
	if err != nil {
		return err
	}
	resp, err := client.Do(req)
	if err != nil {
		if errors.Is(err, context.Canceled) {
			return fmt.Errorf("send webhook: %w", err)
		}
		return fmt.Errorf("send webhook: %w: check that `callvault serve` is running at that address", err)
	}
	defer func() { _ = resp.Body.Close() }()
	// Reading to the end frees the connection for the next webhook.
	_, _ = io.Copy(io.Discard, io.LimitReader(resp.Body, 1<<16))
	if resp.StatusCode/100 != 2 {
		return &RefusedError{URL: req.URL.Redacted(), Status: resp.StatusCode}
	}
	return nil
}
