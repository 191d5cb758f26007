package app

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/platform/installation"
	"callvault/internal/platform/wake"
)

const (
	reconnectEvery = 500 * time.Millisecond
	recheckEvery   = time.Second
	// firstTryLimit is how long a start waits for the database, so that a healthy start is whole.
	firstTryLimit = 5 * time.Second
)

// followDatabase keeps the server on its own database through restores, moves and
// upgrades. Whenever it has none, webhooks go to the spool. It returns after the first try.
func (a *App) followDatabase(ctx context.Context) {
	first := make(chan struct{})
	a.loops.run(func(ctx context.Context) {
		told := a.follow(ctx, "")
		close(first)
		for pause := reconnectEvery; wake.Pause(ctx, pause); {
			if told, pause = a.follow(ctx, told), reconnectEvery; a.connected() {
				pause = recheckEvery
			}
		}
	})
	select {
	case <-first:
	case <-time.After(firstTryLimit):
	case <-ctx.Done():
	}
}

// follow logs what an operator must do, unless that is what it told last time.
func (a *App) follow(ctx context.Context, told string) string {
	if a.connected() {
		err := a.recheck(ctx)
		if err == nil || ctx.Err() != nil {
			return ""
		}
		a.standing.Store(&standing{a.standing.Load().Identity, err})
		a.committer.Divert(err)
		for _, pool := range a.pools() {
			pool.Reset()
		}
	}
	err := a.connect(ctx)
	if err == nil {
		a.Trust.Check(ctx)
		return ""
	}
	a.committer.Divert(err)
	if a.Unusable() == nil || ctx.Err() != nil {
		return told
	}
	if err.Error() != told {
		a.config.Log.Error("webhooks go to the spool until this is put right", "problem", err)
	}
	return err.Error()
}

// recheck fails if the pools lead to the wrong database. An outage is no such failure: they find their own way back.
func (a *App) recheck(ctx context.Context) error {
	if err := a.db.start(ctx, false); err != nil {
		return err
	}
	if tie, err := installation.Read(a.config.DataDir); err == nil && tie.Bound() &&
		(tie.ID != a.standing.Load().Installation || tie.Private != a.db.isPrivate()) {
		return errDatabaseChanged
	}
	if err := a.checkUnchanged(ctx, a.watch); errors.Is(err, errDatabaseChanged) {
		return err
	}
	return nil
}

func (d *Data) connected() bool { return d.standing.Load().err == nil }

func (a *App) pools() []*pgxpool.Pool {
	return []*pgxpool.Pool{a.ingest, a.work, a.pages, a.watch, a.direct, a.Pool}
}
