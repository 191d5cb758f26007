package app

import (
	"context"

	"callvault/internal/ingest/merger"
	"callvault/internal/practice"
)

// editPractice returns once this instance goes by the change. Unlike a command, it does not wait for calls to move: the workers see to that.
func (a *App) editPractice(p parts) func(context.Context, func(*practice.Editor) error) error {
	return func(ctx context.Context, change func(*practice.Editor) error) error {
		if err := practice.Edit(ctx, a.pages, change); err != nil {
			return err
		}
		a.Trust.Check(ctx) // It brings the caches up to date.
		p.wakeWorkers()
		p.changedRelay.Raise()
		return nil
	}
}

func (a *App) rehearsePractice(ctx context.Context, change func(*practice.Editor) error) error {
	return practice.Rehearse(ctx, a.pages, change)
}

func (a *App) merger(p parts) merger.Merger {
	return merger.Merger{Pool: a.pages, Now: a.config.Now, Changed: p.changedRelay.Raise}
}

// siteCloser closes each site on the day that was planned for it.
func (a *App) siteCloser(p parts) func(context.Context) error {
	return func(ctx context.Context) error {
		now := a.config.Now()
		if !a.sites.Current().ClosingDue(now) {
			return nil
		}
		return a.editPractice(p)(ctx, func(e *practice.Editor) error { return e.CloseDueSites(ctx, now) })
	}
}
