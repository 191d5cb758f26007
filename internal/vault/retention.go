package vault

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/vault/vaultdb"
)

// Retention is for how many days raw events are kept.
type Retention int32

const (
	// Forever keeps every raw event.
	Forever Retention = 0
	// LeastRetention leaves a month in which a fault in a parser can be found and its events replayed.
	LeastRetention Retention = 31
	// UsualRetention is what a new database starts with.
	UsualRetention Retention = 400
	// MostRetention is a century.
	MostRetention Retention = 36500

	pruneBatch = 500
)

// ParseRetention reads "400", "400d", "400 days" or "forever".
func ParseRetention(text string) (Retention, error) {
	if text = strings.ToLower(strings.TrimSpace(text)); text == "forever" {
		return Forever, nil
	}
	days, err := strconv.ParseInt(strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(text, "days"), "d")), 10, 32)
	if r := Retention(days); err == nil && r >= LeastRetention && r <= MostRetention {
		return r, nil
	}
	return 0, refusal.Invalid("give a whole number of days from %d to %d, or forever", LeastRetention, MostRetention)
}

// String completes "Raw events are kept".
func (r Retention) String() string {
	if r == Forever {
		return "forever"
	}
	return fmt.Sprintf("for %d days", r)
}

// Cutoff is when the oldest event to keep arrived. It means nothing for Forever.
func (r Retention) Cutoff(now time.Time) time.Time {
	return now.Add(-time.Duration(r) * 24 * time.Hour)
}

// Outlived reports whether an event that arrived then is due to be pruned. The zero time stands for no event.
func (r Retention) Outlived(receivedAt, now time.Time) bool {
	return r != Forever && !receivedAt.IsZero() && receivedAt.Before(r.Cutoff(now))
}

// Pruned reports whether retention has taken the delivery's bytes.
func (d Delivery) Pruned() bool { return d.Method == "" }

// ReadRetention returns the setting, and when the oldest event that still has its bytes arrived, if any has.
func ReadRetention(ctx context.Context, q postgres.Querier) (r Retention, oldest time.Time, err error) {
	row, err := vaultdb.New(q).RetentionGet(ctx)
	if err != nil {
		return 0, time.Time{}, fmt.Errorf("read how long events are kept: %w", err)
	}
	return Retention(row.Days), row.OldestAt, nil
}

// SetRetention changes the setting. A running server prunes by it.
func SetRetention(ctx context.Context, q postgres.Querier, r Retention) error {
	if err := vaultdb.New(q).RetentionSet(ctx, int32(r)); err != nil {
		return fmt.Errorf("set how long events are kept: %w", err)
	}
	return nil
}

// Prune empties the finished events that have outlived the retention. Each keeps
// its row, so its key still turns a repeat away. Before each small batch it
// asks whether to go on.
func Prune(ctx context.Context, q postgres.Querier, now time.Time, goOn func() (bool, error)) error {
	var last vaultdb.EventPruneRow
	for {
		ok, err := goOn()
		if err != nil || !ok {
			return err
		}
		last, err = vaultdb.New(q).EventPrune(ctx, vaultdb.EventPruneParams{AfterAt: last.ReceivedAt, AfterID: last.ID, Now: now, MaxRows: pruneBatch})
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("prune events: %w", err)
		}
	}
}
