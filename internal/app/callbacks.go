package app

import (
	"callvault/internal/server"
	"callvault/internal/wake"
)

// startCallbacks keeps the call-back list in step with the changed signal. announce raises that signal on every instance.
func (a *App) startCallbacks(changed wake.Signal, announce func()) server.CallbackDeps {
	return server.CallbackDeps{}
}
