package remote

import (
	"net/http"
	"strconv"
	"time"
)

// waitMost keeps a mistaken Retry-After from silencing a channel for good.
const waitMost = 24 * time.Hour

// Transport follows no redirect, unless a client makes it.
var Transport = &http.Transport{
	Proxy: http.ProxyFromEnvironment, DialContext: Dialer.DialContext, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10,
}

// RetryAfter reads the wait that an answer asks for, in seconds or as a date.
func RetryAfter(answer *http.Response, now time.Time) time.Duration {
	header := answer.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, waitMost)
	}
	if at, err := http.ParseTime(header); err == nil {
		return min(max(at.Sub(now), 0), waitMost)
	}
	return 0
}
