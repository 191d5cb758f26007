package vault

import (
	"context"
	"fmt"

	"callvault/internal/platform/store"
)

// NamedAccounts returns the accounts that a source's newest verified webhooks name.
func NamedAccounts(ctx context.Context, q *store.Queries, sourceID int32, namer AccountNamer) (accounts []string, err error) {
	rows, err := q.WebhooksNewest(ctx, store.WebhooksNewestParams{SourceID: sourceID, MaxRows: accountsFromEvents, MaxBytes: SmallBody})
	if err != nil {
		return nil, fmt.Errorf("read the newest webhooks: %w", err)
	}
	for _, row := range rows {
		if account := namer.NamedAccount(deliveryFrom(row.Head, row.Body)); account != "" {
			accounts = append(accounts, account)
		}
	}
	return accounts, nil
}
