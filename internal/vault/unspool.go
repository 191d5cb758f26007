package vault

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"callvault/internal/platform/installation"
	"callvault/internal/platform/postgres"
)

// SpooledSource is a source as a spooled webhook names it.
type SpooledSource struct {
	Provider, Name string
	ID             int32 // its number when the webhook came, which a restore may have given to another
	At             time.Time
}

// SourceFinder gives a spooled webhook's source its number in the database, and fails if that is another installation's.
type SourceFinder interface {
	FindSpooled(ctx context.Context, q postgres.Querier, s SpooledSource) (int32, error)
}

// Unspool moves the spool's webhooks into the database, and calls stored after each commit.
// If it was the database that failed, the error is also returned as refusal.
func Unspool(ctx context.Context, q postgres.Querier, spool *Spool, sources SourceFinder, stored func()) (refusal, err error) {
	write := func(do func(context.Context) error) error {
		if refusal == nil {
			ctx, cancel := context.WithTimeout(ctx, drainTimeout)
			defer cancel()
			refusal = do(ctx)
		}
		return refusal
	}
	err = spool.Drain(func(events []Event) error {
		return write(func(ctx context.Context) error {
			if err := renumber(ctx, q, sources, events); err != nil {
				return err
			}
			if _, err := hold(ctx, q, events, true); err != nil {
				return err
			}
			stored()
			return nil
		})
	}, func(from, to time.Time) error {
		return write(func(ctx context.Context) error { return recordGap(ctx, q, from, to) })
	})
	return refusal, err
}

func renumber(ctx context.Context, q postgres.Querier, sources SourceFinder, events []Event) error {
	found := map[SpooledSource]int32{}
	for i, e := range events {
		provider, name, ok := addressedTo(e.URL)
		if !ok {
			continue
		}
		named := SpooledSource{Provider: provider, Name: name, ID: e.SourceID}
		if found[named] == 0 {
			id, err := sources.FindSpooled(ctx, q, SpooledSource{provider, name, e.SourceID, e.ReceivedAt})
			if err != nil {
				return err
			}
			found[named] = id
		}
		events[i].SourceID, events[i].SourceName = found[named], name
	}
	return nil
}

// addressedTo reads the provider and the source's name from the URL that a webhook came to.
func addressedTo(address string) (provider, name string, ok bool) {
	path, _, _ := strings.Cut(address, "?")
	path, err := url.PathUnescape(path)
	parts := strings.Split(strings.TrimSuffix(path, "/"), "/")
	if n := len(parts); err == nil && n >= 3 && parts[n-3] == "hooks" {
		return parts[n-2], parts[n-1], true
	}
	return "", "", false
}

func recordGap(ctx context.Context, q postgres.Querier, from, to time.Time) error {
	if to.Before(from) {
		to = from
	}
	// Requests that share a write may have been received a little apart.
	const margin = 2 * time.Second
	err := installation.RecordGap(ctx, q, from.Add(-margin), to.Add(margin),
		"A file of webhooks that were waiting for the database was damaged. Calls from that time are missing unless a sweep has fetched them.")
	if err != nil {
		return fmt.Errorf("record the gap that a damaged file left: %w", err)
	}
	return nil
}
