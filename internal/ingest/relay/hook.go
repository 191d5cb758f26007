package relay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"syscall"
	"time"

	"callvault/internal/provider"
)

// postLimit is long enough for a full batch on a slow line.
const postLimit = 15 * time.Second

var hookPath = regexp.MustCompile(`/hooks/([^/]+)/[^/]+/?$`)

// hook is the source that a relay posts to.
type hook struct {
	url    *url.URL
	system provider.Relayed
	secret string
	now    func() time.Time
	client *http.Client
}

func newHook(c Config) (*hook, error) {
	to, err := url.Parse(c.To)
	if err != nil || to.Host == "" || to.Scheme != "http" && to.Scheme != "https" || !hookPath.MatchString(to.Path) {
		return nil, errors.New("--to is not a hook URL; copy it from the source's page, under Settings")
	}
	name := hookPath.FindStringSubmatch(to.Path)[1]
	system, relayed := c.Providers[name].(provider.Relayed)
	if !relayed {
		return nil, fmt.Errorf("--to is the hook URL of a %s source, which takes no relay; add a source for this phone system", name)
	}
	if _, err := system.Sign(nil, c.Secret, c.Now()); err != nil {
		return nil, fmt.Errorf("--secret: %w", err)
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute}
	if to.Scheme == "http" {
		transport.Proxy, transport.DialContext = nil, (&net.Dialer{Control: onlyPrivate}).DialContext
	}
	// A redirect could lead callers' numbers anywhere, and turns a POST into a GET.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &hook{url: to, system: system, secret: c.Secret, now: c.Now, client: &http.Client{Transport: transport, Timeout: postLimit, CheckRedirect: stay}}, nil
}

// sharedAddresses are those of carriers' and VPNs' own networks.
var sharedAddresses = netip.MustParsePrefix("100.64.0.0/10")

// onlyPrivate keeps callers' numbers from crossing the internet in the clear.
func onlyPrivate(_, address string, _ syscall.RawConn) error {
	to, err := netip.ParseAddrPort(address)
	if ip := to.Addr().Unmap(); err != nil || !ip.IsLoopback() && !ip.IsPrivate() && !sharedAddresses.Contains(ip) {
		return errors.New("http:// is only for a private network; use the server's https:// address")
	}
	return nil
}

var cures = map[int]string{
	http.StatusForbidden:             "check the secret, and this machine's clock",
	http.StatusNotFound:              "check the hook URL, and that the source still exists",
	http.StatusRequestEntityTooLarge: "let the proxy in front of Callvault take bodies of 1 MiB",
}

// post returns nil only once Callvault has the body.
func (h *hook) post(ctx context.Context, body []byte) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, h.url.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	if req.Header, err = h.system.Sign(body, h.secret, h.now()); err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "callvault-relay")
	resp, err := h.client.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	reply, err := io.ReadAll(io.LimitReader(resp.Body, 4<<10))
	switch cure, known := cures[resp.StatusCode]; {
	case known:
		return fmt.Errorf("the server answered %d; %s", resp.StatusCode, cure)
	case resp.StatusCode != http.StatusOK:
		return fmt.Errorf("the server answered %d", resp.StatusCode)
	case err == nil && string(reply) != "{}":
		// A proxy's holding page is a 200 too, and must not empty the spool.
		return errors.New("something other than Callvault answered; check the hook URL")
	}
	return err
}
