package alert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"callvault/internal/outbound/remote"
)

func request(ctx context.Context, method, address string, body []byte, now time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, remote.Timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return errors.New("the address is not valid")
	}
	req.Header.Set("User-Agent", "Callvault")
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if user := req.URL.User; user != nil {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	resp, err := remote.Transport.RoundTrip(req)
	if err != nil {
		return remote.Explain(remote.Advice(ctx, err, "the connection failed, or the answer was not HTTP"), err.Error(), secretsOf(req.URL)...)
	}
	defer func() { _ = resp.Body.Close() }()

	rejected := &remote.RejectedError{Message: fmt.Sprintf("the receiver answered %d", resp.StatusCode), Wait: remote.RetryAfter(resp, now)}
	switch status := resp.StatusCode; {
	case status/100 == 2:
		return nil
	case status/100 == 3:
		rejected.Message += ", a redirect, which is never followed; enter the final address"
	case status == http.StatusTooManyRequests:
		rejected.Message += ", asking for fewer requests"
	case status == http.StatusBadRequest, status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity:
		rejected.Message += ", refusing the message; check that it is switched on and takes this format"
		rejected.Final = true
	case status/100 == 4:
		rejected.Message += "; the address may be mistyped or revoked"
	}
	// Slack and Teams name the fault in a short body. A web page says nothing that helps.
	said, _ := io.ReadAll(io.LimitReader(resp.Body, 4<<10))
	if !bytes.HasPrefix(bytes.TrimSpace(said), []byte("<")) {
		rejected.Message = remote.Explain(rejected.Message, string(said), secretsOf(req.URL)...).Error()
	}
	return rejected
}

// secretsOf lists the parts of an address that could be its password.
func secretsOf(u *url.URL) (secrets []string) {
	password, _ := u.User.Password()
	query, _ := url.QueryUnescape(u.RawQuery)
	all := strings.Join([]string{u.Path, u.EscapedPath(), u.RawQuery, query}, "/")
	for _, part := range strings.FieldsFunc(all, func(r rune) bool { return strings.ContainsRune("/&=", r) }) {
		if len(part) >= 8 {
			secrets = append(secrets, part)
		}
	}
	return append(secrets, password)
}
