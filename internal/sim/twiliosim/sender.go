package twiliosim

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"callvault/internal/sim"
)

// overrides are the delivery rules, which a URL's fragment may change.
type overrides struct {
	connect, read, total time.Duration
	retries              int
	retried              []string // the kinds of failure that earn a retry
}

func readOverrides(fragment string) overrides {
	values, _ := url.ParseQuery(fragment) // What cannot be read keeps its default.
	number := func(name string, least, most, usual int) int {
		if n, err := strconv.Atoi(values.Get(name)); err == nil && n >= least && n <= most {
			return n
		}
		return usual
	}
	o := overrides{
		connect: time.Duration(number("ct", 100, 10000, 5000)) * time.Millisecond,
		read:    time.Duration(number("rt", 100, 15000, 15000)) * time.Millisecond,
		total:   time.Duration(number("tt", 100, 15000, 15000)) * time.Millisecond,
		retries: number("rc", 0, 5, 1),
		retried: []string{"ct"},
	}
	if values.Get("rp") != "" {
		o.retried = strings.Split(values.Get("rp"), ",")
	}
	return o
}

// sender delivers webhooks. Its timeouts run on real time, as the network does.
type sender struct {
	account Account
	rules   overrides
	client  *http.Client
}

func newSender(a Account, rules overrides) *sender {
	return &sender{account: a, rules: rules, client: &http.Client{Transport: &http.Transport{
		DialContext:           (&net.Dialer{Timeout: rules.connect}).DialContext,
		TLSHandshakeTimeout:   rules.connect,
		ResponseHeaderTimeout: rules.read,
		MaxIdleConnsPerHost:   senders,
		IdleConnTimeout:       time.Second,
	}}}
}

func (c *sender) deliver(ctx context.Context, w sim.Webhook) {
	ctx, cancel := context.WithTimeout(ctx, c.rules.total)
	defer cancel()
	for range 1 + c.rules.retries {
		failure := c.attempt(ctx, w)
		retried := slices.Contains(c.rules.retried, failure) || slices.Contains(c.rules.retried, "all")
		if failure == "" || !retried || ctx.Err() != nil {
			return
		}
	}
}

// attempt returns the kind of failure as the rp override names it, or "" for none.
func (c *sender) attempt(ctx context.Context, w sim.Webhook) string {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	req, err := c.account.Request(ctx, w)
	if err != nil {
		return "ct"
	}
	res, err := c.client.Do(req)
	switch {
	case err != nil && connected.Load():
		return "rt"
	case err != nil:
		return "ct"
	}
	defer func() { _ = res.Body.Close() }()
	_, _ = io.Copy(io.Discard, io.LimitReader(res.Body, 1<<16)) // Frees the connection.
	if res.StatusCode >= 400 {
		return strconv.Itoa(res.StatusCode/100) + "xx"
	}
	return ""
}
