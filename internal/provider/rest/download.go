package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"
)

// MaxDownload is the size of the largest file that is fetched.
const MaxDownload = 20 << 20

const maxRedirects = 3

// Why a download is given up.
var (
	ErrUnsafeLink    = errors.New("the provider gave a link that is not a public https address")
	ErrLargeDownload = fmt.Errorf("the file is larger than %d MiB", MaxDownload>>20)
	// ErrRateLimited is what a Limiter returns in place of a wait that nobody would sit through.
	ErrRateLimited = errors.New("the provider's rate limit is used up")
)

// publicClient checks the address that it dials, since a name can resolve to anything. A proxy would hide that address.
var publicClient = &http.Client{
	Timeout: requestTimeout, CheckRedirect: httpClient.CheckRedirect,
	Transport: &http.Transport{
		DialContext:     (&net.Dialer{Control: func(_, address string, _ syscall.RawConn) error { return checkPublic(address) }}).DialContext,
		IdleConnTimeout: time.Minute,
	},
}

// notPublic are the ranges that netip takes for global although they lead to no public host, or wrap another address.
var notPublic = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("240.0.0.0/4"), netip.MustParsePrefix("::/96"),
	netip.MustParsePrefix("64:ff9b::/32"), netip.MustParsePrefix("2001::/32"), netip.MustParsePrefix("2002::/16"), netip.MustParsePrefix("fec0::/10"),
}

func checkPublic(address string) error {
	to, err := netip.ParseAddrPort(address)
	ip := to.Addr().Unmap().WithZone("")
	if err != nil || !ip.IsGlobalUnicast() || ip.IsPrivate() || slices.ContainsFunc(notPublic, func(p netip.Prefix) bool { return p.Contains(ip) }) {
		return ErrUnsafeLink
	}
	return nil
}

// Download fetches a file from a path of the API or from a link in a reply, and follows redirects. The request's
// headers go only to the API and to MediaHosts, and nowhere once another host has had a say. Any other host must be
// public and use https. A request with no Limit is not counted. Nothing is tried twice, since a person is waiting.
func (c *Client) Download(ctx context.Context, r Request) ([]byte, error) {
	if r.Limit.Requests > 0 {
		if err := c.Limiter.Wait(ctx, r.Limit); err != nil {
			return nil, err
		}
	}
	at, link := c.base, r.Target
	for range 1 + maxRedirects {
		var err error
		if at, err = at.Parse(link); err != nil {
			return nil, ErrUnsafeLink
		}
		client := c.own
		if at.User = nil; !c.isOwn(at) {
			if at.Scheme != "https" {
				return nil, ErrUnsafeLink
			}
			client, r.Header, r.Limit = c.public, nil, Limit{}
		}
		res, body, err := getFile(ctx, client, at, r.Header) //nolint:bodyclose // getFile has read and closed it.
		switch {
		case err != nil:
			return nil, err
		case res.StatusCode == http.StatusOK:
			return body, nil
		case res.StatusCode == http.StatusTooManyRequests && r.Limit.Requests > 0:
			if err := c.Limiter.Hold(ctx, r.Limit, min(cmp.Or(c.toldToWait(res), r.Limit.Penalty), maxHold)); err != nil {
				return nil, err
			}
		}
		if link = res.Header.Get("Location"); res.StatusCode/100 != 3 || link == "" {
			// Not the path, since a signed link is as good as the file.
			return nil, &StatusError{Path: at.Host, Status: res.StatusCode, Body: body}
		}
	}
	return nil, fmt.Errorf("the download was redirected more than %d times", maxRedirects)
}

func (c *Client) isOwn(u *url.URL) bool {
	return u.Scheme == c.base.Scheme && strings.EqualFold(u.Host, c.base.Host) ||
		u.Scheme == "https" && slices.Contains(c.MediaHosts, strings.TrimSuffix(strings.ToLower(u.Host), ":443"))
}

func getFile(ctx context.Context, client *http.Client, from *url.URL, header http.Header) (*http.Response, []byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, from.String(), nil)
	if err != nil {
		return nil, nil, ErrUnsafeLink
	}
	if header != nil {
		req.Header = header.Clone()
	}
	res, err := client.Do(req)
	if err != nil {
		// The outer error quotes the link.
		return nil, nil, fmt.Errorf("download from %s: %w", from.Host, errors.Unwrap(err))
	}
	defer func() { _ = res.Body.Close() }()
	if res.ContentLength > MaxDownload {
		return nil, nil, ErrLargeDownload
	}
	body, err := io.ReadAll(io.LimitReader(res.Body, MaxDownload+1))
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("download from %s: %w", from.Host, err)
	case len(body) > MaxDownload:
		return nil, nil, ErrLargeDownload
	}
	return res, body, nil
}
