package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"golang.org/x/sync/errgroup"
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

// Render converts a page of an API's list. An empty one is [] in JSON, not null.
func Render[Item, Row any](page []Item, convert func(Item) Row) []Row {
	rows := make([]Row, len(page))
	for i, item := range page {
		rows[i] = convert(item)
	}
	return rows
}

// SendEach calls send for every item, so many at a time, and returns when all are done.
func SendEach[T any](items []T, atOnce int, send func(T)) {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, item := range items {
		group.Go(func() error {
			send(item)
			return nil
		})
	}
	_ = group.Wait() // None fails.
}
