// Package rest makes requests to a provider's API within its rate limits.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"callvault/internal/platform/limit"
	"callvault/internal/platform/refusal"
)

const (
	requestTimeout = 30 * time.Second
	maxReply       = 32 << 20
	promptReply    = 5 * time.Second
	maxTries       = 4
	maxHold        = time.Hour
)

// Limit is one of a provider's rate limits.
type Limit struct {
	Group    string
	Requests int // in any stretch of Window
	Window   time.Duration
	// Penalty is how long to stay away after a 429 that does not say.
	Penalty time.Duration
}

// Limiter paces all requests for one source.
type Limiter interface {
	// Wait returns when one more request may be made.
	Wait(ctx context.Context, l Limit) error
	// Hold stops all requests under the limit for that long.
	Hold(ctx context.Context, l Limit, d time.Duration) error
}

// Env is what an account needs from its surroundings.
type Env struct {
	Limiter Limiter
	Now     func() time.Time
	// Dated, if set, is told how far this machine's clock is ahead of the Date on a reply.
	Dated func(ctx context.Context, ahead time.Duration)
}

// Client talks to one host. Since every request carries credentials, only
// Download follows a link or a redirect to another.
type Client struct {
	Env
	// MediaHosts are the provider's other hosts, from which a download needs credentials.
	MediaHosts []string

	base        *url.URL
	own, public *http.Client // for downloads from those hosts, and from any other
}

var httpClient = &http.Client{
	Timeout:       requestTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// NewClient returns a client for the host of address. Any path in it is ignored.
func NewClient(address string, env Env) (*Client, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "https" && (u.Scheme != "http" || !isLoopback(u.Hostname())) {
		return nil, errors.New("--api-url must be an https address, or an http one on this machine")
	}
	return &Client{Env: env, base: u, own: httpClient, public: publicClient}, nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

// Request is one call to the API.
type Request struct {
	Method string // empty for GET
	// Target is a path with its query, or a link from an earlier reply, of which only those parts are used.
	Target string
	Header http.Header
	Body   []byte
	Limit  Limit
}

// StatusError is a reply other than 2xx. Its text never quotes the body, which may name a caller.
type StatusError struct {
	Path   string
	Status int
	Body   []byte
}

func (e *StatusError) Error() string {
	text := fmt.Sprintf("%s answered %d %s", e.Path, e.Status, http.StatusText(e.Status))
	if e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden {
		text += "; check the source's API credentials and their permissions"
	}
	return text
}

// Status returns the status in a StatusError, and 0 for any other error.
func Status(err error) int {
	if refused, ok := errors.AsType[*StatusError](err); ok {
		return refused.Status
	}
	return 0
}

// JSON makes a request and decodes its reply.
func JSON[T any](ctx context.Context, c *Client, r Request) (T, error) {
	var reply T
	body, err := c.Do(ctx, r)
	if err == nil && json.Unmarshal(body, &reply) != nil {
		path, _, _ := strings.Cut(r.Target, "?")
		err = fmt.Errorf("%s did not answer in the documented form", path)
	}
	return reply, err
}

// Do makes a request and returns the body of a 2xx reply. After a 429 it stays
// away for as long as it is told and tries again; so it does after a 5xx to a GET.
func (c *Client) Do(ctx context.Context, r Request) ([]byte, error) {
	target, err := url.Parse(r.Target)
	if err != nil {
		return nil, errors.New("the provider gave a link that is not a URL")
	}
	target.Scheme, target.Host, target.User = c.base.Scheme, c.base.Host, nil

	for try := 1; ; try++ {
		if err := c.Limiter.Wait(ctx, r.Limit); err != nil {
			return nil, err
		}
		asked := time.Now()
		res, body, err := send(ctx, r, target) //nolint:bodyclose // send has read and closed it.
		if err != nil {
			return nil, err
		}
		if res.StatusCode/100 == 2 {
			c.compareClocks(ctx, asked, res.Header)
			return body, nil
		}
		refusal := &StatusError{Path: target.Path, Status: res.StatusCode, Body: body}
		pause := time.Second << (try - 1)
		if res.StatusCode == http.StatusTooManyRequests {
			pause = max(pause, r.Limit.Penalty)
		} else if res.StatusCode < 500 || r.Method != "" {
			return nil, refusal
		}
		if err := c.Limiter.Hold(ctx, r.Limit, min(cmp.Or(c.toldToWait(res), pause), maxHold)); err != nil {
			return nil, err
		}
		if try == maxTries {
			return nil, refusal
		}
	}
}

// compareClocks leaves out a slow reply and one from a cache, whose Date says little about now.
func (c *Client) compareClocks(ctx context.Context, asked time.Time, reply http.Header) {
	theirs, err := http.ParseTime(reply.Get("Date"))
	if c.Dated != nil && err == nil && time.Since(asked) < promptReply && reply.Get("Age") == "" {
		c.Dated(ctx, asked.Sub(theirs))
	}
}

func send(ctx context.Context, r Request, target *url.URL) (*http.Response, []byte, error) {
	req, err := http.NewRequestWithContext(ctx, r.Method, target.String(), bytes.NewReader(r.Body))
	if err != nil {
		return nil, nil, fmt.Errorf("request %s: %w", target.Path, errors.Unwrap(err))
	}
	if r.Header != nil {
		req.Header = r.Header.Clone()
	}
	req.Header.Set("Accept", "application/json")
	res, err := httpClient.Do(req)
	if err != nil {
		// The outer error quotes the query.
		return nil, nil, fmt.Errorf("request %s: %w", target.Path, errors.Unwrap(err))
	}
	defer func() { _ = res.Body.Close() }()
	body, err := io.ReadAll(http.MaxBytesReader(nil, res.Body, maxReply))
	if _, cut := errors.AsType[*http.MaxBytesError](err); cut {
		err = refusal.TooLarge("it is longer than %d MiB, which is the limit", maxReply>>20)
	} else if err == nil {
		err = limit.CheckJSON(body)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("read the reply from %s: %w", target.Path, err)
	}
	return res, body, nil
}

func (c *Client) toldToWait(res *http.Response) time.Duration {
	told := res.Header.Get("Retry-After")
	if told == "" && res.StatusCode == http.StatusTooManyRequests {
		told = res.Header.Get("X-Ratelimit-Reset") // Telnyx's: seconds to wait, not a time
	}
	if seconds, err := strconv.ParseUint(told, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if until, err := http.ParseTime(told); err == nil {
		return max(until.Sub(c.Now()), 0)
	}
	return 0
}

// SaysRefused reports whether the stored text of an error is that of a provider turning the credentials down.
func SaysRefused(errorText string) bool {
	says := func(status int) bool { return strings.Contains(errorText, fmt.Sprintf(" answered %d ", status)) }
	return says(http.StatusUnauthorized) || says(http.StatusForbidden)
}

// OnThisMachine reports whether an API's address is a loopback one, as a simulator's is.
func OnThisMachine(address string) bool {
	u, err := url.Parse(address)
	return err == nil && isLoopback(u.Hostname())
}
