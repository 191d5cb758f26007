package vault

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// maxHint is the longest forwarded host or prefix that is tried.
const maxHint = 200

// longNumber may be a caller's, whatever its place in an address.
var longNumber = regexp.MustCompile(`\d{7,}`)

// explain turns a verifier's error into a cause. A signature that covers the URL is
// tried at the other addresses that the sender may have called, to tell a wrong
// secret from a wrong address. The delivery is rejected either way.
func (e *Endpoint) explain(err error, r *http.Request, source Source, d Delivery, now time.Time) *RejectedError {
	why, ok := errors.AsType[*RejectedError](err)
	if !ok {
		return &RejectedError{WrongFormat, err.Error()}
	}
	if why.Cause != Mismatch || !e.limits.mayExamine(len(d.URL)+len(d.Body), now) {
		return why
	}
	path, _, _ := strings.Cut(target(r), "?")
	query := strings.TrimPrefix(target(r), path)
	for _, address := range otherAddresses(e.PublicURL, path, r) {
		d.URL = address + query
		// Only an address that the provider has signed is ever shown, and never its query.
		if _, err := source.Verifier.Admit(d, source.Secrets, now); err == nil {
			detail := "it was signed for " + address + " and Callvault expects " + e.PublicURL + path
			return &RejectedError{WrongAddress, longNumber.ReplaceAllString(detail, "…")}
		}
	}
	return &RejectedError{WrongSecret, "the signature matches none of the source's secrets, at the public URL or at any address that the request names"}
}

// otherAddresses lists what proxies commonly change: the scheme, the host, a prefix and a last slash.
func otherAddresses(publicURL, path string, r *http.Request) []string {
	public, err := url.Parse(publicURL)
	if err != nil {
		return nil
	}
	otherSlash, hadSlash := strings.CutSuffix(path, "/")
	if !hadSlash {
		otherSlash += "/"
	}
	forwardedHost, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Host"), ",")
	hosts := hints(public.Host, r.Host, forwardedHost, hostInForwarded(r.Header.Get("Forwarded")))
	prefixes := hints("", public.EscapedPath(), strings.TrimSuffix(r.Header.Get("X-Forwarded-Prefix"), "/"))

	var addresses []string
	for _, scheme := range []string{"https://", "http://"} {
		for _, host := range hosts {
			for _, prefix := range prefixes {
				if host != "" {
					addresses = append(addresses, scheme+host+prefix+path, scheme+host+prefix+otherSlash)
				}
			}
		}
	}
	return addresses
}

func hints(given ...string) []string {
	for i := range given {
		given[i] = strings.TrimSpace(given[i])
	}
	slices.Sort(given)
	return slices.DeleteFunc(slices.Compact(given), func(s string) bool { return len(s) > maxHint || strings.ContainsAny(s, "?#@ ") })
}

// hostInForwarded reads the first proxy's host from an RFC 7239 header.
func hostInForwarded(header string) string {
	first, _, _ := strings.Cut(header, ",")
	for pair := range strings.SplitSeq(first, ";") {
		if name, value, _ := strings.Cut(strings.TrimSpace(pair), "="); strings.EqualFold(name, "host") {
			return strings.Trim(value, `"`)
		}
	}
	return ""
}
