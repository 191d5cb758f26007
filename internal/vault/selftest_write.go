package vault

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/platform/postgres"
	"callvault/internal/vault/vaultdb"
)

// A trial writes an event to the real tables and rolls it back. No other
// transaction ever sees it, whenever the process is killed.

// trialLane keeps a trial's claim off real events.
const trialLane Lane = -1

var errDiverted = errors.New("webhooks are going to the spool")

// txStarter is a pool, a connection or, for a savepoint, a transaction.
type txStarter interface {
	Begin(context.Context) (pgx.Tx, error)
}

func rolledBack(ctx context.Context, db txStarter, work func(postgres.Querier) error) error {
	tx, err := db.Begin(ctx)
	if err != nil {
		return err
	}
	if err = vaultdb.New(tx).SelfTestLimits(ctx); err == nil {
		err = work(tx)
	}
	if rollbackErr := tx.Rollback(ctx); err == nil {
		err = rollbackErr
	}
	return err
}

func trialInsert(ctx context.Context, q postgres.Querier) error {
	// Random, so that instances never wait for each other's.
	id := -1 - rand.Int64()
	return vaultdb.New(q).SelfTestInsert(ctx, vaultdb.SelfTestInsertParams{ID: id, EventKey: strconv.FormatInt(id, 10), Now: time.Now(), Lane: int16(trialLane)})
}

// trialCommit inserts inside a savepoint. The transaction around it has written
// to the log all the same, so its commit waits for the disk and the standby.
func trialCommit(ctx context.Context, db txStarter) error {
	return pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		// A few rows still fit in a table's last page when the disk is full, but a new file does not.
		// Other failures, such as a limit on temporary files, say nothing of webhooks.
		if err := rolledBack(ctx, tx, func(q postgres.Querier) error { return vaultdb.New(q).SelfTestSpill(ctx) }); isDiskFull(err) {
			return err
		}
		return rolledBack(ctx, tx, func(q postgres.Querier) error { return trialInsert(ctx, q) })
	})
}

func trialClaim(ctx context.Context, pool *pgxpool.Pool) error {
	return rolledBack(ctx, pool, func(q postgres.Querier) error {
		if err := trialInsert(ctx, q); err != nil {
			return err
		}
		claims, err := Take(ctx, q, trialLane, time.Now())
		if err != nil {
			return err
		}
		finished, err := Finish(ctx, q, claims)
		if err == nil && len(finished) != 1 {
			err = fmt.Errorf("%d events were claimed and finished, not one", len(finished))
		}
		return err
	})
}

func isDiskFull(err error) bool { return postgres.ErrorCode(err) == "53100" }

// testCommit is the self-test's commit. A failure diverts nothing, since the
// database may yet take a real webhook, but the spool is tried in case it does not.
func (c *Committer) testCommit(ctx context.Context) error {
	if c.diverted.Load() {
		return errDiverted
	}
	err := trialCommit(ctx, c.pool)
	if err != nil {
		c.spool.Check()
	} else if !c.diverted.Load() {
		c.spool.fail(nil)
	}
	c.full.Store(isDiskFull(err))
	return err
}
