package vault

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"callvault/internal/store"
)

// erasedHeader marks a stored delivery that is no longer as it was received.
const erasedHeader = "Callvault-Erased"

const scanBatch = 200

// Scan shows visit the events after one id and up to another, reading a few at a time.
func Scan(ctx context.Context, q *store.Queries, after, upToID int64, visit func(id int64, d Delivery) error) error {
	for after < upToID {
		rows, err := q.EventsBetween(ctx, store.EventsBetweenParams{AfterID: after, UpToID: upToID, MaxRows: scanBatch})
		if err != nil {
			return fmt.Errorf("read the events after %d: %w", after, err)
		}
		if len(rows) == 0 {
			return nil
		}
		for _, row := range rows {
			if err := visit(row.ID, deliveryFrom(row.Head, row.Body)); err != nil {
				return err
			}
			after = row.ID
		}
	}
	return nil
}

// Rewrite stores an event from which a caller was erased, and is the only change
// ever made to a body. The signature goes: it no longer fits, and a guess at the
// number could be tested against it.
func Rewrite(ctx context.Context, q *store.Queries, id int64, d Delivery, now time.Time) error {
	d.Header = http.Header{"Content-Type": d.Header["Content-Type"], erasedHeader: {now.UTC().Format(time.RFC3339)}}
	// A nil body would be stored as null.
	if err := q.EventRewrite(ctx, store.EventRewriteParams{ID: id, Head: d.head(), Body: append([]byte{}, d.Body...)}); err != nil {
		return fmt.Errorf("rewrite event %d: %w", id, err)
	}
	return nil
}
