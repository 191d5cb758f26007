package server

import (
	"net/url"
	"strings"
)

// securityHeaders returns the headers on every answer but a webhook's.
func securityHeaders(public *url.URL) map[string]string {
	headers := map[string]string{
		"Content-Security-Policy": contentPolicy(public),
		// Pages hold callers' numbers, and a front desk's computer is shared.
		"Cache-Control":                "no-store",
		"Cross-Origin-Opener-Policy":   "same-origin",
		"Cross-Origin-Resource-Policy": "same-origin",
		"Permissions-Policy":           "camera=(), geolocation=(), microphone=()",
		// Not no-referrer: browsers would then send our own forms with a null Origin.
		"Referrer-Policy":        "same-origin",
		"X-Content-Type-Options": "nosniff",
		"X-Frame-Options":        "DENY",
	}
	if public.Scheme == "https" {
		headers["Strict-Transport-Security"] = "max-age=31536000"
	}
	return headers
}

func contentPolicy(public *url.URL) string {
	// Older browsers do not count a websocket as 'self'. A policy cannot name an IPv6 address.
	connect := "'self'"
	if !strings.HasPrefix(public.Host, "[") {
		connect += " " + strings.Replace(public.Scheme, "http", "ws", 1) + "://" + public.Host
	}
	return "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src " + connect +
		"; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
}
