package app

import (
	"context"

	"callvault/internal/insight/callback"
	"callvault/internal/platform/live"
	"callvault/internal/platform/wake"
	"callvault/internal/practice"
	"callvault/internal/server/callbacks"
)

// startCallbacks keeps the call-back list in step with the changed signal. announce raises that signal on every instance.
func (a *App) startCallbacks(changed wake.Signal, announce func()) *callbacks.Handlers {
	c := a.config
	hub := live.NewHub(live.Options{PublicURL: a.Public.String(), Now: c.Now})
	watcher := &callback.Watcher{
		Desk: callback.NewDesk(a.watch, c.Now), Changed: changed, Beat: hub.Beat, Log: c.Log,
		Sites: func() []practice.Site { return a.sites.Current().InScope(practice.Scope{All: true}) },
	}
	a.loops.run(func(ctx context.Context) {
		watcher.Run(ctx)
		hub.Close()
	})
	// Claims and notes cannot be made again from the vault, so they use a pool whose commits are durable.
	return &callbacks.Handlers{Server: a.Pages, Desk: watcher.Desk.On(a.pages), Watcher: watcher, Hub: hub, Changed: announce}
}
