package vault

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"callvault/internal/platform/postgres"
	"callvault/internal/vault/vaultdb"
)

// erasedHeader marks a stored delivery that is no longer as it was received.
const erasedHeader = "Callvault-Erased"

const scanBatch = 200

// Scan shows visit the events after one id and up to another, reading a few at a time.
func Scan(ctx context.Context, q postgres.Querier, after, upToID int64, visit func(e Event, provider string) error) error {
	for after < upToID {
		rows, err := vaultdb.New(q).EventsBetween(ctx, vaultdb.EventsBetweenParams{AfterID: after, UpToID: upToID, MaxRows: scanBatch})
		if err != nil {
			return fmt.Errorf("read the events after %d: %w", after, err)
		}
		if len(rows) == 0 {
			return nil
		}
		for _, row := range rows {
			e := storedEvent(row.ID, row.SourceID, row.SourceName, row.EventKey, row.Origin, row.ReceivedAt, row.Head, row.Body)
			if err := visit(e, row.Provider); err != nil {
				return err
			}
			after = row.ID
		}
	}
	return nil
}

// AsRewritten marks a delivery from which a caller was erased. The signature goes:
// it no longer fits, and a guess at the number could be tested against it.
func (d Delivery) AsRewritten(now time.Time) Delivery {
	d.Header = http.Header{"Content-Type": d.Header["Content-Type"], erasedHeader: {now.UTC().Format(time.RFC3339)}}
	return d
}

// Rewrite stores such a delivery, and is the only change ever made to a body.
func Rewrite(ctx context.Context, q postgres.Querier, id int64, d Delivery) error {
	// A nil body would be stored as null.
	if err := vaultdb.New(q).EventRewrite(ctx, vaultdb.EventRewriteParams{ID: id, Head: d.head(), Body: append([]byte{}, d.Body...)}); err != nil {
		return fmt.Errorf("rewrite event %d: %w", id, err)
	}
	return nil
}

// Rewritten reports whether a caller has been erased from the delivery.
func (d Delivery) Rewritten() bool { return d.Header.Get(erasedHeader) != "" }

// IsHashKey reports whether a held key has a hash of content in it, against which a guess at that content could be tested.
func IsHashKey(key string) bool { return strings.Contains(key, "sha256:") }

// Rekey gives an event another key. If another event of its source is held under that key or one
// of the others, this one is a repeat: it goes, with its facts, and adds to that one's deliveries.
func Rekey(ctx context.Context, q postgres.Querier, e Event, key string, others ...string) (repeat bool, err error) {
	held, err := vaultdb.New(q).EventsByKeys(ctx, vaultdb.EventsByKeysParams{SourceID: e.SourceID, Keys: append([]string{key}, others...)})
	switch {
	case err != nil:
	case len(held) == 0:
		err = vaultdb.New(q).EventRekey(ctx, vaultdb.EventRekeyParams{ID: e.ID, EventKey: key})
	case held[0].ID != e.ID:
		repeat, err = true, vaultdb.New(q).EventMerge(ctx, vaultdb.EventMergeParams{FirstID: held[0].ID, RepeatID: e.ID})
	}
	if err != nil {
		return false, fmt.Errorf("change the key of event %d: %w", e.ID, err)
	}
	return repeat, nil
}

// HeldKeys returns those of the keys under which a source has an event.
func HeldKeys(ctx context.Context, q postgres.Querier, sourceID int32, keys []string) (held []string, err error) {
	rows, err := vaultdb.New(q).EventsByKeys(ctx, vaultdb.EventsByKeysParams{SourceID: sourceID, Keys: keys})
	for _, row := range rows {
		held = append(held, row.EventKey)
	}
	return held, err
}

// Drop deletes events that should never have been stored, and has the workers
// rewrite or remove what was made from them. q must be a transaction.
func Drop(ctx context.Context, q postgres.Querier, ids []int64) error {
	// The first two wait for any worker that is writing or copying their facts, which the last then sees.
	err := vaultdb.New(q).EventsDropPending(ctx, ids)
	if err == nil {
		err = vaultdb.New(q).EventsDrop(ctx, ids)
	}
	if err == nil {
		err = vaultdb.New(q).EventsDropResults(ctx, ids)
	}
	if err != nil {
		return fmt.Errorf("delete %d events: %w", len(ids), err)
	}
	return nil
}
