package app

import (
	"context"
	"errors"
	"time"

	"callvault/internal/platform/installation"
	"callvault/internal/platform/wake"
)

const (
	reconnectEvery = 500 * time.Millisecond
	recheckEvery   = time.Second
)

// stayConnected keeps the server on its own database through restores, moves and
// upgrades. Whenever it has none, webhooks go to the spool.
func (a *App) stayConnected(ctx context.Context) {
	told := a.reconnect(ctx, "")
	close(a.firstTry)
	for pause := reconnectEvery; wake.Pause(ctx, pause); {
		if told, pause = a.reconnect(ctx, told), reconnectEvery; a.connected() {
			pause = recheckEvery
		}
	}
}

// reconnect connects again if need be. It logs what an operator must do, unless that is what it told last time.
func (a *App) reconnect(ctx context.Context, told string) string {
	if a.connected() {
		err := a.recheck(ctx)
		if err == nil || ctx.Err() != nil {
			return ""
		}
		a.lastConnect.Store(&connectResult{a.lastConnect.Load().Identity, err})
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
	if binding, err := installation.Read(a.config.DataDir); err == nil && binding.Bound() &&
		(binding.ID != a.lastConnect.Load().Installation || binding.Private != a.db.isPrivate()) {
		return errDatabaseChanged
	}
	if err := a.checkUnchanged(ctx, a.watch); errors.Is(err, errDatabaseChanged) {
		return err
	}
	return nil
}
