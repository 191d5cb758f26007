package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
)

// Post makes a webhook's request, which its provider has yet to sign.
func Post(ctx context.Context, address, contentType, userAgent string, body []byte) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("address the webhook: %w", err)
	}
	req.Header.Set("Content-Type", contentType)
	req.Header.Set("User-Agent", userAgent)
	return req, nil
}

// Reply answers a request to a carrier's API.
func Reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only when the client has gone.
}
